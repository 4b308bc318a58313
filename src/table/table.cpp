#include "table/table.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "table/cells.hpp"
#include "table/records.hpp"

namespace isoflop {
namespace {

std::optional<double> any_number_in(std::string_view cell) {
  const auto value = number_in(cell, mark_shown_by(cell, false), 1);
  return value && !std::isnan(*value) ? value : std::nullopt;
}

/// A reader that stands on the header: of the first rows under each delimiter, the one that names the most
/// roles and is followed by numbers. Of equals the later wins, as a title comes first.
RecordReader find_header(std::string_view text, const TableOptions& options) {
  constexpr int most_title_rows = 100;
  std::optional<RecordReader> best;
  int best_score = 0;
  for (const char delimiter : {',', ';', '\t', '|', ' '}) {
    if (delimiter == ' ' && best) break;
    RecordReader reader(text, delimiter);
    std::optional<RecordReader> candidate;
    int score = 0;
    for (int row = 0; row < most_title_rows && reader.next(); ++row) {
      if (reader.fields().size() < 2) continue;
      const auto numbers = std::ranges::count_if(
          reader.fields(), [](const std::string& cell) { return any_number_in(cell).has_value(); });
      if (numbers >= 2 && candidate) {
        if (score > best_score) best = candidate;
        best_score = std::max(score, best_score);
        break;
      }
      const int row_score = 1 + roles_named_by(reader.fields(), options);
      if (numbers < 2 && row_score >= score) {
        candidate = reader;
        score = row_score;
      }
    }
  }
  if (!best)
    reject(
        "it has no header row with rows of numbers below; it needs columns such as params, tokens and loss");
  return *best;
}

/// R and pandas can print a row number in front, with no heading over it.
bool has_unnamed_row_numbers(RecordReader reader) {
  const std::size_t headings = reader.fields().size();
  int rows = 0;
  for (double previous = -1; rows < 20 && reader.next(); ++rows) {
    const auto number = any_number_in(reader.fields().front());
    if (reader.fields().size() != headings + 1 || reader.fields().back().empty() || !number ||
        (rows > 0 && *number != previous + 1))
      return false;
    previous = *number;
  }
  return rows > 2;
}

class Condition {
 public:
  Condition(const std::string& text, const Header& header) {
    const std::size_t start = text.find_first_of("=!<>");
    const std::size_t end = std::min(text.find_first_not_of("=!<>", start), text.size());
    operator_ = text.substr(std::min(start, end), end - std::min(start, end));
    const std::set<std::string> operators{"=", "==", "!=", "<", "<=", ">", ">="};
    if (!operators.contains(operator_))
      reject("{} is not a condition; write column=value, or use !=, <, <=, > or >=", in_quotes(text));
    column_ = column_named(header, text.substr(0, start));
    value_ = lowercase(trim(text.substr(end)));
    number_ = any_number_in(value_);
    if (!number_ && (operator_[0] == '<' || operator_[0] == '>'))
      reject("{} must compare with a number", in_quotes(text));
  }

  [[nodiscard]] bool holds(const std::vector<std::string>& fields) const {
    const std::string cell = column_ < fields.size() ? fields[column_] : "";
    const auto number = number_ ? any_number_in(cell) : std::nullopt;
    const bool equal = lowercase(cell) == value_ || (number && number == number_);
    if (operator_[0] == '=' || operator_[0] == '!') return equal == (operator_[0] == '=');
    // A cell that cannot be compared is kept, so that it is named if it is needed.
    if (!number) return true;
    return equal ? operator_.size() == 2 : (number < number_) == (operator_[0] == '<');
  }

 private:
  std::size_t column_;
  std::string operator_;
  std::string value_;
  std::optional<double> number_;
};

}  // namespace

Table parse_table(std::string_view text, const TableOptions& options) {
  if (text.find('\0') != std::string_view::npos)
    reject("it is not UTF-8 text (it may be UTF-16, or a spreadsheet's own format); save it as CSV UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  RecordReader reader = find_header(text, options);
  Table table{reader.fields(), {}, {}};
  if (has_unnamed_row_numbers(reader)) table.header.insert(table.header.begin(), "");

  std::vector<std::pair<std::size_t, Table::Column*>> taken;
  for (std::size_t role = 0; role < role_names.size(); ++role) {
    if (const auto number = column_for(static_cast<Role>(role), table.header, options)) {
      taken.emplace_back(*number, &table.columns[role].emplace(Table::Column{table.header[*number], {}}));
    }
  }
  std::vector<Condition> conditions;
  conditions.reserve(options.where.size());
  for (const std::string& condition : options.where)
    conditions.push_back(blame("--where", [&] { return Condition(condition, table.header); }));

  while (reader.next()) {
    const std::vector<std::string>& fields = reader.fields();
    if (reader.unclosed()) reject("line {} opens a quote that is never closed", reader.line());
    const auto beyond =
        fields.begin() + static_cast<std::ptrdiff_t>(std::min(fields.size(), table.header.size()));
    if (!std::all_of(beyond, fields.end(), [](const std::string& cell) { return cell.empty(); })) {
      reject(
          "line {} has {} fields but the header has {}; put quotes round any value that holds the delimiter",
          reader.line(), fields.size(), table.header.size());
    }
    // Files that were joined repeat their header, and some rule a line under it.
    const auto is_rule = [](const std::string& cell) {
      return cell.find_first_not_of("-=:") == std::string::npos;
    };
    if (fields == table.header || std::ranges::all_of(fields, is_rule) ||
        !std::ranges::all_of(conditions, [&](const Condition& condition) { return condition.holds(fields); }))
      continue;
    table.lines.push_back(reader.line());
    for (const auto& [number, column] : taken)
      column->cells.push_back(number < fields.size() ? fields[number] : "");
  }
  if (table.lines.empty())
    reject("no row meets --where {}; check the value's spelling", join(options.where, " and "));
  return table;
}

}  // namespace isoflop
