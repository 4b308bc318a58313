#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "commands/fit_options.hpp"
#include "commands/shared_options.hpp"
#include "model/axes.hpp"
#include "model/economics.hpp"
#include "report/suggestion_report.hpp"

namespace isoflop {
namespace {

/// No run is as small as any sum of dollars is large, so with a price the two cannot be confused.
double spend_of(const Request& request, const Economics& economics) {
  request.at_most_one({"spend", "dollars"}, "each says what there is to spend");
  const auto price = economics.dollars(1);
  if (const auto dollars = request.number("dollars", axis_named("dollars")->limit))
    return *dollars / price.value();
  const auto typed = request.text("spend");
  if (!typed) reject("<spend> is missing; give the FLOP for all the new runs, as in <spend=1e21>");
  const std::string_view text = trim(*typed);
  const double amount =
      blame(option("spend"), [&] { return parse_number(text.substr(text.starts_with('$') ? 1 : 0)); });
  Limit{1e-2, most_compute}.check(option("spend"), amount);
  if (text.starts_with('$') && !price) reject("<spend> in dollars needs <gpu> and <price>; add those");
  return price && (text.starts_with('$') || amount < axis_named("compute")->usual.low) ? amount / *price
                                                                                       : amount;
}

Interval ratios_of(const Request& request, Interval usual) {
  auto typed = request.text("ratios");
  if (!typed) return usual;
  std::ranges::replace(*typed, ',', ':');
  const std::vector<std::string_view> ends = split(*typed, ':');
  return blame(option("ratios"), [&] {
    const Interval ratios{parse_number(ends.front()), parse_number(ends.back())};
    if (ends.size() > 2 || !(1e-2 <= ratios.low && ratios.low <= ratios.high && ratios.high <= 1e6))
      reject("{} is not a range within 0.01 to 1e6; write it like 5:1000", in_quotes(*typed));
    return ratios;
  });
}

Report run_suggest(const Invocation& invocation) {
  const Request& request = invocation.request;
  request.need({"max-epochs"}, {"unique-tokens"});
  const Economics economics = economics_of(request);
  const FitOptions fit = fit_options_of(request);
  SuggestOptions options;
  options.spend = spend_of(request, economics);
  options.runs = request.whole("runs", 1, 64).value_or(0);
  options.ratios = ratios_of(request, options.ratios);
  options.unique_tokens = request.number("unique-tokens", limits::unique_tokens).value_or(infinity);
  options.max_epochs = request.number("max-epochs", axis_named("max_epochs")->limit).value_or(infinity);
  const SuggestionReport report{suggest_runs(runs_of(invocation, fit), options, fit), options, fit.compute,
                                economics};
  return report_of(report.json(), report.document());
}

}  // namespace

Command suggest_command() {
  return {
      "suggest",
      "Choose the next runs, to narrow the best size the most",
      "runs.csv --spend 1e21 --compute 1e25",
      Command::Files::several,
      "RUNS...",
      Options{{"spend", "FLOP", "For all the new runs together; or dollars, with <price>"},
              {"dollars", "USD", "The same, in dollars"},
              {"runs", "N", "How many, up to 64 [6]"},
              {"ratios", "LOW:HIGH", "The tokens per parameter that a run may have [5:1000]"},
              {"compute", "FLOP", "The target: the budget whose best size is wanted [1e25]"},
              {"unique-tokens", "TOKENS", "The target's corpus [inf]"},
              {"max-epochs", "EPOCHS", "The target's most passes over it [inf]"},
              {"seed", "N", "Of the search [0]"},
              {"bootstrap", "N", "Taken so that a fit's options can be reused; errors here are linearised"},
              threads_option,
              quiet_option,
              json_option} +
          only(scenario_options(), {"gpu", "mfu", "price"}) + law_fit_options(),
      run_suggest};
}

}  // namespace isoflop
