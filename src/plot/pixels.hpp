#pragma once

#include "plot/isolines.hpp"
#include "plot/scale.hpp"

namespace isoflop::plot {

/// One direction of a map, resampled to evenly spaced pixels.
class Pixels {
 public:
  /// A pixel lies this share of the way from one label to another.
  struct Between {
    std::size_t first;
    std::size_t second;
    double share;
  };

  /// A few labels, or values that are not `continuous`, each get a cell of one colour.
  Pixels(const Scale& scale, const std::vector<double>& labels, int count, bool continuous);

  [[nodiscard]] Interval range() const { return range_; }
  [[nodiscard]] double step() const { return step_; }
  [[nodiscard]] int count() const { return static_cast<int>(places_.size()); }
  [[nodiscard]] double at(double pixel) const { return range_.low + ((pixel + 0.5) * step_); }
  /// Nothing in the gap beside a label that stands apart.
  [[nodiscard]] const std::optional<Between>& place(int pixel) const { return places_[pixel]; }
  [[nodiscard]] std::size_t labels() const { return labels_; }
  /// Whether values may jump between this pixel and the one before.
  [[nodiscard]] bool starts_a_cell(int pixel) const;

 private:
  Interval range_;
  double step_;
  std::size_t labels_;
  bool blends_;
  std::vector<std::optional<Between>> places_;
};

/// A plane of values at the labels, at the pixels.
Raster resampled(const std::vector<double>& plane, const Pixels& xs, const Pixels& ys);

}  // namespace isoflop::plot
