#include <algorithm>
#include <cmath>

#include "base/call.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "explore/live.hpp"
#include "model/law_options.hpp"
#include "model/make_study.hpp"
#include "report/plan_report.hpp"

namespace isoflop::explore {
namespace {

/// `plan` gives error bars unasked, except under a built-in law.
bool has_draws_on_request(Law law) {
  if (!law.draws.empty()) return false;
  add_published_draws(law);
  return !law.draws.empty();
}

Json calls_for(Settings options) {
  if (options["law"] == builtin_laws().front().name) options.erase("law");
  std::string command = "isoflop plan";
  std::vector<std::string> keywords;
  for (const Option& one : scenario_options()) {
    const auto given = options.find(one.name);
    if (given == options.end()) continue;
    const std::string& text = given->second;
    command.append(" --").append(one.name).append(one.is_switch() ? "" : " " + shell_word(text));
    const auto number = try_parse_number(text);
    const bool is_plain = number && one.name != "law" && format_number(*number, 17) == text && text != "inf";
    keywords.push_back(formatted("{}={}", with_underscores(one.name), is_plain ? text : json_text(text)));
  }
  return {{"command", command}, {"python", formatted("isoflop.plan({})", join(keywords))}};
}

/// The loss or the cost of the sizes round the best.
Json profile_of(Study study, const Plan& plan) {
  const Solution& best = plan.best;
  const bool budget = study.question == Question::budget;
  const Interval sizes{std::fmin(best.params / 12, best.params_low / 2),
                       std::fmax(best.params * 12, best.params_high * 2)};
  study.params = Axis::parse(formatted("{}:{}:121", std::max(sizes.low, limits::params.low),
                                       std::min(sizes.high, limits::params.high)));
  study.landscape = true;
  study.refine = false;
  study.quantiles.clear();
  const SweepResults results = sweep_in_memory(study);
  const DataVariable& landscape = results.schema.variables.back();
  const plot::Caption plain{budget ? "Loss" : "Cost", landscape.units};
  const plot::Caption caption = plot::in_dollars(plain, study.economics).value_or(plain);

  Json json{{"title", caption.title()},
            {"units", caption.units},
            {"sizes", std::vector(study.params.values().begin(), study.params.values().end())},
            {"best", {best.params, (budget ? best.loss : best.total_compute()) * caption.factor}},
            {"band", {best.params_low, best.params_high}}};
  for (const float value : results.variables.at(landscape.name).floats())
    json["values"].push_back(value * caption.factor);
  if (plan.uncertainty && plan.uncertainty->feasible_share > 0) {
    const Uncertainty& spread = *plan.uncertainty;
    const std::vector<double>& objective = budget ? spread.loss : spread.total_compute;
    json["spread"] = {{"quantiles", {spread.quantiles.front(), spread.quantiles.back()}},
                      {"sizes", {spread.params.front(), spread.params.back()}},
                      {"values", {objective.front() * caption.factor, objective.back() * caption.factor}}};
  }
  return json;
}

}  // namespace

Json scenario_of(const State& state) {
  State asked = state;
  if (asked["quantiles"].empty() && has_draws_on_request(state.law()))
    asked.set("quantiles", "0.025,0.5,0.975");
  const Request request = asked.request();
  const PlanReport report(study_from(request));
  Document document = report.document();
  document.notes(doubts_about(request, report.study));

  Json json = calls_for(asked.options());
  json["parts"] = document.json();
  json["values"] = report.json();
  if (report.plans.front().best.feasible()) json["profile"] = profile_of(report.study, report.plans.front());
  return json;
}

}  // namespace isoflop::explore
