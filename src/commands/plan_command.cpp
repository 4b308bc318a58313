#include "commands/answer_table.hpp"
#include "commands/shape_options.hpp"
#include "commands/shared_options.hpp"
#include "plan/built.hpp"
#include "report/plan_report.hpp"

namespace isoflop {
namespace {

/// Adds each law's shape to the report.
Report with_shapes(const PlanReport& report, const Invocation& invocation) {
  const Request& request = invocation.request;
  const bool one_law = report.plans.size() == 1;
  if (request.has("output") && !one_law) reject("<output> holds one shape; give one <law>");
  Json json = report.json();
  Document out = report.document();
  for (std::size_t number = 0; number < report.plans.size(); ++number) {
    const Law& law = report.study.laws[number];
    const Solution& best = report.plans[number].best;
    ShapeOptions options = shape_options_of(request);
    options.non_embedding = options.non_embedding || law.non_embedding;
    const std::optional<Built> built = build(report.study, law, best, options);
    Json& own = one_law ? json : json["laws"][number];
    out.section(one_law ? "A shape to build" : "A shape to build under " + law.name, {});
    if (!built) {
      const char* why = is_mixture(best) ? dense_shapes_only : "There is no shape, as nothing is feasible.";
      if (request.has("output")) reject("<output>: {}", why);
      own["shape"] = nullptr;
      own["notes"].push_back(why);
      out.paragraph(why, "  ");
      continue;
    }
    ShapeReport shape = shape_report(built->decoder, best.params, options);
    shape.tokens = built->solution.tokens;
    shape.loss = built->solution.loss;
    own["shape"] = shape.json();
    shape.write(out);
    if (write_config(shape, invocation, inputs_of(invocation, report.study))) return {json};
  }
  if (request.is_on("markdown")) out.use_markdown();
  return report_of(json, out);
}

Report run_plan(const Invocation& invocation) {
  const Request& request = invocation.request;
  const bool markdown = request.is_on("markdown");
  if (markdown && (request.is_on("json") || request.has("table")))
    reject("<markdown=true> is for the report on one scenario; leave out <json> and <table>");
  const bool shapes = request.is_on("shape");
  for (const Option& part : shape_options()) require_effect(request, part.name, shapes, "<shape=true>");
  if (shapes && (request.has("table") || request.has("format")))
    reject("<shape=true> is for one scenario; leave out <table> and <format>");
  if (!shapes && asks_for_table(request)) return answer_table(invocation, RowKind::scenario);
  const auto report = std::make_shared<const PlanReport>(study_of(invocation));
  if (shapes) return with_shapes(*report, invocation);
  return {report->json(), [report, markdown] {
            Document document = report->document();
            if (markdown) document.use_markdown();
            return document;
          }};
}

}  // namespace

Command plan_command() {
  return {"plan",
          "Find the best model for one budget, or the cheapest for one target",
          "--compute 1e25 --unique-tokens 4T --max-epochs 4",
          Command::Files::study,
          "STUDY.toml",
          scenario_options() + scenario_table_options() +
              Options{json_option,
                      {"markdown", "", "The report as Markdown, to paste into a document"},
                      {"shape", "",
                       "Add a shape to build, as <@shape> does; <output> then writes its config.json"}} +
              shape_options(),
          run_plan,
          scenario_options() + Options{json_option}};
}

}  // namespace isoflop
