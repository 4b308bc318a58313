#pragma once

#include "cube/slice.hpp"

namespace isoflop::plot {

/// At most about `most` of a dimension's selected labels, evenly spread, with both ends.
struct Picks {
  Picks(const Slice& slice, int dimension, std::size_t most);

  int number;
  std::size_t stride;
  std::vector<std::size_t> indices;
};

/// A variable at the picked labels of two dimensions, with `x` varying fastest, and at the first selected
/// label of the rest. It repeats along a dimension that it lacks.
std::vector<double> read_plane(const CubeReader& cube, const Variable& variable, const Slice& slice,
                               const Picks& x, const Picks& y);

}  // namespace isoflop::plot
