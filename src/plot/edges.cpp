#include "plot/edges.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "plot/isolines.hpp"

namespace isoflop::plot {
namespace {

/// The mean of what each direction's next two free cells say of this one; NaN if none has any.
double carried_on(const Raster& free, int x, int y) {
  constexpr std::array<std::array<int, 2>, 8> directions{
      {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}}};
  double sum = 0;
  int count = 0;
  for (const auto [across, up] : directions) {
    const double estimate = (2 * free.at(x + across, y + up)) - free.at(x + (2 * across), y + (2 * up));
    if (!(estimate > 0)) continue;
    sum += estimate;
    ++count;
  }
  return sum / count;
}

}  // namespace

Map::Plane heights_of(Map::Plane ratios) {
  // An unlimited axis gives ratios of 0, which would have no finite height.
  for (double& ratio : ratios) ratio = std::log(std::max(ratio, 1e-3));
  return ratios;
}

Map::Plane wall_heights(const Map::Plane& of_cap, const Map::Plane& statuses, std::size_t width) {
  const auto binds = [&](std::size_t at) {
    return std::abs(statuses[at]) < 128 && (static_cast<int>(statuses[at]) & status::token_cap) != 0;
  };
  constexpr double least = 1e-6;
  Raster free{static_cast<int>(width), static_cast<int>(of_cap.size() / width), heights_of(of_cap)};
  for (std::size_t at = 0; at < of_cap.size(); ++at)
    free.heights[at] = binds(at) ? not_a_number : std::min(free.heights[at], -least);
  Map::Plane heights = free.heights;
  for (std::size_t at = 0; at < heights.size(); ++at) {
    if (binds(at))
      heights[at] =
          std::fmax(carried_on(free, static_cast<int>(at % width), static_cast<int>(at / width)), 1e-3);
  }
  return heights;
}

}  // namespace isoflop::plot
