#pragma once

// Where a cube's answers are held back, or not to be trusted.

#include "cube/cube.hpp"

namespace isoflop {

/// Each ratio is over 1 inside its region, and NaN where the cube does not say. All four have one layout.
struct Regions {
  Values status;
  Values of_cap;  ///< Tokens over their cap, which is 1 wherever that binds.
  Values extrapolation;
  Values unreliability;

  /// The status, with one more bit where the answer is extrapolated.
  static constexpr int extrapolated = 1 << status::bits;
  [[nodiscard]] int marks(std::size_t position) const;
};

/// The variable whose dimensions they have; null if the cube has been stripped of all that would do.
const DataVariable* variable_of_regions(const Schema& schema);
Regions regions_of(const Cube& cube, const Selection& selection);

}  // namespace isoflop
