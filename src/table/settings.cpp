// The other columns of a table: tuned settings count by their best value, seeds all count, and anything else
// that moves the loss means that the rows follow more than one law.

#include <map>
#include <set>

#include "base/clusters.hpp"
#include "base/text.hpp"
#include "table/cells.hpp"
#include "table/run_table.hpp"

namespace isoflop {
namespace {

/// A column that has no role, wherever a source has it.
struct Other {
  std::string heading;
  Setting setting;
  std::vector<std::optional<std::size_t>> columns;

  [[nodiscard]] std::string_view in(const SourceRow& row) const {
    const auto column = columns[row.source->number];
    return column ? row.cell(*column) : "";
  }
};

/// Rows by their positions.
using Bunch = std::vector<std::size_t>;

std::vector<Other> other_columns(const std::deque<Source>& sources, const TableOptions& options) {
  // A tracker's export can have thousands of metrics, which come after its settings.
  constexpr std::size_t most_columns = 2000;
  std::vector<Other> others;
  std::map<std::string, std::size_t> numbers;
  for (const Source& source : sources) {
    const Header& header = source.sheet.header;
    std::map<std::size_t, Setting> chosen;
    for (const auto& [names, setting] :
         {std::pair{&options.best_of, Setting::tuned}, {&options.pool, Setting::seed}}) {
      for (const std::string& name : *names) {
        if (const auto column = find_column(header, name)) chosen[*column] = setting;
      }
    }
    for (std::size_t column = 0; column < header.size(); ++column) {
      const bool has_role = std::ranges::find(source.columns.of_role, column) != source.columns.of_role.end();
      if (has_role || header[column].empty() || std::ranges::count(source.columns.choices, column) > 0)
        continue;
      const Setting setting = chosen.contains(column) ? chosen[column] : setting_named(header[column]);
      if (setting == Setting::other && others.size() >= most_columns) continue;
      const auto [found, is_new] = numbers.try_emplace(lowercase(header[column]), others.size());
      if (is_new)
        others.push_back({header[column], setting, std::vector<std::optional<std::size_t>>(sources.size())});
      others[found->second].columns[source.number] = column;
    }
  }
  return others;
}

/// The rows that share a size, tokens and corpus, where there are several. Batches round the tokens.
std::vector<Bunch> repeated_points(const SourceRows& rows, const std::vector<std::size_t>& sizes,
                                   bool in_batches) {
  const auto numbers_of = [&](auto value, double share) {
    std::vector<double> values(rows.size());
    std::ranges::transform(rows, values.begin(), value);
    return cluster_numbers(values, share);
  };
  const auto tokens = numbers_of(
      [](const SourceRow& row) { return std::isnan(row.run.tokens) ? row.run.compute : row.run.tokens; },
      in_batches ? 5e-3 : 1e-4);
  const auto corpora = numbers_of(
      [](const SourceRow& row) { return std::isnan(row.epochs) ? row.run.unique_tokens : row.epochs; }, 1e-3);
  const auto point = [&](std::size_t row) { return std::array{sizes[row], tokens[row], corpora[row]}; };
  Bunch order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, point);
  std::vector<Bunch> points;
  for (auto first = order.begin(); first != order.end();) {
    const auto last =
        std::find_if(first, order.end(), [&](std::size_t row) { return point(row) != point(*first); });
    if (last - first > 1) points.emplace_back(first, last);
    first = last;
  }
  return points;
}

/// The same for 0.001 and 1e-3.
std::string level_of(std::string_view cell) {
  const auto number = any_number_in(cell);
  return number ? formatted("{}", *number) : lowercase(cell);
}

std::map<std::string, Bunch> split_by(const Bunch& bunch, const SourceRows& rows,
                                      const std::vector<const Other*>& columns) {
  std::map<std::string, Bunch> parts;
  for (const std::size_t row : bunch) {
    std::string key;
    for (const Other* column : columns) key += level_of(column->in(rows[row])) + '\n';
    parts[key].push_back(row);
  }
  return parts;
}

double mean_log_loss(const Bunch& bunch, const SourceRows& rows) {
  double sum = 0;
  for (const std::size_t row : bunch) sum += std::log(rows[row].run.loss);
  return sum / static_cast<double>(bunch.size());
}

/// Whether a column of a few values explains how the loss differs between rows that are otherwise alike: by
/// an F test at about 0.1%, or by differences that no seed gives.
bool moves_the_loss(const Other& column, const std::vector<Bunch>& alike, const SourceRows& rows) {
  constexpr std::size_t most_levels = 64;
  std::map<std::string, std::vector<double>> by_level;
  std::vector<double> misses;
  double freedom = 0;
  for (const Bunch& bunch : alike) {
    const auto parts = split_by(bunch, rows, {&column});
    if (parts.size() < 2) continue;
    const double mean = mean_log_loss(bunch, rows);
    for (const auto& [level, part] : parts)
      misses.push_back(std::abs(by_level[level].emplace_back(mean_log_loss(part, rows) - mean)));
    freedom += static_cast<double>(parts.size() - 1);
    if (by_level.size() > most_levels) return false;
  }
  const auto levels = static_cast<double>(by_level.size());
  freedom -= levels - 1;
  if (levels < 2 || freedom < 2 || misses.size() < 3 * by_level.size()) return false;
  double between = 0;
  double within = 0;
  for (const auto& [level, residuals] : by_level) {
    const double mean =
        std::accumulate(residuals.begin(), residuals.end(), 0.0) / static_cast<double>(residuals.size());
    between += mean * mean * static_cast<double>(residuals.size());
    for (const double residual : residuals) within += (residual - mean) * (residual - mean);
  }
  const auto median = misses.begin() + std::ssize(misses) / 2;
  std::ranges::nth_element(misses, median);
  const double critical = 11 + (60 / freedom) + (4000 / (freedom * freedom * freedom));
  return *median > 0.015 || (*median > 2e-4 && between / (levels - 1) > critical * within / freedom);
}

/// Whether a column names two data sets that each have runs of several sizes. Names of subsets of one corpus
/// go with the unique tokens, and do not count.
bool names_data_sets(const Other& column, const SourceRows& rows, const std::vector<std::size_t>& sizes) {
  std::map<std::string, std::set<std::size_t>> sizes_by_name;
  std::set<std::pair<std::string, double>> subsets;
  std::set<double> corpora;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::string_view cell = column.in(rows[row]);
    if (number_in(cell, DecimalMark::point, 1)) continue;
    sizes_by_name[lowercase(cell)].insert(sizes[row]);
    subsets.emplace(lowercase(cell), rows[row].run.unique_tokens);
    corpora.insert(rows[row].run.unique_tokens);
  }
  return subsets.size() > corpora.size() &&
         std::ranges::count_if(sizes_by_name, [](const auto& entry) { return entry.second.size() > 1; }) > 1;
}

