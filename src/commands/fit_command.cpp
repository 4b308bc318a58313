#include <cmath>

#include "base/pending_file.hpp"
#include "base/text.hpp"
#include "commands/fit_options.hpp"
#include "commands/picture.hpp"
#include "commands/shared_options.hpp"
#include "plot/fit_figure.hpp"
#include "report/fit_report.hpp"

namespace isoflop {
namespace {

void reject_misplaced(const Request& request, const std::string& method) {
  const auto only_for = [&](std::initializer_list<std::string_view> names, bool applies, const char* where) {
    for (const std::string_view name : names) {
      if (request.has(name) && !applies)
        reject("{} does nothing with <method={}>; it is for {}", option(name), method, spelled(where));
    }
  };
  only_for({"output"}, method == "parametric", "the parametric fit, which alone is a law");
  only_for({"family", "free-powers", "total-params-column"}, method == "parametric", "the parametric fit");
  only_for({"start", "tie-exponents", "free-gamma"}, method == "parametric" || method == "isoflop",
           "the parametric fit");
  only_for({"fix", "delta", "least-squares", "residuals"}, method != "envelope",
           "the parametric and power fits");
  only_for({"unique-tokens-column", "epochs-column"}, method != "power", "the other methods");
  only_for({"against", "at", "no-floor"}, method == "power", "<method=power>");
  only_for({"budget-tolerance"}, method == "isoflop", "<method=isoflop>");
}

AllocationFit report_isoflop(const Runs& runs, const Request& request, FitOptions options,
                             FitReport& report) {
  AllocationFit fit =
      fit_isoflop(runs, options, request.number("budget-tolerance", {1e-9, 1}).value_or(0.05));
  report.add(fit, true);
  options.bootstrap = 0;
  options.family = FitKind::chinchilla;
  try {
    report.compare(fit_law(runs, options));
  } catch (const InputError& error) {
    report.add_finding(formatted("There is no parametric answer to set beside it, as {}.", error.what()));
  }
  return fit;
}

void report_power(const Runs& runs, const Request& request, const FitOptions& options, FitReport& report,
                  std::optional<Picture>& picture) {
  // Compute if the table gives it or both its factors, or else the one that it has.
  std::vector<std::string> choices{"compute", "params", "tokens"};
  if (std::isnan(runs.rows.front().compute))
    std::swap(choices[0], choices[runs.columns.contains("params") ? 1 : 2]);
  const std::string against = request.choice("against", choices);
  const std::map<std::string, double Run::*> members{
      {"compute", &Run::compute}, {"params", &Run::params}, {"tokens", &Run::tokens}};
  const double at =
      request.number("at", {1, 1e40}).value_or(against == "compute" ? options.compute : not_a_number);
  const PowerFit fit = fit_power(runs, members.at(against), !request.is_on("no-floor"), at, options);
  if (request.has("compute") && (request.has("at") || against != "compute") &&
      std::isnan(runs.rows.front().params + runs.rows.front().tokens))
    reject("<compute> does nothing here, as the table has no sizes and tokens to allocate it to; use <at>");
  report.add(fit, against, at);
  if (picture) picture->draw(plot::fit_figure(runs, fit, members.at(against)));
}

Report run_fit(const Invocation& invocation) {
  const Request& request = invocation.request;
  const std::string method = request.choice("method", {"parametric", "isoflop", "envelope", "power"});
  reject_misplaced(request, method);
  request.need({"title"}, {"plot"});
  const FitOptions options = fit_options_of(request);
  const std::vector<std::filesystem::path> tables(invocation.files.begin(), invocation.files.end());
  const auto path = request.text("output");
  std::optional<Output> output;
  if (path) output.emplace(*path, invocation, tables);
  std::optional<Picture> picture;
  if (const auto plot = request.settings().find("plot"); plot != request.settings().end())
    picture.emplace(option("plot"), plot->second.empty() ? "-" : plot->second, invocation, tables);
  if (output && picture && output->is_the_same_as(picture->output()))
    reject("<plot> and <output> name the same file; give each its own");
  const bool law_is_printed = output && output->is_standard();
  if (request.is_on("json") && (law_is_printed || (picture && picture->output().is_standard())))
    reject("{} would mix with <json> on standard output; give it a file name",
           option(law_is_printed ? "output" : "plot"));

  const Runs runs = runs_of(invocation, options);
  FitReport report(method, runs, options);
  std::optional<LawFit> law;
  // Drawn before anything is written, so that a missing gnuplot leaves nothing half done.
  const auto draw = [&](const auto& fit) {
    if (picture) picture->draw(plot::fit_figure(runs, fit));
  };
  if (method == "parametric") {
    report.add(law.emplace(fit_law(runs, options)));
    draw(*law);
  } else if (method == "isoflop") {
    draw(report_isoflop(runs, request, options, report));
  } else if (method == "envelope") {
    const AllocationFit fit = fit_envelope(runs, options);
    report.add(fit, false);
    draw(fit);
  } else {
    report_power(runs, request, options, report, picture);
  }
  if (law && output) output->write_all(law_file_text(*law, runs));
  if (picture) picture->deliver();

  Document out = law_is_printed ? Document() : report.document();
  if (output && !law_is_printed) {
    out.gap();
    out.line(say("Wrote {0}; plan with it by adding <law={0}>", *path));
  }
  Report result = report_of(report.json(), out);
  if (law) {
    result.law = law->law;
    result.save_law = [fit = *std::move(law), runs, tables](const std::filesystem::path& file, bool force) {
      check_output(file, force, tables);
      write_law(fit, runs, file, force);
    };
  }
  return result;
}

}  // namespace

Command fit_command() {
  constexpr std::string_view others = "Other methods";
  return {
      "fit",
      "Fit a scaling law to your own runs",
      "runs.csv -o law.toml",
      Command::Files::several,
      "RUNS...",
      Options{{"output", "FILE", "The law file to write"},
              {"plot", "[FILE]", "Draw the runs, the fit and the residuals [in the terminal]"},
              title_option,
              {"method", "NAME", "parametric, isoflop, envelope or power [parametric]"},
              {"compute", "FLOP", "The budget at which to report the allocation [1e25]"},
              {"bootstrap", "N", "Resamples, for errors and intervals; 0 for none [4000]"},
              {"seed", "N", "Of the resampling [0]"},
              threads_option,
              force_option,
              quiet_option,
              json_option} +
          law_fit_options() +
          Options{{"budget-tolerance", "SHARE", "isoflop: budgets this close count as one [0.05]", others},
                  {"against", "NAME", "power: compute, params or tokens [compute, if known]", others},
                  {"at", "VALUE", "power: predict the loss there [<compute>]", others},
                  {"no-floor", "", "power: fit no irreducible loss", others}},
      run_fit};
}

}  // namespace isoflop
