#pragma once

// Regions of a map as heights that pass through 0 between cells, so that their edges come out smooth.

#include "plot/chart.hpp"

namespace isoflop::plot {

/// The logarithm of a ratio that is over 1 inside.
Map::Plane heights_of(Map::Plane ratios);

/// Tokens stop at their cap, so inside the wall their ratio to it is carried on from the cells outside.
Map::Plane wall_heights(const Map::Plane& of_cap, const Map::Plane& statuses, std::size_t width);

}  // namespace isoflop::plot
