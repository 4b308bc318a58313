#include "table/complete_runs.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace isoflop {
namespace {

void derive_third(const Table& table, Runs& runs) {
  std::vector<double> ratios;
  std::size_t first_line = 0;
  for (Run& run : runs.rows) {
    const double ratio = run.compute / (6 * run.params * run.tokens);
    if (std::abs(ratio - 1) > 0.05) {
      if (ratios.empty()) first_line = run.line;
      ratios.push_back(ratio);
    }
    if (!table[Role::params]) run.params = run.compute / (6 * run.tokens);
    if (!table[Role::tokens]) run.tokens = run.compute / (6 * run.params);
    if (!table[Role::compute]) run.compute = 6 * run.params * run.tokens;
  }
  if (ratios.empty()) return;
  const auto [low, high] = std::ranges::minmax(ratios);
  runs.notes.push_back(
      fmt::format("Compute disagrees with 6ND in {} rows, the first on line {}: it is {} to {} times as "
                  "much. A law is fitted to size and tokens, and plans with 6ND.",
                  ratios.size(), first_line, format_number(low, 3), format_number(high, 3)));
}

/// No language model is this small, so such numbers are millions or billions, or come from the wrong column.
void check_units(const Table& table, Role role, double Run::* member, double least_largest,
                 const Runs& runs) {
  const auto [smallest, largest] = std::ranges::minmax(runs.rows, {}, member);
  const auto& column = table[role];
  const bool all_small = largest.*member < least_largest;
  if ((!all_small && !(smallest.*member < 100)) ||
      (column && column->heading.find("1e0") != std::string::npos))
    return;
  const Run& run = all_small ? largest : smallest;
  const char* name = role_names[static_cast<std::size_t>(role)];
  if (!column) {
    std::vector<std::string> sources;
    for (const Role source : {Role::params, Role::tokens, Role::compute}) {
      if (table[source]) sources.push_back(in_quotes(table[source]->heading));
    }
    reject("line {}: {} make {} only {}; check their units, or name the right column with --{}-column",
           run.line, join(sources, " and "), name, format_number(run.*member), name);
  }
  if (!all_small)
    reject(
        "line {}: {} is only {}, so it seems to be in other units than the rest; add a suffix such as M or B",
        run.line, in_quotes(column->heading), format_number(run.*member));
  reject(
      "{} is at most {}, so it seems to be in other units; end its header with {}, or with (1e0) if it "
      "really is that small",
      in_quotes(column->heading), format_number(run.*member),
      role == Role::compute ? "(GFLOP) or (PF-days)" : "(M) for millions or (B) for billions");
}

/// Checkpoints are saved at even intervals, where separate runs are spaced by ratios.
bool looks_like_checkpoints(const std::map<double, std::vector<double>>& tokens_by_size) {
  std::size_t even = 0;
  std::size_t gaps = 0;
  for (auto [size, tokens] : tokens_by_size) {
    std::ranges::sort(tokens);
    for (std::size_t i = 2; i < tokens.size(); ++i, ++gaps)
      even += std::abs(((tokens[i] - tokens[i - 1]) / (tokens[i - 1] - tokens[i - 2])) - 1) < 0.01 ? 1 : 0;
  }
  return 2 * even > gaps;
}

/// Resampling checkpoints as if they were runs would make every interval many times too narrow.
bool sizes_stand_for_runs(const Table& table, Runs& runs) {
  if (!table[Role::params]) return false;
  std::map<double, std::vector<double>> tokens_by_size;
  for (const Run& run : runs.rows)
    tokens_by_size[run.params].push_back(std::isnan(run.tokens) ? 0 : run.tokens);
  const bool many_to_a_size = runs.rows.size() >= 10 * tokens_by_size.size();
  const bool checkpoints =
      tokens_by_size.size() < runs.rows.size() &&
      (counts_steps(table.header) || (many_to_a_size && looks_like_checkpoints(tokens_by_size)));
  if (checkpoints || many_to_a_size) {
    runs.notes.push_back(fmt::format(
        "The {} rows have only {} sizes, and are taken as {}", runs.rows.size(), tokens_by_size.size(),
        checkpoints
            ? "checkpoints of one run for each size. If they are not, give --run-column, or --run-column "
              "none."
            : "separate runs. If they are checkpoints, the intervals are too narrow: give --run-column."));
  }
  return checkpoints;
}

/// Checkpoints of one run have its name and its size.
void group_checkpoints(const Table& table, bool may_guess, Runs& runs) {
  const auto& names = table[Role::run];
  if (!names && !(may_guess && sizes_stand_for_runs(table, runs))) return;
  std::map<std::pair<std::string, double>, std::size_t> groups;
  for (Run& run : runs.rows) {
    const auto row =
        static_cast<std::size_t>(std::ranges::lower_bound(table.lines, run.line) - table.lines.begin());
    const std::string name = names ? names->cells[row] : "";
    if (names && name.empty()) continue;
    run.group =
        groups.try_emplace({name, table[Role::params] ? run.params : 0}, groups.size() + 1).first->second;
  }
}

}  // namespace

void complete_runs(const Table& table, const TableOptions& options, Runs& runs) {
  derive_third(table, runs);
  if (table[Role::compute]) check_units(table, Role::compute, &Run::compute, 1e10, runs);
  // What the table gives is blamed before what follows from it.
  for (const bool given : {true, false}) {
    if (table[Role::params].has_value() == given) check_units(table, Role::params, &Run::params, 1e5, runs);
    if (table[Role::tokens].has_value() == given) check_units(table, Role::tokens, &Run::tokens, 1e6, runs);
  }
  if (table[Role::unique_tokens]) check_units(table, Role::unique_tokens, &Run::unique_tokens, 1e5, runs);
  group_checkpoints(table, !options.columns.contains("run"), runs);
}

}  // namespace isoflop
