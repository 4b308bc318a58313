#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace isoflop {

/// 1e25, 4T, 1.3b, 400M or inf. Nothing if the text is not one number, or is NaN.
std::optional<double> try_parse_number(std::string_view text);
/// The same, or 80GB or 74.5GiB.
std::optional<double> try_parse_bytes(std::string_view text);
double parse_number(std::string_view text);
std::uint64_t parse_whole_number(std::string_view text, std::uint64_t low, std::uint64_t high);

/// The double nearest to the first few significant digits, so that 1e23 equals a typed 1e23.
double round_to_digits(double value, int digits);
/// The same, fast enough for the longest axes.
double round_to_12_digits(double value);
void round_rising_to_12_digits(std::span<double> values);

/// 1.5e24, or 0.25 and 1024 where that is shorter.
std::string format_number(double value, int digits = 4);
/// The fewest digits that read back exactly.
std::string format_exact(double value);
/// 70B, 4T.
std::string format_count(double value, int digits = 4);
/// 1,425,060.
std::string format_grouped(double value);
/// To two digits: 770,000.
std::string format_rough(double value);
std::string format_bytes(double bytes);
std::string format_seconds(double seconds);

}  // namespace isoflop
