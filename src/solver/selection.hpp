#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "simd/simd_kernels.hpp"

namespace isoflop {

/// Takes quantiles without sorting. A few are found by counting. For more, a histogram finds the values near
/// each rank, and only those are ordered.
class QuantileSelector {
 public:
  explicit QuantileSelector(const kernels::SimdKernels& simd) : simd_(simd) {}

  /// `values` are not negative, and NaN ones are left out. Quantile q goes to results[q · stride].
  void select(std::span<const float> values, std::span<const double> quantiles, float* results,
              std::size_t stride);

 private:
  const kernels::SimdKernels& simd_;
  std::vector<std::uint32_t> keys_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::uint32_t> places_;
  std::vector<std::uint32_t> gathered_;
};

}  // namespace isoflop
