#pragma once

#include "formulas/number.hpp"

namespace isoflop::kernels {

/// The two order statistics that NumPy's default (linear) quantile lies between.
struct Ranks {
  std::uint32_t below;
  std::uint32_t above;
  double weight;

  /// `count` is at least 1.
  ISOFLOP_FN static Ranks of(double quantile, std::uint32_t count) {
    const double rank = quantile * (count - 1);
    const auto below = static_cast<std::uint32_t>(rank);
    return {below, rank > below ? below + 1 : below, rank - below};
  }

  [[nodiscard]] ISOFLOP_FN float interpolate(float low, float high) const {
    // The test keeps inf − inf out.
    return low == high ? low : narrow(low + ((widen(high) - low) * weight));
  }
};

/// Equal ranges of keys, from the lowest.
struct Buckets {
  std::uint32_t low;
  int shift;

  /// At most 2^bits of them.
  ISOFLOP_FN static Buckets spanning(std::uint32_t low, std::uint32_t high, int bits) {
    int shift = 0;
    while (((high - low) >> bits >> shift) > 0) ++shift;
    return {low, shift};
  }

  [[nodiscard]] ISOFLOP_FN std::uint32_t of(std::uint32_t key) const { return (key - low) >> shift; }
  [[nodiscard]] ISOFLOP_FN std::uint32_t first_in(std::uint32_t bucket) const {
    return low + (bucket << shift);
  }
};

/// Results are never negative, so they order as their bits do, with NaN after this.
inline constexpr std::uint32_t infinity_bits = 0x7F800000;

}  // namespace isoflop::kernels
