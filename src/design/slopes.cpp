#include "design/slopes.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

namespace isoflop {

Slopes::Slopes(const FitShape& shape, Constants at, Eigen::MatrixXd directions, double step)
    : shape_(shape), at_(std::move(at)), directions_(std::move(directions)), step_(step) {
  for (Eigen::Index direction = 0; direction < count(); ++direction) {
    for (const double distance : {step, -step}) nudged_.emplace_back(shape.law(), moved(direction, distance));
  }
}

Constants Slopes::moved(Eigen::Index direction, double distance) const {
  Constants constants = at_;
  Eigen::Index row = 0;
  for (std::size_t number = 0; number < shape_.count(); ++number) {
    if (!shape_.free[number]) continue;
    const double change = distance * directions_(row++, direction);
    double& value = shape_.key(number).of(constants);
    value = shape_.family->coordinates[number].logarithmic ? value * std::exp(change) : value + change;
  }
  if (shape_.tied) constants.beta = constants.alpha;
  return constants;
}

Eigen::VectorXd Slopes::of(const Run& run) {
  const auto loss = [&](Eigen::Index number) {
    return nudged_[number].loss({run.params, run.tokens}, run.unique_tokens, run.choices);
  };
  Eigen::VectorXd slopes(count());
  for (Eigen::Index i = 0; i < count(); ++i)
    slopes[i] = std::log(loss(2 * i) / loss((2 * i) + 1)) / (2 * step_);
  return slopes;
}

Eigen::MatrixXd Slopes::of(std::span<const Run> runs) {
  Eigen::MatrixXd slopes(count(), std::ssize(runs));
  for (Eigen::Index i = 0; i < slopes.cols(); ++i) slopes.col(i) = of(runs[i]);
  return slopes;
}

Eigen::MatrixXd independent_directions(const FitShape& shape, const Constants& at,
                                       std::span<const Run> runs) {
  const auto free = static_cast<Eigen::Index>(shape.free.count());
  const Eigen::MatrixXd slopes = Slopes(shape, at, Eigen::MatrixXd::Identity(free, free), 1e-6).of(runs);
  const Eigen::MatrixXd moments = slopes.lazyProduct(slopes.transpose()) / static_cast<double>(runs.size());
  // A constant that moves no loss has a slope of rounding errors alone, which must not be scaled up.
  const Eigen::VectorXd scales = moments.diagonal().cwiseSqrt().cwiseMax(1e-3).cwiseInverse();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(scales.asDiagonal() * moments *
                                                            scales.asDiagonal());
  const Eigen::Index seen = (axes.eigenvalues().array() > 1e-12).count();
  return scales.asDiagonal() * axes.eigenvectors().rightCols(seen) *
         axes.eigenvalues().tail(seen).cwiseSqrt().cwiseInverse().asDiagonal();
}

}  // namespace isoflop
