#include "report/suggestion_report.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "model/family.hpp"
#include "report/phrases.hpp"

namespace isoflop {
namespace {

/// The central 95%.
std::array<double, 2> interval_of(double best, double error) {
  const double factor = std::exp(1.959964 * error);
  return {best / factor, best * factor};
}

std::string interval_text(double best, double error) {
  const auto [low, high] = interval_of(best, error);
  return high < 1e6 * best ? formatted("{} to {}", short_count(low), short_count(high)) : "unknown";
}

}  // namespace

Json SuggestionReport::json() const {
  Json json{{"family", fit_kind_names[static_cast<std::size_t>(suggestion.family)]},
            {"compute", compute},
            {"spend", options.spend},
            {"spent", suggestion.spent}};
  for (const Run& run : suggestion.runs) {
    Json& entry = json["runs"].emplace_back(Json{{"params", run.params}, {"tokens", run.tokens}});
    if (suggestion.repeats) entry["unique_tokens"] = run.unique_tokens;
    if (has_total_params(suggestion.law)) entry["total_params"] = run.total_params;
    for (std::size_t i = 0; i < run.choices.size(); ++i)
      entry["choices"][choices_of(suggestion.law)[i].name] = run.choices[i];
    entry["compute"] = run.compute;
    if (const auto dollars = economics.dollars(run.compute)) entry["dollars"] = *dollars;
    entry["loss"] = run.loss;
  }
  json.update({{"best_params", suggestion.best_params},
               {"noise", suggestion.noise},
               {"error_before", suggestion.error_before},
               {"error_after", suggestion.error_after},
               {"interval_before", interval_of(suggestion.best_params, suggestion.error_before)},
               {"interval_after", interval_of(suggestion.best_params, suggestion.error_after)},
               {"notes", suggestion.notes}});
  return json;
}

Document SuggestionReport::document() const {
  const std::vector<Run>& runs = suggestion.runs;
  Document out;
  out.title(formatted("The runs that most narrow the best size at {} FLOP{}, for {}",
                      format_number(compute, 3),
                      options.unique_tokens < infinity
                          ? formatted(" and {} unique tokens", short_count(options.unique_tokens))
                          : "",
                      amount_text(suggestion.spent, economics)));
  out.gap();
  std::vector<Cells> rows{{"size", "tokens", "per param", "unique", "cost", "predicted loss", ""}};
  for (const Run& run : runs) {
    rows.push_back({short_count(run.params), short_count(run.tokens),
                    format_number(run.tokens / run.params, 3), short_count(run.unique_tokens),
                    total_text(economics.bill(run.compute, 0)), format_loss(run.loss),
                    choices_text({.choices = run.choices}, suggestion.law)});
  }
  const bool has_twins = std::ranges::adjacent_find(rows) != rows.end();
  for (Cells& row : rows) {
    if (!suggestion.repeats) row.erase(row.begin() + 3);
  }
  out.table(rows, "  ");
  out.section(formatted("The best size is {}, and its 95% interval is", short_count(suggestion.best_params)),
              {});
  out.facts({{"now", interval_text(suggestion.best_params, suggestion.error_before)},
             {"with these runs", interval_text(suggestion.best_params, suggestion.error_after)}});
  std::vector<std::string> notes = suggestion.notes;
  if (has_twins) notes.emplace_back("Runs that are alike should differ in their seeds.");
  notes.push_back(formatted(
      "The intervals assume that the law's form holds at every scale, and that each loss scatters by {}%.",
      format_number(100 * suggestion.noise, 2)));
  out.notes(notes);
  return out;
}

}  // namespace isoflop
