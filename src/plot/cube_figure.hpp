#pragma once

#include "cube/slice.hpp"
#include "plot/chart.hpp"

namespace isoflop::plot {

/// What to draw of a cube. Whatever is left empty follows from its shape.
struct Choices {
  std::string kind;  ///< map, curves or profiles
  std::string variable;
  std::string x;
  std::string y;
  std::string by;              ///< The axis with a curve for each label.
  std::vector<Slice> marks{};  ///< Each selects one label of the axes that it names.
};

Figure cube_figure(const Cube& cube, const Slice& slice, const Choices& choices);

}  // namespace isoflop::plot