[[noreturn]] void reject_blend(const Other& column, const SourceRows& rows) {
  std::vector<std::string> values;
  for (auto row = rows.begin(); row != rows.end() && values.size() < 4; ++row) {
    if (std::ranges::find(values, column.in(*row)) == values.end()) values.emplace_back(column.in(*row));
  }
  const std::string first = values.front();
  std::ranges::transform(values, values.begin(), in_quotes);
  if (values.size() == 4) values.back() = "...";
  reject(
      "the rows differ in {0} ({1}), and one law cannot hold for them all; choose with <where='{3}={2}'>, or "
      "if it is a tuned setting give <best-of='{3}'>, or blend them with <pool='{3}'>",
      in_quotes(column.heading), join(values), on_one_line(first), on_one_line(column.heading));
}

void keep_best_settings(const std::vector<Bunch>& points, const std::vector<const Other*>& tuned,
                        SourceRows& rows, Runs& runs) {
  std::vector<bool> beaten(rows.size());
  std::set<std::string> varied;
  for (const Bunch& point : points) {
    const auto parts = split_by(point, rows, tuned);
    if (parts.size() < 2) continue;
    const auto best = std::ranges::min_element(
        parts, {}, [&](const auto& part) { return mean_log_loss(part.second, rows); });
    for (const std::size_t row : point) beaten[row] = true;
    for (const std::size_t row : best->second) beaten[row] = false;
    for (const Other* column : tuned) {
      if (split_by(point, rows, {column}).size() > 1) varied.insert(in_quotes(column->heading));
    }
  }
  const std::size_t before = rows.size();
  std::erase_if(rows,
                [&](const SourceRow& row) { return beaten[static_cast<std::size_t>(&row - rows.data())]; });
  if (rows.size() == before) return;
  runs.notes.push_back(
      say("Rows that differ only in {} count by their lowest loss, which leaves {} of {}. To count them all, "
          "use <pool>.",
          join({varied.begin(), varied.end()}, " or "), rows.size(), before));
}

}  // namespace

void resolve_settings(const std::deque<Source>& sources, const TableOptions& options, SourceRows& rows,
                      Runs& runs) {
  const std::vector<Other> others = other_columns(sources, options);
  if (others.empty()) return;
  std::vector<const Other*> tuned;
  bool in_batches = false;
  for (const Other& column : others) {
    if (column.setting != Setting::tuned) continue;
    tuned.push_back(&column);
    in_batches = in_batches || std::ranges::any_of(rows, [&](const SourceRow& row) {
                   return column.in(row) != column.in(rows.front());
                 });
  }
  // A logged learning rate changes from one checkpoint to the next, and was not chosen.
  const bool in_steps = counts_steps(sources.front().sheet.header);
  const std::vector<std::size_t> sizes = size_numbers(rows);
  const std::vector<Bunch> points = repeated_points(rows, sizes, in_batches && !in_steps);

  std::vector<Bunch> alike;
  for (const Bunch& point : points) {
    for (auto& [setting, bunch] : split_by(point, rows, tuned)) {
      if (bunch.size() > 1) alike.push_back(std::move(bunch));
    }
  }
  for (const Other& column : others) {
    if (column.setting == Setting::data && names_data_sets(column, rows, sizes)) reject_blend(column, rows);
  }
  for (const Other& column : others) {
    if (column.setting != Setting::other && column.setting != Setting::data) continue;
    if (!moves_the_loss(column, alike, rows)) continue;
    // Another name for a seed, or for a column that is pooled, is pooled with it.
    Bunch all(rows.size());
    std::iota(all.begin(), all.end(), 0);
    const std::size_t levels = split_by(all, rows, {&column}).size();
    const auto is_twin = [&](const Other& seed) {
      return seed.setting == Setting::seed && split_by(all, rows, {&seed}).size() == levels &&
             split_by(all, rows, {&seed, &column}).size() == levels;
    };
    if (std::ranges::none_of(others, is_twin)) reject_blend(column, rows);
  }
  keep_best_settings(points, tuned, rows, runs);
}

}  // namespace isoflop
