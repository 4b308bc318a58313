#pragma once

#include "plot/view.hpp"

namespace isoflop::plot {

/// The part of a cube that one picture shows: labels along its one or two axes, and one of every other.
class Frame {
 public:
  /// Marks hold any axis that is not drawn, if `slice` leaves it open.
  Frame(const Cube& cube, Slice slice, const View& view, const std::vector<Slice>& marks);

  [[nodiscard]] const View& view() const { return view_; }
  [[nodiscard]] const Selection& selection() const { return slice_.selection(); }
  /// Each is one point.
  [[nodiscard]] const std::vector<Selection>& marks() const { return marks_; }
  /// The curves, or a map's rows.
  [[nodiscard]] std::size_t rows() const {
    return view_.other == View::none ? 1 : slice_[view_.other].size();
  }
  [[nodiscard]] std::vector<double> labels_along(int dimension) const;
  /// The two that a band lies between, if there is one.
  [[nodiscard]] std::optional<Interval> quantiles() const;

  /// Over the picture's two dimensions, with x varying fastest, and optionally at the last quantile.
  [[nodiscard]] Map::Plane plane_of(const Values& values, bool highest = false) const;
  /// Those that are worth telling, in words.
  [[nodiscard]] std::string held_labels() const;

 private:
  [[nodiscard]] bool is_drawn(int dimension) const {
    return dimension == view_.x || dimension == view_.other;
  }
  void hold_at_mark(const Slice& mark);
  [[nodiscard]] Selection point_of(const Slice& mark) const;

  const Cube& cube_;
  const Schema& schema_;
  Slice slice_;
  View view_;
  std::vector<Selection> marks_;
};

}  // namespace isoflop::plot
