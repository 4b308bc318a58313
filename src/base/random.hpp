#pragma once

#include <cstdint>

namespace isoflop {

/// SplitMix64's output function (Steele et al. 2014). Random numbers that are a function of a counter
/// are the same on every thread count and standard library.
constexpr std::uint64_t scramble(std::uint64_t counter) {
  std::uint64_t x = (counter + 1) * 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

}  // namespace isoflop
