#include <algorithm>
#include <cmath>

#include "base/call.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "table/cells.hpp"
#include "table/heading.hpp"
#include "table/run_table.hpp"

namespace isoflop {
namespace {

double& number_of(SourceRow& row, Role role) {
  constexpr std::array members{&Run::params, &Run::tokens, &Run::compute, &Run::loss, &Run::unique_tokens};
  if (role == Role::total_params) return row.run.total_params;
  return role == Role::epochs ? row.epochs : row.run.*members.at(static_cast<std::size_t>(role));
}

struct NumericRole {
  Role role;
  std::size_t column;
  DecimalMark mark;
  double unit;
  bool logarithm;
};

std::vector<NumericRole> numeric_roles(const Source& source) {
  std::vector<NumericRole> roles;
  std::vector<NumericColumn> columns;
  for (const Role role : {Role::params, Role::tokens, Role::compute, Role::loss, Role::unique_tokens,
                          Role::epochs, Role::total_params}) {
    const auto column = source.columns[role];
    if (!column) continue;
    const std::string& heading = source.heading(role);
    const bool counts = role != Role::loss && role != Role::epochs;
    roles.push_back({role, *column, DecimalMark::unknown, counts ? Heading(heading).unit() : 1,
                     role == Role::loss && is_perplexity(heading)});
    columns.push_back({*column, !counts});
  }
  const std::vector<DecimalMark> marks = decimal_marks(source.sheet, columns, source.kept);
  for (std::size_t i = 0; i < roles.size(); ++i) roles[i].mark = marks[i];
  return roles;
}

void read_choices(std::span<const NumericColumn> choices, std::span<const DecimalMark> marks, SourceRow& row,
                  std::string& lack, std::string& error) {
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const std::string_view cell = row.cell(choices[i].column);
    const auto read = number_in(cell, marks[i], 1);
    row.run.choices.push_back(read.value_or(not_a_number));
    if (!std::isfinite(row.run.choices.back()))
      (read ? lack : error) = formatted("{} is {}", row.source->sheet.header[choices[i].column],
                                        cell.empty() ? "blank" : in_quotes(cell));
  }
}

void derive_the_rest(SourceRow& row) {
  Run& run = row.run;
  if (std::isnan(run.tokens) && run.unique_tokens < infinity) run.tokens = run.unique_tokens * row.epochs;
  if (std::isnan(run.params)) run.params = run.compute / (6 * run.tokens);
  if (std::isnan(run.tokens)) run.tokens = run.compute / (6 * run.params);
  if (std::isnan(run.compute)) run.compute = 6 * run.params * run.tokens;
}

/// No language model is this small, so such numbers are millions or billions, or come from the wrong column.
void check_units(std::span<const SourceRow> rows, Role role, double Run::* member, double least_largest) {
  const Source& source = *rows.front().source;
  const auto value = [&](const SourceRow& row) { return row.run.*member; };
  const auto [smallest, largest] = std::ranges::minmax(rows, {}, value);
  const bool all_small = value(largest) < least_largest;
  const bool given = source.columns[role].has_value();
  if ((!all_small && !(value(smallest) < 100)) ||
      (given && source.heading(role).find("1e0") != std::string::npos))
    return;
  const SourceRow& row = all_small ? largest : smallest;
  const std::string place = source.sheet.place(row.row);
  if (!given) {
    std::vector<std::string> factors;
    for (const Role factor : {Role::params, Role::tokens, Role::compute}) {
      if (source.columns[factor]) factors.push_back(in_quotes(source.heading(factor)));
    }
    reject("{}: {} make {} only {}; check their units, or name the right column with {}", place,
           join(factors, " and "), role_names[static_cast<std::size_t>(role)], format_number(value(row)),
           option_of(role));
  }
  if (!all_small) {
    reject("{}: {} is only {}, so it seems to be in other units than the rest; add a suffix such as M or B",
           place, in_quotes(source.heading(role)), format_number(value(row)));
  }
  reject(
      "{} is at most {}, so it seems to be in other units; end its header with {}, or with (1e0) if it "
      "really is that small, or choose another column with {}",
      in_quotes(source.heading(role)), format_number(value(row)),
      role == Role::compute ? "(GFLOP) or (PF-days)" : "(M) for millions or (B) for billions",
      option_of(role));
}

}  // namespace

void LeftOut::add(Runs& runs, const Source& source, std::size_t row, const std::string& why) {
  constexpr std::size_t most_named = 20;
  runs.skipped_lines.push_back(source.sheet.number(row));
  if (++count_ <= most_named)
    named_.push_back(
        formatted("{} ({})", runs.place({.line = source.sheet.number(row), .file = source.number}), why));
}

std::string LeftOut::text() const {
  return join(named_) +
         (count_ > named_.size()
              ? formatted(", and {} more that the result lists as skipped_lines", count_ - named_.size())
              : "");
}

SourceRows read_rows(const Source& source, Runs& runs, LeftOut& lacking) {
  const std::vector<NumericRole> roles = numeric_roles(source);
  std::vector<NumericColumn> choices;
  choices.reserve(source.columns.choices.size());
  for (const std::size_t column : source.columns.choices) choices.push_back({column, false});
  const std::vector<DecimalMark> choice_marks = decimal_marks(source.sheet, choices, source.kept);
  SourceRows rows;
  for (const std::size_t number : source.kept) {
    checkpoint();
    SourceRow row{&source, number, {.line = source.sheet.number(number), .file = source.number}};
    std::string lack;   // A value that is blank, NaN or not positive.
    std::string error;  // A cell that is no number at all.
    for (const auto& [role, column, mark, unit, logarithm] : roles) {
      const std::string_view cell = row.cell(column);
      const auto read = number_in(cell, mark, unit);
      const double value = logarithm ? std::log(read.value_or(1)) : read.value_or(not_a_number);
      number_of(row, role) = value;
      if ((value > 0 && value < 1e40) || (role == Role::unique_tokens && value == infinity) ||
          (role == Role::epochs && value == 0))
        continue;
      const char* blank = role == Role::unique_tokens ? "blank; write inf if nothing was repeated" : "blank";
      (read ? lack : error) =
          formatted("{} is {}", source.heading(role), cell.empty() ? blank : in_quotes(cell));
    }
    read_choices(choices, choice_marks, row, lack, error);
    if (!lack.empty()) {
      lacking.add(runs, source, number, lack);
      continue;
    }
    if (!error.empty())
      reject("{}: {}, which is not a number; correct it or remove the row", source.sheet.place(number),
             error);
    derive_the_rest(row);
    rows.push_back(row);
  }
  return rows;
}

void check_units(std::span<const SourceRow> rows) {
  const Columns& columns = rows.front().source->columns;
  if (columns[Role::compute]) check_units(rows, Role::compute, &Run::compute, 1e10);
  // What the table gives is blamed before what follows from it.
  for (const bool given : {true, false}) {
    if (columns[Role::params].has_value() == given) check_units(rows, Role::params, &Run::params, 1e5);
    if (columns[Role::tokens].has_value() == given) check_units(rows, Role::tokens, &Run::tokens, 1e6);
  }
  if (columns[Role::total_params]) check_units(rows, Role::total_params, &Run::total_params, 1e5);
  if (columns[Role::unique_tokens]) check_units(rows, Role::unique_tokens, &Run::unique_tokens, 1e5);
}

}  // namespace isoflop
