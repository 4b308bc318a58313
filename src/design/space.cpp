#include "design/space.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"

namespace isoflop {
namespace {

std::vector<double> spread_over(Interval range, int count) {
  std::vector<double> values{range.low};
  for (int step = 1; step < count && range.high > range.low; ++step)
    values.push_back(range.low * std::pow(range.high / range.low, step / (count - 1.0)));
  return values;
}

double rounded_down(double value) {
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(value)) - 2));
  return std::floor(value / unit) * unit;
}

}  // namespace

Style RunSpace::bounded(Style style) const {
  return {std::clamp(style.ratio, ratios_.low, ratios_.high), std::clamp(style.epochs, 1.0, most_epochs_),
          style.combination};
}

Run RunSpace::run(const Style& style, const Model& model) {
  Run run{.params = model.params, .tokens = model.tokens};
  if (repeats()) run.unique_tokens = model.tokens / style.epochs;
  if (law_.form) run.choices = law_.form->combination(style.combination);
  const Scenario scenario{1, run.unique_tokens, infinity, law_.constants.repeat_decay, 0, 0, infinity};
  const Evaluator::Run outcome = evaluator_.run(scenario, 1, model, run.choices);
  run.compute = outcome.training_compute;
  run.loss = outcome.loss;
  run.total_params = outcome.total_params;
  return run;
}

Run RunSpace::run(const Style& style, double params) {
  return run(style, Model{params, params * style.ratio});
}

Run RunSpace::costing(const Style& style, double compute) {
  // Cost goes as the square of size, or nearly so if a formula counts it. It aims low, so as to end below.
  Run found = smallest(style);
  for (int step = 0; step < 60 && !(found.compute <= compute && found.compute > compute * (1 - 1e-6)); ++step)
    found =
        run(style, std::max(least_params_, found.params * std::sqrt(compute * (1 - 1e-7) / found.compute)));
  return found.compute <= compute ? found : smallest(style);
}

Run RunSpace::rounded(const Style& style, const Run& exact) {
  const double params = std::max(least_params_, rounded_down(exact.params));
  const double tokens =
      std::max(params * ratios_.low, rounded_down(std::min(exact.tokens, params * ratios_.high)));
  const double unique = std::clamp(round_to_digits(tokens / style.epochs, 3), tokens / most_epochs_, tokens);
  Run found =
      run({style.ratio, style.epochs == 1 ? 1 : tokens / unique, style.combination}, Model{params, tokens});
  found.unique_tokens = std::round(found.unique_tokens);
  return found;
}

std::vector<std::pair<Style, Run>> RunSpace::grid(double compute) {
  const std::size_t combinations = law_.form ? law_.form->combinations() : 1;
  const std::size_t sampled = std::min<std::size_t>(combinations, 8);
  std::vector<std::pair<Style, Run>> runs;
  for (std::size_t number = 0; number < sampled; ++number) {
    for (const double epochs : spread_over({1, most_epochs_}, 5)) {
      for (const double ratio : spread_over(ratios_, 7)) {
        const Style style =
            bounded({ratio, epochs, number * (combinations - 1) / std::max<std::size_t>(1, sampled - 1)});
        if (!(smallest(style).compute <= compute)) continue;
        for (const double params : spread_over({least_params_, costing(style, compute).params},
                                               repeats() || sampled > 1 ? 12 : 32)) {
          if (Run one = run(style, params); one.loss > 0 && one.loss < infinity)
            runs.emplace_back(style, std::move(one));
        }
      }
    }
  }
  return runs;
}

}  // namespace isoflop
