#include "solver/expected.hpp"

#include <algorithm>
#include <cmath>

#include "base/call.hpp"
#include "model/family.hpp"
#include "model/law_options.hpp"

namespace isoflop {

reference::Case case_of(const Study& study, const Law& law, const Constants& constants, const Row& row) {
  const Law* searched = law.family == Family::chinchilla ? nullptr : &law;
  reference::Case problem{
      constants,          study.question,
      row.scenario,       study.aspect,
      row.sizes,          study.refines() ? std::span<const double>() : study.params.values(),
      searched,           study.bytes_per_param,
      study.training_only};
  if (study.match) {
    problem.scenario.goal = reference::matched_loss(reference::fresh_case(constants, searched),
                                                    study.match->params, study.match->tokens);
  }
  return problem;
}

reference::Case case_at(const Layout& layout, std::size_t law, const Index& index) {
  const Study& study = layout.study();
  const Law& own = study.laws[law];
  return case_of(study, own, at_variant(own.constants, own, study, layout.variant(index)),
                 layout.row(law, index));
}

namespace {

reference::Case hinted(reference::Case problem, double size) {
  problem.hint = size;
  return problem;
}

/// NaN if the law has no choice of that name.
double value_chosen(const reference::Case& problem, const std::string& name) {
  const std::span<const Choice> choices =
      problem.searched != nullptr ? choices_of(*problem.searched) : std::span<const Choice>();
  const auto found = std::ranges::find(choices, name, &Choice::name);
  if (found == choices.end()) return not_a_number;
  return problem.searched->form->combination(
      problem.combination)[static_cast<std::size_t>(found - choices.begin())];
}

}  // namespace

double Expected::value(Field field, const Study& study) const {
  if (field == Field::status) return optimum.status;
  if (!optimum.feasible()) return not_a_number;
  const double training = problem.flop_per_token(optimum.params) * optimum.tokens;
  const double serving = problem.serving_flop(optimum.params);
  if (describe(field).accuracy == Accuracy::choice)
    return value_chosen(
        problem, choice_names(study.laws)[static_cast<int>(field) - static_cast<int>(Field::choice_0)]);
  const double unique = problem.scenario.unique_tokens;
  const auto saving_with = [&](double more) {
    return more > unique ? problem.waste(training + serving, optimum.loss, more) : 0;
  };
  switch (field) {
    case Field::best_params: return optimum.params;
    case Field::best_tokens: return optimum.tokens;
    case Field::best_loss: return optimum.loss;
    case Field::total_compute: return training + serving;
    case Field::epochs: return optimum.tokens / problem.scenario.unique_tokens;
    case Field::tokens_per_param: return optimum.tokens / optimum.params;
    case Field::training_compute: return training;
    case Field::serving_compute: return serving;
    case Field::params_low: return problem.end_of_band(optimum, study.within, study.within_is_loss, false);
    case Field::params_high: return problem.end_of_band(optimum, study.within, study.within_is_loss, true);
    case Field::total_params: return problem.total_params(optimum.params);
    case Field::data_cost: return saving_with(infinity);
    case Field::data_value:
      return saving_with(unique + study.more_tokens.value_or(unique * usual_growth_of_data));
    case Field::data_wall: return problem.data_wall();
    case Field::regret: return regret;
    case Field::regret_compute: return regret_compute;
    default: return not_a_number;
  }
}

ExpectedAnswers::ExpectedAnswers(const Study& study, const Law& law, const Variant& variant, const Row& row,
                                 double hint, double resolution)
    : study_(study),
      law_(law),
      variant_(variant),
      resolution_(resolution),
      point_(hinted(case_of(study, law, at_variant(law.constants, law, study, variant), row), hint),
             resolution) {}

const std::vector<Expected>& ExpectedAnswers::draws() {
  while (draws_.size() < study_.draw_count()) {
    checkpoint();
    reference::Case problem =
        case_of(study_, law_, at_variant(law_.draws.at(draws_.size()), law_, study_, variant_),
                {point_.problem.scenario, point_.problem.ends});
    if (!study_.repeat_decay) problem.scenario.repeat_decay = problem.law.repeat_decay;
    Expected& draw = draws_.emplace_back(problem, resolution_);
    problem.combination = point_.optimum.combination;
    if (!point_.optimum.feasible()) continue;
    const double loss = problem.loss(point_.optimum.params, point_.optimum.tokens);
    draw.regret = std::max(0.0, loss - draw.optimum.loss);
    if (study_.draws_in_money)
      draw.regret_compute =
          problem.waste(problem.cost_of(point_.optimum), loss, problem.scenario.unique_tokens);
  }
  return draws_;
}

std::span<const Expected> ExpectedAnswers::sources(Meaning meaning, double label) {
  if (meaning.layer == Layer::draw) return {&draws().at(static_cast<std::size_t>(label)), 1};
  if (meaning.layer == Layer::quantile || meaning.field == Field::feasible_share) return draws();
  return {&point_, 1};
}

double ExpectedAnswers::value(Meaning meaning, double label) {
  const std::span<const Expected> solves = sources(meaning, label);
  if (meaning.field == Field::feasible_share) {
    const auto feasible =
        std::ranges::count_if(solves, [](const Expected& draw) { return draw.optimum.feasible(); });
    return static_cast<double>(feasible) / static_cast<double>(solves.size());
  }
  if (meaning.layer == Layer::point) return point_.value(meaning.field, study_);
  const auto as_stored = [&](const Expected& draw) {
    return static_cast<float>(draw.value(meaning.field, study_));
  };
  if (meaning.layer == Layer::draw) return as_stored(solves.front());

  const auto [entry, is_new] = sorted_.try_emplace(meaning.field);
  std::vector<double>& values = entry->second;
  if (is_new) {
    std::ranges::transform(solves, std::back_inserter(values), as_stored);
    std::erase_if(values, [](double value) { return std::isnan(value); });
    std::ranges::sort(values);
  }
  return reference::quantile(values, label);
}

}  // namespace isoflop
