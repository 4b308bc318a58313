#include "base/numbers.hpp"
#include "base/text.hpp"
#include "commands/shared_options.hpp"
#include "isoflop/verify.hpp"

namespace isoflop {
namespace {

Report run_verify(const Invocation& invocation) {
  const Request& request = invocation.request;
  const bool all = request.is_on("all");
  const Verdict verdict = verify(invocation.file(), {all, threads_of(request)});
  const std::string labels = verdict.changed_labels.empty()
                                 ? ""
                                 : join(verdict.changed_labels) + " labels differ from those of its study";

  Json json{{"passed", verdict.passed()},
            {"checked", verdict.checked},
            {"wrong", verdict.wrong},
            {"changed_labels", verdict.changed_labels},
            {"missing_variables", verdict.missing_variables}};
  std::vector<Cells> rows{{"variable", "worst error", "of its allowance"}};
  for (const auto& [name, worst] : verdict.worst) {
    json["worst"][name] = {{"error", worst.error}, {"share_of_allowance", worst.share}};
    rows.push_back({name, format_number(worst.error, 2), format_number(100 * worst.share, 2) + "%"});
  }
  Document out;
  out.line(formatted("{}: {} {} scenarios and cells checked against the reference",
                     verdict.passed() ? "ok" : "FAILED", all ? "all" : "a sample of",
                     format_grouped(static_cast<double>(verdict.checked))));
  out.table(rows, "  ");
  if (!labels.empty()) out.paragraph("The " + labels + "; its values were checked at its own labels.");
  if (!verdict.missing_variables.empty())
    out.paragraph("It lacks its study's " + join(verdict.missing_variables) + ".");

  Report report = report_of(json, out);
  if (!verdict.passed())
    report.failure =
        formatted("{} wrong value{} in {}; {}{}", verdict.wrong, verdict.wrong == 1 ? "" : "s",
                  in_quotes(invocation.file()), verdict.first_wrong, labels.empty() ? "" : "; the " + labels);
  return report;
}

}  // namespace

Command verify_command() {
  return {
      "verify",         "Check a cube against the double-precision reference",
      "study.h5 --all", Command::Files::one,
      "CUBE",           {{"all", "", "Check every value rather than a sample"}, threads_option, json_option},
      run_verify};
}

}  // namespace isoflop
