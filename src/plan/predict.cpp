#include <algorithm>
#include <cmath>

#include "base/call.hpp"
#include "base/text.hpp"
#include "model/make_study.hpp"
#include "plan/plan_rows.hpp"
#include "solver/selection.hpp"

namespace isoflop {
namespace {

void compare_with_cheapest(const RowSolver& solver, Scenario scenario, Prediction& result,
                           const Solution& cheapest) {
  // Within a plan's accuracy, the model is itself the cheapest.
  result.cheapest =
      cheapest.training_compute < result.model.training_compute * (1 - 1e-9) ? cheapest : result.model;
  const double extra_training = result.model.training_compute - result.cheapest.training_compute;
  result.overhead = extra_training / result.cheapest.training_compute;
  scenario.inference_tokens = 1;
  const auto flop_per_served_token = [&](const Solution& run) {
    return solver.evaluate(scenario, {run.params, run.tokens}, run.choices).serving_compute;
  };
  const double saving = flop_per_served_token(result.cheapest) - flop_per_served_token(result.model);
  if (saving > 0) result.break_even_tokens = extra_training / saving;
}

std::vector<double> loss_quantiles(const RowSolver& solver, const Scenario& scenario,
                                   const Prediction& prediction) {
  std::vector<float> losses;
  losses.reserve(solver.law().draws.size());
  for (Constants draw : solver.law().draws) {
    if (solver.study().repeat_decay) draw.repeat_decay = scenario.repeat_decay;
    losses.push_back(static_cast<float>(
        Evaluator(solver.law(), draw)
            .loss({prediction.model.params, prediction.model.tokens}, scenario.unique_tokens)));
  }
  const std::vector<double>& quantiles = prediction.uncertainty->quantiles;
  std::vector<float> selected(quantiles.size());
  QuantileSelector(*kernels::available_simd_kernels().front()).select(losses, quantiles, selected.data(), 1);
  return {selected.begin(), selected.end()};
}

}  // namespace

Study as_for_a_model(Study study) {
  study.question = Question::budget;
  study.goal = limits::compute.low;
  study.training_only = false;
  study.match.reset();
  study.label.reset();
  study.params = default_sizes();
  study.refine = true;
  study.max_epochs = infinity;
  study.inference_tokens = 0;
  study.max_memory = infinity;
  return study;
}

std::vector<Prediction> predict_rows(const RowSolver& solver, std::vector<Row> rows,
                                     std::span<const Model> models, bool draws) {
  std::vector<Prediction> predictions(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    predictions[i].law = solver.law().name;
    predictions[i].model = solver.evaluate(rows[i].scenario, solver.completed(models[i]));
    rows[i].sizes = any_size;
    rows[i].scenario.goal = predictions[i].model.training_compute;
  }
  const std::vector<Solution> best = solver.solve(Question::budget, rows, RowSolver::Sizes::any);
  std::vector<Uncertainty> spreads =
      draws ? solver.uncertainty(rows, RowSolver::Detail::plain) : std::vector<Uncertainty>();
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].scenario.goal = predictions[i].model.loss;
  const std::vector<Solution> cheapest = solver.cheapest_to(rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    predictions[i].best = best[i];
    compare_with_cheapest(solver, rows[i].scenario, predictions[i], cheapest[i]);
    if (!draws) continue;
    checkpoint();
    predictions[i].uncertainty = std::move(spreads[i]);
    predictions[i].loss_quantiles = loss_quantiles(solver, rows[i].scenario, predictions[i]);
  }
  return predictions;
}

std::vector<Prediction> predict(const Model& model, const Study& study) {
  limits::params.check(option("params"), model.params);
  if (!std::isnan(model.tokens)) limits::tokens.check(option("tokens"), model.tokens);
  const Study training = as_for_a_model(study);
  validate(training);
  require_one_scenario(training);
  require_one_choice(training.laws);

  std::vector<Prediction> predictions;
  predictions.reserve(study.laws.size());
  for (const Law& law : training.laws) {
    if (std::isnan(Evaluator(law).loss(model, training.unique_tokens.front())))
      reject("the law {} has no loss for that model: there it is NaN, infinite or not positive",
             in_quotes(law.name));
    predictions.push_back(
        predict_rows(RowSolver(training, law), {row_of(training, law)}, {&model, 1}, !law.draws.empty())
            .front());
  }
  return predictions;
}

}  // namespace isoflop
