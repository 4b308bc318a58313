#include "table/cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "isoflop/scenario.hpp"

namespace isoflop {
namespace {

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

/// Digits and the like, then at most a short suffix that is not an abbreviation of a word.
bool is_plain(std::string_view cell) {
  const auto is_numeral = [](char letter) {
    return (letter >= '0' && letter <= '9') || letter == '.' || letter == 'e' || letter == 'E' ||
           letter == '+' || letter == '-';
  };
  const std::string_view rest(std::ranges::find_if_not(cell, is_numeral), cell.end());
  const auto is_letter = [](unsigned char letter) { return std::isalpha(letter) != 0; };
  return rest.size() <= 3 && std::ranges::all_of(rest, is_letter) && !rest.ends_with('n') &&
         !rest.ends_with('N');
}

/// In lower case, and without what can only group digits, stress a number or give its error.
std::string bare(std::string_view cell) {
  if (is_plain(cell)) return lowercase(cell);
  std::string text = lowercase(without_typography(cell));
  for (const std::string_view spacer :
       {" ", "\u00A0", "\u202F", "\u2009", "'", "\u2019", "_", "\\,", "~", "\u2248"})
    replace_all(text, spacer, "");
  for (const std::string_view error : {"\u00B1", "+/-", "\\pm"})
    text.resize(std::min(text.find(error), text.size()));
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> words{{{"x10^", "e"},
                                                                                {"thousand", "k"},
                                                                                {"million", "m"},
                                                                                {"billion", "b"},
                                                                                {"trillion", "t"},
                                                                                {"bn", "b"},
                                                                                {"mn", "m"}}};
  for (const auto& [word, letter] : words) replace_all(text, word, letter);
  return text.starts_with("10^") ? "1e" + text.substr(3) : text;
}

/// Whether every `sign` in the text could be grouping thousands.
bool groups_thousands(std::string_view text, char sign) {
  if (text.find(sign) == std::string_view::npos) return true;
  const std::string_view whole = text.substr(0, text.find_first_not_of(std::string("+-0123456789") + sign));
  if (text.find(sign, whole.size()) != std::string_view::npos) return false;
  const std::vector<std::string_view> groups = split(whole, sign);
  const bool has_exponent = text.find_first_of("eE") != std::string_view::npos;
  return !has_exponent && !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](std::string_view group) { return group.size() == 3; });
}

constexpr std::size_t longest_number = 100;

}  // namespace

DecimalMark mark_shown_by(std::string_view cell, bool under_a_thousand) {
  if (cell.size() > longest_number || cell.empty() || std::isalpha(static_cast<unsigned char>(cell[0])) != 0)
    return DecimalMark::unknown;
  const std::string text = bare(cell);
  const std::size_t last = text.find_last_of(".,");
  if (last == std::string::npos) return DecimalMark::unknown;
  const bool comma = text[last] == ',';
  if (text.find(text[last]) != last) return comma ? DecimalMark::point : DecimalMark::comma;
  if (!under_a_thousand && groups_thousands(text, text[last])) return DecimalMark::unknown;
  return comma ? DecimalMark::comma : DecimalMark::point;
}

std::optional<double> number_in(std::string_view cell, DecimalMark mark, double unit) {
  if (cell.size() > longest_number) return std::nullopt;
  std::string text = bare(cell);
  constexpr std::array missing{"",     "nan",  "-nan", "na", "n/a",    "#n/a",
                               "null", "none", "-",    "--", "\u2013", "\u2014"};
  if (std::ranges::find(missing, text) != missing.end()) return not_a_number;

  const char grouping = mark == DecimalMark::comma ? '.' : ',';
  if (!groups_thousands(text, grouping)) return std::nullopt;
  std::erase(text, grouping);
  std::ranges::replace(text, ',', '.');
  const auto value = try_parse_number(text);
  if (!value) return std::nullopt;
  return std::isalpha(static_cast<unsigned char>(text.back())) != 0 ? *value : *value * unit;
}

std::optional<double> any_number_in(std::string_view cell) {
  const auto value = number_in(cell, mark_shown_by(cell, false), 1);
  return value && !std::isnan(*value) ? value : std::nullopt;
}

std::string without_typography(std::string_view text) {
  std::string plain(text);
  for (const std::string_view times : {"\u00D7", "\u00B7", "\u22C5", "\\times", "\\cdot", "*10^"})
    replace_all(plain, times, times[0] == '*' ? "x10^" : "x");
  replace_all(plain, "\u2212", "-");
  replace_all(plain, "<sup>", "^");
  for (const std::string_view stress :
       {"</sup>", "<b>", "</b>", "\\textbf", "\\mathbf", "\\text", "*", "`", "$", "{", "}"})
    replace_all(plain, stress, "");
  constexpr std::array<std::string_view, 12> superscripts{"\u2070", "\u00B9", "\u00B2", "\u00B3",
                                                          "\u2074", "\u2075", "\u2076", "\u2077",
                                                          "\u2078", "\u2079", "\u207A", "\u207B"};
  std::size_t first = std::string::npos;
  for (const std::string_view raised : superscripts) first = std::min(first, plain.find(raised));
  if (first == std::string::npos) return plain;
  plain.insert(first, "^");
  for (std::size_t i = 0; i < superscripts.size(); ++i)
    replace_all(plain, superscripts[i], std::string_view("0123456789+-").substr(i, 1));
  return plain;
}

std::vector<DecimalMark> decimal_marks(const Sheet& sheet, std::span<const NumericColumn> columns,
                                       std::span<const std::size_t> rows) {
  std::vector marks(columns.size(), sheet.plain_numbers ? DecimalMark::point : DecimalMark::unknown);
  if (sheet.plain_numbers) return marks;
  const auto evidence = [&](const NumericColumn& numeric, std::size_t row) {
    const std::string_view cell = sheet.cell(row, numeric.column);
    return numeric.may_hold_text && !is_plain(cell) && !any_number_in(cell) ? "" : cell;
  };
  const auto first_row = [&](const NumericColumn& numeric, auto holds) {
    return std::ranges::find_if(rows, [&](std::size_t row) { return holds(evidence(numeric, row)); });
  };
  DecimalMark of_all = DecimalMark::unknown;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto shown = [&](std::string_view cell) {
      return mark_shown_by(cell, columns[i].under_a_thousand);
    };
    for (const std::size_t row : rows) marks[i] = marks[i] | shown(evidence(columns[i], row));
    of_all = of_all | marks[i];
    if (marks[i] != DecimalMark::both) continue;
    const auto example = [&](DecimalMark wanted) {
      const std::size_t row =
          *first_row(columns[i], [&](std::string_view cell) { return shown(cell) == wanted; });
      return formatted("{} on {}", in_quotes(sheet.cell(row, columns[i].column)), sheet.place(row));
    };
    reject("{} mixes decimal marks: {} and {}; use one", in_quotes(sheet.header[columns[i].column]),
           example(DecimalMark::point), example(DecimalMark::comma));
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (marks[i] != DecimalMark::unknown) continue;
    const auto doubtful = first_row(
        columns[i], [](std::string_view cell) { return cell.find_first_of(".,") != std::string::npos; });
    if (doubtful == rows.end()) continue;
    if (of_all != DecimalMark::point && of_all != DecimalMark::comma) {
      reject("{}: the mark in {} could be decimal or could group thousands; write it without groups",
             sheet.place(*doubtful), in_quotes(sheet.cell(*doubtful, columns[i].column)));
    }
    marks[i] = of_all;
  }
  return marks;
}

}  // namespace isoflop
