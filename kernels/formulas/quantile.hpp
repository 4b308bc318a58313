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

/// Results are never negative, so they order as their bits do, with NaN after this.
inline constexpr std::uint32_t infinity_bits = 0x7F800000;

}  // namespace isoflop::kernels
