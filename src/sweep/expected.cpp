#include "sweep/expected.hpp"

#include <algorithm>
#include <cmath>

namespace isoflop {

namespace {

reference::Case case_of(const Study& study, const Constants& law, const Scenario& scenario) {
  reference::Case problem{law,          study.question,        scenario,
                          study.aspect, study.params.values(), study.refines()};
  if (study.match) {
    reference::Case fresh = problem;
    fresh.scenario.unique_tokens = infinity;
    problem.scenario.goal = fresh.loss(study.match->params, study.match->tokens);
  }
  return problem;
}

}  // namespace

reference::Case case_at(const Layout& layout, std::size_t law, const Index& index) {
  return case_of(layout.study(), layout.study().laws[law].constants, layout.scenario(index));
}

double Expected::value(Field field, double within) const {
  if (field == Field::status) return optimum.status;
  if (!optimum.feasible()) return not_a_number;
  const double training = problem.flop_per_token(optimum.params) * optimum.tokens;
  const double serving = problem.flop_per_token(optimum.params) * problem.scenario.inference_tokens / 3;
  switch (field) {
    case Field::best_params: return optimum.params;
    case Field::best_tokens: return optimum.tokens;
    case Field::best_loss: return optimum.loss;
    case Field::total_compute: return training + serving;
    case Field::epochs: return optimum.tokens / problem.scenario.unique_tokens;
    case Field::tokens_per_param: return optimum.tokens / optimum.params;
    case Field::training_compute: return training;
    case Field::serving_compute: return serving;
    case Field::params_low: return problem.band(optimum, within).low;
    case Field::params_high: return problem.band(optimum, within).high;
    case Field::regret: return regret;
    default: return not_a_number;
  }
}

std::vector<Expected> expected_draws(const Layout& layout, std::size_t law, const Expected& point) {
  const Study& study = layout.study();
  std::vector<Expected> draws;
  draws.reserve(study.draw_count());
  for (std::size_t number = 0; number < study.draw_count(); ++number) {
    reference::Case problem = case_of(study, study.laws[law].draws[number], point.problem.scenario);
    if (!study.repeat_decay) problem.scenario.repeat_decay = problem.law.repeat_decay;
    Expected& draw = draws.emplace_back(problem);
    if (point.optimum.feasible())
      draw.regret =
          std::max(0.0, problem.loss(point.optimum.params, point.optimum.tokens) - draw.optimum.loss);
  }
  return draws;
}

std::vector<double> expected_values(const Study& study, const Variable& variable, const Expected& point,
                                    const std::vector<Expected>& draws) {
  if (variable.field == Field::feasible_share) {
    const auto feasible =
        std::ranges::count_if(draws, [](const Expected& draw) { return draw.optimum.feasible(); });
    return {static_cast<double>(feasible) / static_cast<double>(draws.size())};
  }
  if (variable.layer == Layer::point) return {point.value(variable.field, study.within)};

  std::vector<double> values;
  values.reserve(draws.size());
  for (const Expected& draw : draws)
    values.push_back(static_cast<float>(draw.value(variable.field, study.within)));
  if (variable.layer == Layer::draw) return values;

  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  std::vector<double> quantiles;
  quantiles.reserve(study.quantiles.size());
  for (const double fraction : study.quantiles) quantiles.push_back(reference::quantile(values, fraction));
  return quantiles;
}

}  // namespace isoflop
