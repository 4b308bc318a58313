#include "plot/plane.hpp"

namespace isoflop::plot {

Picks::Picks(const Slice& slice, int dimension, std::size_t most) : number(dimension) {
  const Dimension& labels = slice[dimension];
  const std::size_t last = labels.start + labels.count - 1;
  stride = labels.count <= most ? 1 : (labels.count + most - 3) / (most - 1);
  for (std::size_t index = labels.start; index < last; index += stride) indices.push_back(index);
  indices.push_back(last);
}

std::vector<double> read_plane(const CubeReader& cube, const Variable& variable, const Slice& slice,
                               const Picks& x, const Picks& y) {
  const bool x_is_boxed = x.number < (variable.is_landscape() ? Box::axes : Box::scenario_axes);
  // Reads `count` values along x, or the one value at a label of x.
  const auto read_run = [&](std::size_t x_index, std::size_t y_index, std::size_t count) {
    Slice at = slice;
    for (const int number : Slice::order) at.fix(number, at[number].start);
    at.fix(y.number, y_index);
    at.fix(x.number, x_index);
    Tile tile = at.tile(at[Slice::law].start, variable.is_landscape());
    if (x_is_boxed) tile.box.count[x.number] = static_cast<std::uint32_t>(count);
    const auto layer = Slice::layer_of(variable);
    return cube.read(variable, tile, layer ? at[*layer].start : 0, 1, x.stride);
  };

  std::vector<double> plane;
  for (const std::size_t y_index : y.indices) {
    // All but the last pick are evenly spaced, so one read takes them.
    const std::size_t together = x_is_boxed ? x.indices.size() - 1 : 0;
    if (together > 0) {
      for (const float value : read_run(x.indices.front(), y_index, together)) plane.push_back(value);
    }
    for (const std::size_t x_index : std::span(x.indices).subspan(together))
      plane.push_back(read_run(x_index, y_index, 1).front());
  }
  return plane;
}

}  // namespace isoflop::plot
