#include "fit/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "base/call.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "formulas/quantile.hpp"
#include "model/evaluator.hpp"

namespace isoflop {
namespace {

void summarise(std::vector<double> values, double tail, Estimate& estimate) {
  if (values.size() < 2) return;
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  estimate.standard_error = std::sqrt(squares / (count - 1));

  std::ranges::sort(values);
  const auto quantile = [&](double fraction) {
    const auto ranks = kernels::Ranks::of(fraction, static_cast<std::uint32_t>(values.size()));
    return std::lerp(values[ranks.below], values[ranks.above], ranks.weight);
  };
  estimate.interval = {quantile(tail), quantile(1 - tail)};
}

/// The normal tail beyond Student's 97.5% point, for a spread that is measured from these many runs.
double widened_tail(std::size_t runs) {
  const auto freedom = static_cast<double>(runs - 1);
  const double student = 1.959964 + (2.372272 / freedom) + (2.822499 / (freedom * freedom));
  return std::erfc(student * std::sqrt((freedom + 1) / freedom / 2)) / 2;
}

}  // namespace

Groups::Groups(std::span<const Run> rows) {
  std::unordered_map<std::size_t, std::size_t> numbers;
  of_row.reserve(rows.size());
  for (const Run& run : rows) {
    of_row.push_back(run.group == 0 ? count : numbers.try_emplace(run.group, count).first->second);
    if (of_row.back() == count) ++count;
  }
}

void bootstrap(std::span<const Run> rows, Resampling how, const FitOptions& options,
               const Estimator& estimator, std::vector<Estimate>& estimates,
               std::vector<std::string>& notes) {
  const Groups groups(rows);
  if (options.bootstrap == 0) return;
  const bool checkpoints = groups.count < rows.size();
  if (const std::size_t needed = std::max<std::size_t>(5, checkpoints ? 0 : how.constants + 2);
      groups.count < needed) {
    notes.push_back(
        formatted("There are no intervals, as resampling {} runs would make them too narrow; it takes {}.{}",
                  groups.count, needed,
                  checkpoints ? say(" If the rows are separate runs, use <run-column=none>.") : ""));
    return;
  }
  if (groups.count < 15)
    notes.push_back(
        formatted("With only {} runs to resample, the intervals are themselves rough.", groups.count));
  const auto resample = [&](std::size_t number, RandomStream& random) {
    Weights times(groups.count);
    for (std::size_t pick = 0; pick < groups.count; ++pick) ++times[random.below(groups.count)];
    if (groups.count == rows.size()) return estimator(number, times);
    Weights weights(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) weights[row] = times[groups.of_row[row]];
    return estimator(number, weights);
  };
  simulate(options, how.widened ? widened_tail(groups.count) : 0.025, resample, estimates, notes);
}

void simulate(const FitOptions& options, double tail,
              const std::function<std::vector<double>(std::size_t, RandomStream&)>& values_at,
              std::vector<Estimate>& estimates, std::vector<std::string>& notes) {
  std::vector<std::vector<double>> results(options.bootstrap);
  Progress progress(static_cast<double>(options.bootstrap), "resamples");
  run_tasks(thread_count(options.threads), options.bootstrap, [&] {
    return [&](std::uint64_t number) {
      RandomStream random(scramble(options.seed) + number);
      results[number] = values_at(number, random);
      progress.add(1);
    };
  });

  const std::size_t failures =
      std::erase_if(results, [](const std::vector<double>& values) { return values.empty(); });
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    std::vector<double> values;
    for (const std::vector<double>& result : results) {
      if (!std::isnan(result[i])) values.push_back(result[i]);
    }
    summarise(std::move(values), tail, estimates[i]);
  }
  if (failures > 0)
    notes.push_back(formatted(
        "{} of {} resamples could not be fitted and are left out, so the intervals may be too narrow.",
        failures, options.bootstrap));
}

std::vector<double> values_of(const std::vector<Estimate>& estimates) {
  std::vector<double> values(estimates.size());
  std::ranges::transform(estimates, values.begin(), &Estimate::value);
  return values;
}

void validate(const FitOptions& options) {
  Limit{limits::delta.low, limits::delta.high, false, true}.check(option("delta"), options.delta);
  Limit{0, limits::draws}.check(option("bootstrap"), static_cast<double>(options.bootstrap));
  limits::compute.check(option("compute"), options.compute);
  if (options.start) blame(option("start"), [&] { validate(*options.start, options.start->constants); });
}

void require_sizes_and_tokens(const Runs& runs) {
  if (runs.rows.empty()) reject("there are no runs to fit");
  for (const Run& run : runs.rows) {
    if (std::isnan(run.params) || std::isnan(run.tokens) || std::isnan(run.compute)) {
      reject(
          "this method needs two of size, tokens and compute; name them with <params-column>, "
          "<tokens-column> or <compute-column>, or use <method=power>");
    }
    if (!(run.params >= 1 && run.tokens >= 1 && run.unique_tokens >= 1 && run.compute > 0 && run.loss > 0)) {
      reject("{}: the run has under one parameter or token, or no loss; check the columns' units",
             runs.place(run));
    }
  }
}

Predictor predictor_of(const Law& law, const Constants& constants) {
  return [evaluator = std::make_shared<Evaluator>(law, constants)](const Run& run) {
    return evaluator->loss({run.params, run.tokens}, run.unique_tokens, run.choices);
  };
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

std::size_t count_distinct(std::vector<double> values) {
  std::ranges::sort(values);
  return static_cast<std::size_t>(std::unique(values.begin(), values.end(),
                                              [](double kept, double next) { return next <= kept * 1.01; }) -
                                  values.begin());
}

const Estimate& estimate_named(const std::vector<Estimate>& estimates, const std::string& name) {
  const auto found = std::ranges::find(estimates, name, &Estimate::name);
  if (found == estimates.end()) throw std::out_of_range("no estimate is called " + name);
  return *found;
}

}  // namespace isoflop
