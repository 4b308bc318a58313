// The plain SHA-256 calls link statically without the rest of OpenSSL.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "table/cells.hpp"
#include "table/complete_runs.hpp"

namespace isoflop {
namespace {

struct NumericRole {
  Role role;
  double Run::* member;
};
constexpr std::array<NumericRole, 5> numeric_roles{{{Role::params, &Run::params},
                                                    {Role::tokens, &Run::tokens},
                                                    {Role::compute, &Run::compute},
                                                    {Role::loss, &Run::loss},
                                                    {Role::unique_tokens, &Run::unique_tokens}}};

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_CTX context;
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(digest.data(), &context);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

DecimalMark mark_of(const Table::Column& column, Role role) {
  DecimalMark mark = DecimalMark::unknown;
  for (const std::string& cell : column.cells) mark = mark | mark_shown_by(cell, role == Role::loss);
  return mark;
}

/// A column's own evidence decides its decimal mark, and failing that the other columns'.
DecimalMark mark_for(const Table& table, const Table::Column& column, Role role) {
  DecimalMark mark = mark_of(column, role);
  if (mark == DecimalMark::both) {
    const auto line_showing = [&](DecimalMark wanted) {
      const auto cell = std::ranges::find(column.cells, wanted, [&](const std::string& text) {
        return mark_shown_by(text, role == Role::loss);
      });
      return fmt::format("{} on line {}", in_quotes(*cell),
                         table.lines[static_cast<std::size_t>(cell - column.cells.begin())]);
    };
    reject("{} mixes decimal marks: {} and {}; use one", in_quotes(column.heading),
           line_showing(DecimalMark::point), line_showing(DecimalMark::comma));
  }
  const auto doubtful = std::ranges::find_if(
      column.cells, [](const std::string& cell) { return cell.find_first_of(".,") != std::string::npos; });
  if (mark != DecimalMark::unknown || doubtful == column.cells.end()) return mark;
  for (const NumericRole& other : numeric_roles) {
    if (const auto& evidence = table[other.role]) mark = mark | mark_of(*evidence, other.role);
  }
  if (mark == DecimalMark::point || mark == DecimalMark::comma) return mark;
  reject("line {}: the mark in {} could be decimal or could group thousands; write it without groups",
         table.lines[static_cast<std::size_t>(doubtful - column.cells.begin())], in_quotes(*doubtful));
}

/// A row, and what is wrong with it.
struct Reading {
  Run run;
  std::string lack;   ///< A value that is blank, NaN or not positive.
  std::string error;  ///< A cell that is no number at all.
};

void read_column(const Table& table, NumericRole numeric, std::vector<Reading>& rows) {
  const auto& column = table[numeric.role];
  if (!column) return;
  const bool is_corpus = numeric.role == Role::unique_tokens;
  const DecimalMark mark = mark_for(table, *column, numeric.role);
  const double unit = numeric.role == Role::loss ? 1 : unit_of(column->heading);
  const std::string blank = is_corpus ? "blank; write inf if nothing was repeated" : "blank";
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string& cell = column->cells[i];
    const auto value = number_in(cell, mark, unit);
    rows[i].run.*numeric.member = value.value_or(not_a_number);
    if (value && *value > 0 && (*value < 1e40 || (is_corpus && *value == infinity))) continue;
    (value ? rows[i].lack : rows[i].error) =
        fmt::format("{} is {}", column->heading, cell.empty() ? blank : in_quotes(cell));
  }
}

/// Rows that lack a value are named and left out. Any other cell that is not a number is an error.
void read_numbers(const Table& table, Runs& runs) {
  std::vector<Reading> rows(table.lines.size());
  for (const NumericRole& numeric : numeric_roles) read_column(table, numeric, rows);

  constexpr std::size_t most_named = 20;
  std::vector<std::string> named;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    auto& [run, lack, error] = rows[i];
    run.line = table.lines[i];
    if (lack.empty() && !error.empty())
      reject("line {}: {}, which is not a number; correct it or remove the row", run.line, error);
    if (lack.empty()) {
      runs.rows.push_back(run);
      continue;
    }
    runs.skipped_lines.push_back(run.line);
    if (named.size() < most_named) named.push_back(fmt::format("line {} ({})", run.line, lack));
  }
  if (runs.rows.empty()) reject("no row has all its values: {}", named.front());
  if (named.empty()) return;
  const std::size_t more = runs.skipped_lines.size() - named.size();
  runs.notes.push_back(fmt::format("Left out for want of a positive number: {}{}.", join(named),
                                   more > 0 ? fmt::format(", and {} more that --json lists", more) : ""));
}

}  // namespace

Runs read_runs(const std::filesystem::path& path, const TableOptions& options) {
  const std::string text = read_text(path, most_table_bytes);
  Runs runs;
  runs.input = path == "-" ? "standard input" : path.string();
  runs.sha256 = sha256(text);
  runs.where = options.where;
  blame(path == "-" ? runs.input : in_quotes(runs.input), [&] {
    const Table table = parse_table(text, options);
    const std::string found = fmt::format("among the columns {}", in_quotes(join(table.header)));
    if (!table[Role::loss]) reject("there is no loss {}; name it with --loss-column", found);
    if (!table[Role::params] && !table[Role::tokens] && !table[Role::compute]) {
      reject(
          "there is no size, token count or compute {}; name them with --params-column and --tokens-column",
          found);
    }
    for (std::size_t role = 0; role < role_names.size(); ++role) {
      if (const auto& column = table.columns[role]) runs.columns[role_names[role]] = column->heading;
    }
    read_numbers(table, runs);
    complete_runs(table, options, runs);
  });
  return runs;
}

}  // namespace isoflop
