#include "base/numbers.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/text.hpp"

namespace isoflop {
namespace {

/// 10^22 is the last power of ten that a double holds exactly.
constexpr int exact_powers = 22;
constexpr auto powers_of_ten = [] {
  std::array<double, exact_powers + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

int suffix_exponent(char letter) {
  switch (std::tolower(static_cast<unsigned char>(letter))) {
    case 'k': return 3;
    case 'm': return 6;
    case 'b':
    case 'g': return 9;
    case 't': return 12;
    case 'p': return 15;
    default: return 0;
  }
}

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || std::isnan(value)) return std::nullopt;
  return value + 0.0;  // −0 becomes 0
}

/// 1e+05 as 1e5.
std::string tidy_exponent(std::string text) {
  const std::size_t at = text.find('e');
  if (at == std::string::npos) return text;
  const std::size_t digits = text[at + 1] == '-' ? at + 2 : at + 1;
  return text.erase(digits, std::min(text.find_first_not_of("+0", digits), text.size() - 1) - digits);
}

// Axes hold up to 2^24 values, which is too many to round by printing and reading back.
bool is_scalable(double value) { return value >= 1e-10 && value < 1e50; }

[[gnu::always_inline]] inline double scaled(double x, int exponent) {
  if (exponent < 0)
    return exponent >= -exact_powers ? x / powers_of_ten[-exponent]
                                     : x / 1e22 / powers_of_ten[-exponent - exact_powers];
  if (exponent <= exact_powers) return x * powers_of_ten[exponent];
  const double rest = powers_of_ten[exponent - exact_powers];
  const double high = 1e22 * rest;
  return std::fma(x, high, x * std::fma(1e22, rest, -high));
}

/// The power of ten of a value's twelfth digit. 78913 / 2^18 is log10(2).
int twelfth_place(double value) {
  const int binary_exponent = static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52) - 1023;
  const int place = ((binary_exponent * 78913) >> 18) - 11;
  return scaled(value, -place) >= 1e12 ? place + 1 : place;
}

/// Adding 2^52 rounds to a whole number.
[[gnu::always_inline]] inline double rounded_at(double value, int place) {
  return scaled((scaled(value, -place) + 0x1p52) - 0x1p52, place);
}

}  // namespace

std::optional<double> try_parse_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const int exponent = text.empty() ? 0 : suffix_exponent(text.back());
  if (exponent == 0) return parse_plain(text);
  text = trim(text.substr(0, text.size() - 1));
  // Through the text where possible, so that 1.1T is the double nearest to 1.1e12.
  if (const auto exact = parse_plain(formatted("{}e{}", text, exponent))) return exact;
  const auto value = parse_plain(text);
  if (!value || !std::isfinite(*value * powers_of_ten[exponent])) return std::nullopt;
  return *value * powers_of_ten[exponent];
}

std::optional<double> try_parse_bytes(std::string_view text) {
  const std::string lower = lowercase(trim(text));
  const bool binary = lower.ends_with("ib");
  const std::size_t letters = binary ? 3 : 2;
  const std::size_t prefix = lower.size() > letters && lower.ends_with('b')
                                 ? std::string_view("kmgtp").find(lower[lower.size() - letters])
                                 : std::string::npos;
  if (prefix == std::string::npos) return try_parse_number(lower);
  const auto amount = try_parse_number(lower.substr(0, lower.size() - letters));
  return amount ? std::optional(*amount * std::pow(binary ? 1024 : 1000, prefix + 1)) : std::nullopt;
}

double parse_number(std::string_view text) {
  const auto value = try_parse_number(text);
  if (!value) reject("{} is not a number; write it like 1e25, 4T, 70B or 0.5", in_quotes(text));
  return *value;
}

std::uint64_t parse_whole_number(std::string_view text, std::uint64_t low, std::uint64_t high) {
  const auto value = try_parse_number(text);
  if (!value || *value != std::floor(*value) || *value < static_cast<double>(low) ||
      *value > static_cast<double>(high)) {
    reject("{} is not a whole number from {} to {}", in_quotes(text), low, high);
  }
  return static_cast<std::uint64_t>(*value);
}

double round_to_digits(double value, int digits) {
  return parse_plain(formatted("{:.{}g}", value, digits)).value_or(value);
}

double round_to_12_digits(double value) {
  return is_scalable(value) ? rounded_at(value, twelfth_place(value)) : round_to_digits(value, 12);
}

void round_rising_to_12_digits(std::span<double> values) {
  const bool alike = is_scalable(values.front()) && is_scalable(values.back()) &&
                     twelfth_place(values.front()) == twelfth_place(values.back());
  if (alike) {
    const int place = twelfth_place(values.front());
    for (double& value : values) value = rounded_at(value, place);
  } else {
    for (double& value : values) value = round_to_12_digits(value);
  }
}

std::string format_number(double value, int digits) {
  const double rounded = round_to_digits(value, digits);
  return tidy_exponent(formatted("{:.{}g}", rounded, std::abs(rounded) < 1e5 ? std::max(digits, 5) : digits));
}

std::string format_exact(double value) {
  std::array<char, 32> text{};
  return tidy_exponent({text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr});
}

std::string format_count(double value, int digits) {
  const double rounded = round_to_digits(value, digits);
  if (!(rounded >= 1e3 && rounded < 1e18)) return format_number(value, digits);
  std::size_t thousands = 1;
  while (rounded >= powers_of_ten[3 * (thousands + 1)]) ++thousands;
  return format_number(rounded / powers_of_ten[3 * thousands], digits) +
         std::string_view(" KMBTP")[thousands];
}

std::string format_grouped(double value) {
  if (!(value >= 1000 && value < 1e18)) return format_number(value);
  std::string text = formatted("{:.0f}", value);
  for (auto at = static_cast<std::ptrdiff_t>(text.size()) - 3; at > 0; at -= 3)
    text.insert(text.begin() + at, ',');
  return text;
}

std::string format_rough(double value) { return format_grouped(round_to_digits(value, 2)); }

std::string format_bytes(double bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return formatted("{} {}", format_number(bytes, 3), units[unit]);
}

std::string format_seconds(double seconds) {
  if (seconds < 1) return format_number(seconds * 1000, 3) + " ms";
  if (seconds < 120) return format_number(seconds, 3) + " s";
  return seconds < 7200 ? format_number(seconds / 60, 3) + " min" : format_number(seconds / 3600, 3) + " h";
}

}  // namespace isoflop
