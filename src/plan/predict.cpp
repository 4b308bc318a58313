#include <algorithm>

#include "model/limits.hpp"
#include "plan/solve.hpp"

namespace isoflop {
namespace {

Prediction prediction_of(const Model& model, Study study) {
  Prediction result;
  result.law = study.laws.front().name;
  result.model = evaluate(study, model);

  study.goal = result.model.training_compute;
  result.best = solve(study);
  study.question = Question::target;
  study.goal = result.model.loss;
  result.cheapest = solve(study);
  // Where the loss has flattened out to the last bit, the model itself may be the only way to reach it.
  if (!(result.cheapest.training_compute < result.model.training_compute)) result.cheapest = result.model;

  const double extra_training = result.model.training_compute - result.cheapest.training_compute;
  result.overhead = extra_training / result.cheapest.training_compute;
  const auto flop_per_served_token = [](const Solution& run) {
    return run.training_compute / run.tokens / 3;
  };
  const double saving = flop_per_served_token(result.cheapest) - flop_per_served_token(result.model);
  if (saving > 0) result.break_even_tokens = extra_training / saving;
  return result;
}

}  // namespace

std::vector<Prediction> predict(const Model& model, const Study& study) {
  limits::params.check("--params", model.params);
  limits::tokens.check("--tokens", model.tokens);
  Study training = with_any_size(study);
  training.question = Question::budget;
  training.goal = limits::compute.low;
  training.match.reset();
  training.label.reset();
  training.max_epochs = infinity;
  training.inference_tokens = 0;
  validate(training);
  require_one_scenario(training);

  std::vector<Prediction> predictions;
  predictions.reserve(study.laws.size());
  for (const Law& law : study.laws) predictions.push_back(prediction_of(model, study_of_law(training, law)));
  return predictions;
}

}  // namespace isoflop
