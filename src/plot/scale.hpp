#pragma once

#include <span>
#include <string>
#include <vector>

#include "plot/captions.hpp"

namespace isoflop::plot {

/// Where values fall along one direction of a picture. On a logarithmic scale 0 stands apart before the
/// rest, and on any scale inf stands apart after them.
class Scale {
 public:
  struct Tick {
    double position;
    std::string text;
  };

  Scale() = default;
  /// For the labels of a cube's axis: linear if they are evenly spaced.
  static Scale of_labels(const Caption& caption, std::span<const double> labels);
  /// For results, among which NaN is ignored: logarithmic if they span a wide range.
  static Scale of_values(const Caption& caption, std::span<const double> values);

  [[nodiscard]] const std::string& title() const { return title_; }
  [[nodiscard]] double position(double value) const;
  [[nodiscard]] double value_at(double position) const;
  [[nodiscard]] bool stands_apart(double value) const {
    return value == infinity || (logarithmic_ && value == 0);
  }
  /// How far from its position the strip of a value that stands apart reaches.
  [[nodiscard]] double strip_radius() const { return 0.02 * (body_.high - body_.low); }
  /// The positions of the other values.
  [[nodiscard]] Interval body() const { return body_; }
  [[nodiscard]] Interval range() const;
  [[nodiscard]] std::vector<Tick> ticks(int most) const;
  [[nodiscard]] std::string text(double value, int digits) const;

 private:
  Scale(const Caption& caption, std::span<const double> values, bool logarithmic);

  std::string title_;
  std::string units_;
  bool logarithmic_ = false;
  bool has_zero_ = false;
  bool has_infinity_ = false;
  Interval body_{0, 1};
  std::vector<double> few_labels_;  ///< They are the ticks, if there are any.
};

}  // namespace isoflop::plot
