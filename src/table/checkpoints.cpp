// Resampling checkpoints as if they were runs would make every interval many times too narrow.

#include <map>

#include "base/clusters.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "table/heading.hpp"
#include "table/run_table.hpp"

namespace isoflop {
namespace {

/// Checkpoints are saved at even intervals, where separate runs are spaced by ratios.
bool evenly_spaced(std::vector<std::vector<double>> tokens_by_size) {
  std::size_t even = 0;
  std::size_t gaps = 0;
  std::size_t rows = 0;
  for (std::vector<double>& tokens : tokens_by_size) {
    std::ranges::sort(tokens);
    tokens.erase(std::unique(tokens.begin(), tokens.end()), tokens.end());
    rows += tokens.size();
    for (std::size_t i = 2; i < tokens.size(); ++i, ++gaps)
      even += std::abs(((tokens[i] - tokens[i - 1]) / (tokens[i - 1] - tokens[i - 2])) - 1) < 0.03 ? 1 : 0;
  }
  return 2 * even > gaps && 4 * even > rows;
}

bool sizes_stand_for_runs(bool counted_in_steps, const SourceRows& rows,
                          const std::vector<std::size_t>& sizes, Runs& runs) {
  if (std::isnan(rows.front().run.params)) return false;
  std::vector<std::vector<double>> tokens_by_size(std::ranges::max(sizes) + 1);
  for (std::size_t i = 0; i < rows.size(); ++i)
    tokens_by_size[sizes[i]].push_back(std::isnan(rows[i].run.tokens) ? 0 : rows[i].run.tokens);
  const std::size_t count = tokens_by_size.size();
  const bool checkpoints =
      count < rows.size() && (counted_in_steps || evenly_spaced(std::move(tokens_by_size)));
  if (checkpoints || (rows.size() >= 10 * count && count < 1000)) {
    runs.notes.push_back(formatted("The {} rows have only {} sizes, and are taken as {}", rows.size(), count,
                                   checkpoints ? say("checkpoints of one run for each size. If they are "
                                                     "not, give <run-column>, or <run-column=none>.")
                                               : say("separate runs. If they are checkpoints, the "
                                                     "intervals are too narrow: give <run-column>.")));
  }
  return checkpoints;
}

}  // namespace

std::vector<std::size_t> size_numbers(const SourceRows& rows) {
  std::vector<double> sizes(rows.size());
  std::ranges::transform(rows, sizes.begin(), [](const SourceRow& row) { return row.run.params; });
  // A size that follows from compute and tokens has the rounding of both.
  std::vector<std::size_t> numbers =
      cluster_numbers(sizes, rows.front().source->columns[Role::params] ? 1e-4 : 1e-2);
  if (std::isnan(rows.front().run.total_params) && rows.front().run.choices.empty()) return numbers;
  std::map<std::tuple<std::size_t, double, std::vector<double>>, std::size_t> models;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Run& run = rows[i].run;
    const double total = std::isnan(run.total_params) ? 0 : round_to_digits(run.total_params, 4);
    numbers[i] = models.try_emplace({numbers[i], total, run.choices}, models.size()).first->second;
  }
  return numbers;
}

/// Checkpoints of one run have its name and its size.
void group_checkpoints(const std::deque<Source>& sources, bool may_guess, SourceRows& rows, Runs& runs) {
  const std::vector<std::size_t> sizes = size_numbers(rows);
  const bool named = std::ranges::any_of(
      sources, [](const Source& source) { return source.columns[Role::run].has_value(); });
  const bool in_steps =
      std::ranges::any_of(sources, [](const Source& source) { return counts_steps(source.sheet.header); });
  if (!named && !(may_guess && sizes_stand_for_runs(in_steps, rows, sizes, runs))) return;
  std::map<std::pair<std::string_view, std::size_t>, std::size_t> groups;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto column = rows[i].source->columns[Role::run];
    const std::string_view name = column ? rows[i].cell(*column) : "";
    if (!named || !name.empty())
      rows[i].run.group = groups.try_emplace({name, sizes[i]}, groups.size() + 1).first->second;
  }
}

void apply_epochs(SourceRows& rows, Runs& runs) {
  const auto needs = [](const SourceRow& row) {
    return !std::isnan(row.epochs) && !row.source->columns[Role::unique_tokens];
  };
  const auto first = std::ranges::find_if(rows, needs);
  if (first == rows.end()) return;
  const std::string heading = in_quotes(first->source->heading(Role::epochs));
  const auto refuse = [&](const std::string& why) {
    reject("{} {}; give a column of unique tokens, or <epochs-column=none> if nothing was repeated", heading,
           why);
  };
  const bool has_zero = std::ranges::any_of(rows, [](const SourceRow& row) { return row.epochs == 0; });
  const bool repeats = Heading(first->source->heading(Role::epochs)).has({"repeats", "repetitions"});
  if (std::ranges::none_of(
          rows, [&](const SourceRow& row) { return row.epochs + (repeats && has_zero ? 1 : 0) > 1; }))
    return;
  if (has_zero && !repeats) refuse("counts from 0, so it does not say how often the data was read");

  // A run's last checkpoint tells its corpus, whether the column counts epochs so far or in all.
  std::map<std::size_t, const SourceRow*> last;
  for (const SourceRow& row : rows) {
    if (row.run.group == 0) continue;
    const SourceRow*& latest = last.try_emplace(row.run.group, &row).first->second;
    if (row.run.tokens > latest->run.tokens) latest = &row;
  }
  const bool named = first->source->columns[Role::run].has_value();
  std::map<std::size_t, bool> is_setting;
  for (const SourceRow& row : rows) {
    if (row.run.group != 0)
      is_setting.try_emplace(row.run.group, named).first->second &= row.epochs == last[row.run.group]->epochs;
  }
  for (SourceRow& row : rows) {
    if (!needs(row)) continue;
    const SourceRow& whole = is_setting[row.run.group] ? *last[row.run.group] : row;
    const double epochs = whole.epochs + (has_zero ? 1 : 0);
    if (epochs > 1) row.run.unique_tokens = whole.run.tokens / epochs;
    if (epochs > 1.2 &&
        std::abs((row.run.compute / (6 * row.run.params * row.run.tokens * epochs)) - 1) < 0.05) {
      reject(
          "{}: compute is 6ND times the epochs, so the tokens seem to be those of one epoch; give their "
          "column as <unique-tokens-column>, with <tokens-column=none>",
          runs.place(row.run));
    }
  }
  runs.notes.push_back(formatted("Unique tokens are taken as tokens divided by {}{}.",
                                 has_zero ? "1 more than " : "", heading));
}

}  // namespace isoflop
