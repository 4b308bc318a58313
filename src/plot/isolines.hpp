#pragma once

#include <vector>

namespace isoflop::plot {

struct Spot {
  double x;
  double y;
};
using Path = std::vector<Spot>;

/// Heights at whole coordinates, with x varying fastest. NaN is a hole.
struct Raster {
  int width;
  int height;
  std::vector<double> heights;

  /// NaN outside it.
  [[nodiscard]] double at(int x, int y) const;
};

/// Where a raster crosses a level, by marching squares, joined into paths.
std::vector<Path> isolines(const Raster& raster, double level);

}  // namespace isoflop::plot
