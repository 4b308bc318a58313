#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "report/phrases.hpp"
#include "report/plan_report.hpp"

namespace isoflop {
namespace {

std::string verdict_text(const Prediction& prediction, const Law& law) {
  if (prediction.overhead < 1e-6) return "This is the cheapest way to train to that loss.";
  const std::string overhead =
      formatted("The cheapest training to this loss is {} ({} FLOP); this takes {} more.",
                model_text(prediction.cheapest, law), format_number(prediction.cheapest.training_compute, 3),
                format_percent(prediction.overhead));
  if (prediction.break_even_tokens == infinity)
    return overhead + " It is also larger, so serving never pays that back.";
  return formatted("{} Being smaller, it pays that back after {} served tokens.", overhead,
                   short_count(prediction.break_even_tokens));
}

void write_prediction(Document& out, const Prediction& prediction, const Study& study) {
  const Solution& model = prediction.model;
  out.table({{"loss", format_loss(model.loss)},
             {"tokens", tokens_text(model)},
             {"training", training_text(bill_of(model, study.economics))}},
            "  ");
  if (!std::isnan(model.total_params))
    out.notes({formatted("It has {} parameters in all.", short_count(model.total_params))});
  out.notes({formatted("The same compute could reach {} with {}.", format_loss(prediction.best.loss),
                       model_text(prediction.best, study.laws.front())),
             verdict_text(prediction, study.laws.front())});
  if (prediction.uncertainty)
    write_uncertainty(out, *prediction.uncertainty, study.economics,
                      quantile_row("loss", prediction.loss_quantiles, format_loss));
  out.notes(cautions_for(model, study.laws.front()));
}

void write_predictions(Document& out, const std::vector<Prediction>& predictions) {
  std::vector<Cells> rows{
      {"law", "loss", "best loss", "at size", "cheapest size", "overhead", "pays off after"}};
  for (const Prediction& one : predictions) {
    rows.push_back(
        {one.law, format_loss(one.model.loss), format_loss(one.best.loss), short_count(one.best.params),
         short_count(one.cheapest.params), format_percent(one.overhead),
         one.break_even_tokens < infinity ? short_count(one.break_even_tokens) + " tokens" : "never"});
    if (one.uncertainty)
      rows.back()[1] += formatted(" ({} to {})", format_loss(one.loss_quantiles.front()),
                                  format_loss(one.loss_quantiles.back()));
  }
  const Solution& first = predictions.front().model;
  if (std::ranges::all_of(predictions,
                          [&](const Prediction& one) { return one.model.tokens == first.tokens; })) {
    out.table(rows, "  ");
    out.notes({formatted("Training takes {} FLOP.", format_number(first.training_compute, 3)),
               incomparable_losses});
    return;
  }
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i].insert(rows[i].begin() + 1, i == 0 ? "tokens" : short_count(predictions[i - 1].model.tokens));
  out.table(rows, "  ");
  out.notes({incomparable_losses});
}

}  // namespace

Document PredictionReport::document() const {
  Document out;
  const bool one_law = predictions.size() == 1;
  const Solution& model = predictions.front().model;
  std::vector<std::string> parts = assumptions_of(study);
  parts.insert(parts.begin(),
               model.tokens == predictions.back().model.tokens
                   ? model_text(model, study.laws.front())
                   : short_count(model.params) + " parameters on each law's compute-optimal tokens");
  out.paragraph(join(parts) + (one_law ? formatted(" (law: {})", predictions.front().law) : ""));
  out.gap();
  one_law ? write_prediction(out, predictions.front(), study) : write_predictions(out, predictions);
  std::vector<std::string> cautions;
  for (std::size_t i = 0; !one_law && i < predictions.size(); ++i) {
    for (const std::string& caution : cautions_for(predictions[i].model, study.laws[i])) {
      if (std::ranges::count(cautions, caution) == 0) cautions.push_back(caution);
    }
  }
  out.notes(cautions);
  return out;
}

}  // namespace isoflop
