#include <cmath>

#include "base/numbers.hpp"
#include "base/pending_file.hpp"
#include "base/text.hpp"
#include "commands/picture.hpp"
#include "commands/shared_options.hpp"
#include "model/family.hpp"
#include "plot/fit_figure.hpp"
#include "report/fit_report.hpp"
#include "table/columns.hpp"
#include "table/run_table.hpp"

namespace isoflop {
namespace {

TableOptions table_options(const Request& request, const FitOptions& fit) {
  TableOptions options;
  options.mixtures = fit.family == FitKind::moe;
  if (fit.start) options.choices = choice_names({&*fit.start, 1});
  for (const char* role : role_names) {
    if (const auto heading = request.text(with_dashes(role) + "-column")) options.columns[role] = *heading;
  }
  if (const auto conditions = request.text("where")) {
    for (const std::string_view condition : split(*conditions, '\n')) options.where.emplace_back(condition);
  }
  options.pool = request.list("pool");
  options.best_of = request.list("best-of");
  return options;
}

FitOptions fit_options(const Request& request) {
  request.at_most_one({"delta", "least-squares"}, "each chooses the objective");
  FitOptions options;
  if (const auto name = request.text("start"))
    options.start = blame(option("start"), [&] { return request.law(std::string(trim(*name))); });
  for (const std::string& item : request.list("fix")) {
    blame(option("fix"), [&] {
      const std::vector<std::string_view> sides = split(item, '=');
      if (sides.size() > 2) reject("{} is not a name with a value; write E=1.69", in_quotes(item));
      if (!options.fixed.emplace(sides[0], sides.size() == 2 ? parse_number(sides[1]) : not_a_number).second)
        reject("{} is given twice", on_one_line(sides[0]));
    });
  }
  options.tie_exponents = request.is_on("tie-exponents");
  if (request.has("family")) {
    const std::string name = request.choice("family", {fit_kind_names.begin(), fit_kind_names.end()});
    options.family = static_cast<FitKind>(std::ranges::find(fit_kind_names, name) - fit_kind_names.begin());
  }
  options.free_powers = request.is_on("free-powers");
  options.free_gamma = request.is_on("free-gamma");
  options.delta = request.is_on("least-squares")
                      ? infinity
                      : request.number("delta", limits::delta).value_or(options.delta);
  options.bootstrap = request.whole("bootstrap", 0, limits::draws).value_or(options.bootstrap);
  options.raw_residuals = request.choice("residuals", {"log", "raw"}) == "raw";
  if (options.bootstrap == 0 && request.has("seed"))
    reject("<seed> does nothing with <bootstrap=0>; leave one out");
  options.seed = request.whole("seed", 0, std::uint64_t{1} << 53).value_or(0);
  options.threads = threads_of(request);
  options.compute = request.number("compute", limits::compute).value_or(options.compute);
  return options;
}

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
    report.add_finding(fmt::format("There is no parametric answer to set beside it, as {}.", error.what()));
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
  const FitOptions options = fit_options(request);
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

  const Runs runs = invocation.sheet ? read_runs(*invocation.sheet, table_options(request, options))
                                     : read_runs(tables, table_options(request, options));
  for (const std::string& note : runs.notes) invocation.note(note);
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
  constexpr std::string_view table = "Table";
  constexpr std::string_view law = "Parametric fit";
  constexpr std::string_view others = "Other methods";
  return {
      "fit",
      "Fit a scaling law to your own runs",
      "runs.csv -o law.toml",
      Command::Files::several,
      "RUNS...",
      {{"output", "FILE", "The law file to write"},
       {"plot", "[FILE]", "Draw the runs, the fit and the residuals [in the terminal]"},
       title_option,
       {"method", "NAME", "parametric, isoflop, envelope or power [parametric]"},
       {"compute", "FLOP", "The budget at which to report the allocation [1e25]"},
       {"bootstrap", "N", "Resamples, for errors and intervals; 0 for none [4000]"},
       {"seed", "N", "Of the resampling [0]"},
       threads_option,
       force_option,
       quiet_option,
       json_option,
       {"where", "COLUMN=VALUE", "Keep the rows that match; also !=, <, <=, > and >=. May be repeated", table,
        Option::Several::repeated},
       {"best-of", "COLUMNS",
        "Tuned settings, of which only the best value counts [lr, batch size and the like]", table,
        Option::Several::repeated},
       {"pool", "COLUMNS", "Count every row, though they differ in these", table, Option::Several::repeated},
       {"params-column", "NAME", "Needed only if a column is not recognised, or several are", table},
       {"total-params-column", "NAME", "Of mixtures of experts, whose size is then their active parameters",
        table},
       {"tokens-column", "NAME", "", table},
       {"compute-column", "NAME", "", table},
       {"loss-column", "NAME", "", table},
       {"unique-tokens-column", "NAME", "With it, the repetition discounts are fitted too", table},
       {"epochs-column", "NAME", "Or: unique tokens are the tokens over these", table},
       {"run-column", "NAME", "Names the run that a checkpoint belongs to. Any column may be 'none'", table},
       {"family", "NAME", "chinchilla, overfit or moe [chosen from the runs]", law},
       {"fix", "NAME[=VALUE]", "Hold constants, as in E=1.69 or floor=1.69, or at their values in <start>",
        law, Option::Several::repeated},
       {"start", "NAME|FILE",
        "A law or a formula to start from, which also gives the constants that are not fitted", law},
       {"tie-exponents", "", "Make beta equal alpha", law},
       {"free-gamma", "", "Fit gamma too", law},
       {"free-powers", "", "Fit the overfit family's three powers too", law},
       {"delta", "DELTA", "Of the Huber loss [1e-3]", law},
       {"least-squares", "", "Use squared residuals instead", law},
       {"residuals", "NAME", "log, or raw to fit the loss itself [log]", law},
       {"budget-tolerance", "SHARE", "isoflop: budgets this close count as one [0.05]", others},
       {"against", "NAME", "power: compute, params or tokens [compute, if known]", others},
       {"at", "VALUE", "power: predict the loss there [<compute>]", others},
       {"no-floor", "", "power: fit no irreducible loss", others}},
      run_fit};
}

}  // namespace isoflop
