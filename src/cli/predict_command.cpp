#include "base/numbers.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/report.hpp"

namespace isoflop::cli {
namespace {

Options predict_study_options() {
  return scenario_options({"law", "unique-tokens", "repeat-decay", "context", "aspect", "quantiles", "draws",
                           "gpu", "gpus", "mfu", "price"});
}

Json prediction_json(const Prediction& prediction, const Study& study, const Law& law) {
  const Solution& model = prediction.model;
  Json json{{"law", prediction.law},
            {"params", model.params},
            {"tokens", model.tokens},
            {"loss", model.loss},
            {"status", model.status},
            {"epochs", model.epochs},
            {"tokens_per_param", model.tokens_per_param},
            {"compute", model.training_compute}};
  json.update(Bill(Flags(study.settings), model).json());
  json.update({{"best_params", prediction.best.params},
               {"best_tokens", prediction.best.tokens},
               {"best_loss", prediction.best.loss},
               {"cheapest_params", prediction.cheapest.params},
               {"cheapest_tokens", prediction.cheapest.tokens},
               {"cheapest_compute", prediction.cheapest.training_compute},
               {"overhead", prediction.overhead},
               {"break_even_tokens", prediction.break_even_tokens},
               {"notes", cautions_for(model, law)}});
  if (prediction.uncertainty) {
    json.update(uncertainty_json(*prediction.uncertainty));
    json.erase("regret_quantile");
    json["loss_quantile"] = prediction.loss_quantiles;
  }
  return json;
}

std::string verdict_text(const Prediction& prediction) {
  if (prediction.overhead < 1e-6) return "This is the cheapest way to train to that loss.";
  const std::string overhead =
      fmt::format("The cheapest training to this loss is {} ({} FLOP); this takes {} more.",
                  model_text(prediction.cheapest), format_number(prediction.cheapest.training_compute),
                  format_percent(prediction.overhead));
  if (prediction.break_even_tokens == infinity)
    return overhead + " It is also larger, so serving never pays that back.";
  return fmt::format("{} Being smaller, it pays that back after {} served tokens.", overhead,
                     format_count(prediction.break_even_tokens));
}

void print_prediction(const Prediction& prediction, const Study& study) {
  const Solution& model = prediction.model;
  print_table({{"loss", format_loss(model.loss)},
               {"tokens", tokens_text(model)},
               {"training", Bill(Flags(study.settings), model).training_text()}},
              "  ");
  print_notes({fmt::format("The same compute could reach {} with {}.", format_loss(prediction.best.loss),
                           model_text(prediction.best)),
               verdict_text(prediction)});
  if (prediction.uncertainty)
    print_uncertainty(*prediction.uncertainty, quantile_row("loss", prediction.loss_quantiles, format_loss));
  print_notes(cautions_for(model, study.laws.front()));
}

void print_predictions(const std::vector<Prediction>& predictions) {
  std::vector<Row> rows{
      {"law", "loss", "best loss", "at size", "cheapest size", "overhead", "pays off after"}};
  for (const Prediction& one : predictions) {
    rows.push_back(
        {one.law, format_loss(one.model.loss), format_loss(one.best.loss), format_count(one.best.params),
         format_count(one.cheapest.params), format_percent(one.overhead),
         one.break_even_tokens < infinity ? format_count(one.break_even_tokens) + " tokens" : "never"});
    if (one.uncertainty)
      rows.back()[1] += fmt::format(" ({} to {})", format_loss(one.loss_quantiles.front()),
                                    format_loss(one.loss_quantiles.back()));
  }
  print_table(rows, "  ");
  print_notes(
      {fmt::format("Training takes {} FLOP.", format_number(predictions.front().model.training_compute)),
       incomparable_losses});
}

int run_predict(const Invocation& invocation) {
  const Flags flags(invocation.settings);
  const auto params = flags.number("params", limits::params);
  const auto tokens = flags.number("tokens", limits::tokens);
  if (!params || !tokens) reject("give the model's --params and --tokens, as in --params 8B --tokens 15T");

  // A study needs a question, though predict() asks its own.
  Settings settings = invocation.settings;
  settings["target-loss"] = "1";
  const Study study = study_of(settings, predict_study_options() + scenario_options({"target-loss"}));
  const std::vector<Prediction> predictions = predict({*params, *tokens}, study);

  if (flags.is_on("json")) {
    Json laws;
    for (std::size_t i = 0; i < predictions.size(); ++i)
      laws.push_back(prediction_json(predictions[i], study, study.laws[i]));
    print_json(laws.size() == 1 ? laws[0] : Json{{"laws", laws}});
    return 0;
  }
  std::vector<std::string> parts = assumptions_of(study);
  parts.insert(parts.begin(), model_text(predictions.front().model));
  print_wrapped(
      "", join(parts) + (predictions.size() == 1 ? fmt::format(" (law: {})", predictions.front().law) : ""));
  fmt::print("\n");
  if (predictions.size() == 1) {
    print_prediction(predictions.front(), study);
  } else {
    print_predictions(predictions);
  }
  return 0;
}

}  // namespace

Command predict_command() {
  const Options model{{"params", "SIZE", "The model's parameters", "Model and data"},
                      {"tokens", "TOKENS", "The tokens that it is trained on", "Model and data"}};
  return {"predict",
          "Judge a given model: its loss, and what its compute could have bought",
          "--params 8B --tokens 15T",
          "",
          false,
          model + predict_study_options() + Options{json_option},
          run_predict};
}

}  // namespace isoflop::cli
