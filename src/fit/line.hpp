#pragma once

#include <algorithm>
#include <cmath>

namespace isoflop {

/// A weighted least-squares line, gathered a point at a time (West 1979).
class Line {
 public:
  void add(double x, double y, double weight = 1) {
    if (weight == 0) return;
    weight_ += weight;
    const double dx = x - mean_x_;
    const double dy = y - mean_y_;
    mean_x_ += dx * weight / weight_;
    mean_y_ += dy * weight / weight_;
    xx_ += weight * dx * (x - mean_x_);
    xy_ += weight * dx * (y - mean_y_);
    yy_ += weight * dy * (y - mean_y_);
  }

  [[nodiscard]] bool has_slope() const { return xx_ > 1e-12 * weight_; }
  [[nodiscard]] double slope() const { return xy_ / xx_; }
  [[nodiscard]] double at(double x) const { return mean_y_ + (slope() * (x - mean_x_)); }
  /// The points' root-mean-square distance from the line, along y.
  [[nodiscard]] double scatter() const {
    return std::sqrt(std::max(0.0, yy_ - (has_slope() ? xy_ * slope() : 0)) / weight_);
  }

 private:
  double weight_ = 0;
  double mean_x_ = 0;
  double mean_y_ = 0;
  double xx_ = 0;
  double xy_ = 0;
  double yy_ = 0;
};

}  // namespace isoflop
