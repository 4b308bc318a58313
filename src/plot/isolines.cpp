#include "plot/isolines.hpp"

#include <array>
#include <cmath>
#include <map>
#include <set>

#include "isoflop/scenario.hpp"

namespace isoflop::plot {
namespace {

/// A crossing of the edge between two neighbouring points, and the crossing that follows it with the higher
/// ground on the left.
struct Step {
  Spot from;
  Spot to;
  int next_edge;
};
using Steps = std::map<int, Step>;

void add_square(const Raster& raster, int x, int y, double level, Steps& steps) {
  const std::array<std::array<int, 2>, 4> corners{{{x, y}, {x + 1, y}, {x + 1, y + 1}, {x, y + 1}}};
  std::array<double, 4> above{};
  for (std::size_t i = 0; i < 4; ++i) above[i] = raster.at(corners[i][0], corners[i][1]) - level;
  if (std::isnan(above[0] + above[1] + above[2] + above[3])) return;
  const int corner = 2 * ((y * raster.width) + x);
  const std::array edges{corner, corner + 3, corner + (2 * raster.width), corner + 1};
  const auto crossing = [&](std::size_t from) {
    const std::size_t to = (from + 1) % 4;
    const double share = above[from] / (above[from] - above[to]);
    return Spot{std::lerp(corners[from][0], corners[to][0], share),
                std::lerp(corners[from][1], corners[to][1], share)};
  };
  for (std::size_t down = 0; down < 4; ++down) {
    if (above[down] <= 0 || above[(down + 1) % 4] > 0) continue;
    std::size_t up = (down + 1) % 4;
    while (above[(up + 1) % 4] <= 0) up = (up + 1) % 4;
    steps[edges[down]] = {crossing(down), crossing(up), edges[up]};
  }
}

Path follow(int edge, Steps& steps) {
  Path path{steps.at(edge).from};
  for (auto step = steps.extract(edge); step; step = steps.extract(step.mapped().next_edge))
    path.push_back(step.mapped().to);
  return path;
}

}  // namespace

double Raster::at(int x, int y) const {
  return x >= 0 && x < width && y >= 0 && y < height ? heights[(y * width) + x] : not_a_number;
}

std::vector<Path> isolines(const Raster& raster, double level) {
  Steps steps;
  for (int y = 0; y + 1 < raster.height; ++y) {
    for (int x = 0; x + 1 < raster.width; ++x) add_square(raster, x, y, level, steps);
  }
  std::set<int> starts;
  for (const auto& [edge, step] : steps) starts.insert(edge);
  for (const auto& [edge, step] : steps) starts.erase(step.next_edge);
  std::vector<Path> paths;
  paths.reserve(starts.size());
  for (const int edge : starts) paths.push_back(follow(edge, steps));
  // What is left are loops.
  while (!steps.empty()) paths.push_back(follow(steps.begin()->first, steps));
  return paths;
}

}  // namespace isoflop::plot
