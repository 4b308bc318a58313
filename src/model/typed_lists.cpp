#include "model/typed_lists.hpp"

#include <bit>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace isoflop {
namespace {

constexpr std::string_view digits = "0123456789";

bool is_whole(std::string_view item) {
  return !item.empty() && item.find_first_not_of(digits) == std::string_view::npos;
}

bool is_usual(std::optional<double> value, Interval usual) {
  return value >= usual.low && value <= usual.high;
}

/// "B" of 70B and "e9" of 70e9.
std::string_view scale_of(std::string_view item) {
  return try_parse_number(item) < infinity
             ? item.substr(std::min(item.find_first_not_of("0123456789.+"), item.size()))
             : "";
}

/// Whether two whole numbers look like neighbours in a ladder, as 128,256 and 90,180 do.
bool is_ladder(unsigned first, unsigned second) {
  if ((std::has_single_bit(first) && std::has_single_bit(second)) ||
      (second == 100 && (first == 1 || first == 10)))
    return true;
  return ((first * 1000) + second) % 1024 != 0 && second <= 8 * first && first <= 8 * second;
}

/// The text before and after one comma.
void check_comma(std::string_view left, std::string_view right, Interval usual, bool has_points) {
  const std::string_view group = right.substr(0, right.find_first_not_of(digits));
  if (!is_whole(left) || left == "0" || group.empty()) return;
  const auto first = try_parse_number(left);
  const auto second = try_parse_number(right);
  const bool both_usual = is_usual(first, usual) && is_usual(second, usual);
  const std::string two = formatted("for two values write {}.0,{}", left, right);
  const std::string grouped = formatted("{}{}", left, right);
  if (left.size() <= 3 && group.size() == 3 && is_usual(try_parse_number(grouped), usual) &&
      !(both_usual && group[0] != '0' &&
        (group != right || is_ladder(static_cast<unsigned>(*first), static_cast<unsigned>(*second)))))
    reject("'{},{}' could be one number or two; for one write {}, and {}", left, right, grouped, two);
  const std::string decimal = formatted("{}.{}", left, right);
  if (!has_points && !both_usual && group == right && second > usual.high &&
      is_usual(try_parse_number(decimal), usual))
    reject("'{},{}' could be one number or two; for one write {}, and {}", left, right, decimal, two);
}

}  // namespace

void reject_likely_misreading(std::string_view text, Interval usual) {
  std::vector<std::string_view> items;
  std::vector<char> separators;
  for (std::size_t start = 0; start <= text.size(); start += items.back().size() + 1) {
    items.push_back(text.substr(start, text.find_first_of(",:", start) - start));
    separators.push_back(start + items.back().size() < text.size() ? text[start + items.back().size()]
                                                                   : '\0');
  }
  std::vector<std::string_view> values;
  for (std::size_t i = 0, colons = 0; i < items.size(); colons = separators[i++] == ':' ? colons + 1 : 0) {
    // After two colons comes a range's count.
    if (colons >= 2) continue;
    values.push_back(trim(items[i]));
    if (separators[i] == ',')
      check_comma(trim(items[i]), items[i + 1], usual, text.find('.') != std::string_view::npos);
  }

  // A suffix at the end, for all that comes before it.
  std::string_view scaled;
  for (auto value = values.rbegin(); value != values.rend(); ++value) {
    if (!scale_of(*value).empty()) {
      scaled = *value;
      continue;
    }
    const auto bare = try_parse_number(*value);
    const auto meant = try_parse_number(formatted("{}{}", *value, scale_of(scaled)));
    if (scaled.empty() || !(bare > 0) || bare >= usual.low || !is_usual(meant, usual) ||
        meant == try_parse_number(scaled))
      continue;
    reject("'{0}' beside '{1}' means just {0}; write {0}{2} if it has the same unit, or {0}e0 if not{3}",
           *value, scaled, scale_of(scaled),
           values.size() == 2 && is_whole(*value) && separators[0] == ','
               ? formatted("; one number is written {}.{}", *value, scaled)
               : "");
  }
}

}  // namespace isoflop
