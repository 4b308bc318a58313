#pragma once

// Numbers as spreadsheets write them: 1,300,000 or 1.300.000, 2.35 or 2,35, 1.3B.

#include <cstdint>
#include <optional>
#include <string_view>

namespace isoflop {

enum class DecimalMark : std::uint8_t { unknown, point, comma, both };

inline DecimalMark operator|(DecimalMark a, DecimalMark b) {
  return static_cast<DecimalMark>(static_cast<int>(a) | static_cast<int>(b));
}

/// The mark that a cell proves, if any: 2,35 and 1.300.000 prove a comma, but 2,350 proves nothing.
/// A cell that is known to be under a thousand, as a loss is, has no groups, so its mark is proof.
DecimalMark mark_shown_by(std::string_view cell, bool under_a_thousand);

/// NaN for a blank or a word for a missing value; nothing if the cell is not a number under that mark.
/// `unit` applies unless the cell has a suffix of its own.
std::optional<double> number_in(std::string_view cell, DecimalMark mark, double unit);

}  // namespace isoflop
