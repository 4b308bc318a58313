#pragma once

#include "design/slopes.hpp"
#include "design/space.hpp"

namespace isoflop {

/// What is known of the constants, and what is wanted of them, along the directions of some Slopes.
struct Knowledge {
  Eigen::MatrixXd information;  ///< The sum of J·Jᵀ over the runs so far.
  Eigen::MatrixXd wanted;       ///< A column of slopes for each quantity whose variance counts.

  /// Their summed variance, for a noise of 1, with more runs that have these slopes.
  [[nodiscard]] double variance(const Eigen::MatrixXd& slopes) const;
};

struct DesignProblem {
  RunSpace& space;
  Slopes& slopes;
  const Knowledge& knowledge;
  std::span<const std::pair<Style, Run>> grid;
  std::size_t runs;
  double spend;  ///< It pays for that many of the grid's cheapest.
};

/// Exchanges runs over the grid at many prices for compute, and then refines the best designs off the grid.
std::vector<Run> choose_runs(const DesignProblem& problem, std::uint64_t seed);

}  // namespace isoflop
