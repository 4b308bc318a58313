#include "commands/fit_options.hpp"

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "commands/shared_options.hpp"
#include "model/family.hpp"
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

}  // namespace

const Options& law_fit_options() {
  constexpr std::string_view table = "Table";
  constexpr std::string_view law = "Parametric fit";
  static const Options options{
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
      {"residuals", "NAME", "log, or raw to fit the loss itself [log]", law}};
  return options;
}

FitOptions fit_options_of(const Request& request) {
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

Runs runs_of(const Invocation& invocation, const FitOptions& fit) {
  const TableOptions options = table_options(invocation.request, fit);
  const std::vector<std::filesystem::path> tables(invocation.files.begin(), invocation.files.end());
  Runs runs = invocation.sheet ? read_runs(*invocation.sheet, options) : read_runs(tables, options);
  for (const std::string& note : runs.notes) invocation.note(note);
  return runs;
}

}  // namespace isoflop
