#include "table/cells.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "isoflop/scenario.hpp"

namespace isoflop {
namespace {

/// Without the signs that can only ever group digits: spaces of three widths, apostrophes and underscores.
std::string without_spacers(std::string_view cell) {
  std::string text(cell);
  for (const std::string_view spacer : {" ", "\u00A0", "\u202F", "\u2009", "'", "\u2019", "_"}) {
    for (std::size_t at = text.find(spacer); at != std::string::npos; at = text.find(spacer, at))
      text.erase(at, spacer.size());
  }
  return text;
}

/// Whether every `sign` in the text could be grouping thousands.
bool groups_thousands(std::string_view text, char sign) {
  const std::string_view whole = text.substr(0, text.find_first_not_of(std::string("+-0123456789") + sign));
  if (text.find(sign, whole.size()) != std::string_view::npos) return false;
  if (whole.find(sign) == std::string_view::npos) return true;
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
  const std::string text = without_spacers(cell);
  const std::size_t last = text.find_last_of(".,");
  if (last == std::string::npos) return DecimalMark::unknown;
  const bool comma = text[last] == ',';
  if (text.find(text[last]) != last) return comma ? DecimalMark::point : DecimalMark::comma;
  if (!under_a_thousand && groups_thousands(text, text[last])) return DecimalMark::unknown;
  return comma ? DecimalMark::comma : DecimalMark::point;
}

std::optional<double> number_in(std::string_view cell, DecimalMark mark, double unit) {
  if (cell.size() > longest_number) return std::nullopt;
  std::string text = lowercase(without_spacers(cell));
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

}  // namespace isoflop
