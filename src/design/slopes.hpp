#pragma once

#include <Eigen/Core>
#include <deque>

#include "fit/fit_shape.hpp"
#include "isoflop/runs.hpp"
#include "model/evaluator.hpp"

namespace isoflop {

/// How ln(loss) moves with a law's free constants, along some directions among their coordinates. It refers
/// to the shape, and is for one thread.
class Slopes {
 public:
  /// Each column of `directions` has a row for each free coordinate. Differences are taken `step` along it.
  Slopes(const FitShape& shape, Constants at, Eigen::MatrixXd directions, double step);

  [[nodiscard]] Eigen::Index count() const { return directions_.cols(); }
  [[nodiscard]] Constants moved(Eigen::Index direction, double distance) const;
  /// Not finite where the law has no loss.
  Eigen::VectorXd of(const Run& run);
  /// A column for each.
  Eigen::MatrixXd of(std::span<const Run> runs);

 private:
  const FitShape& shape_;
  Constants at_;
  Eigen::MatrixXd directions_;
  double step_;
  std::deque<Evaluator> nudged_;  ///< Forward and back along each direction.
};

/// Directions along which these runs' slopes are uncorrelated, with a mean square of 1. A law's constants
/// are so entangled that nothing could be solved along their own. Directions that no run can see are left
/// out.
Eigen::MatrixXd independent_directions(const FitShape& shape, const Constants& at, std::span<const Run> runs);

}  // namespace isoflop
