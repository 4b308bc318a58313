#pragma once

#include "plot/isolines.hpp"
#include "plot/script.hpp"

namespace isoflop::plot {

/// Keeps the labels inside a chart off each other. Spots are positions on its two scales.
class Labels {
 public:
  Labels(Interval xs, Interval ys, const Canvas& canvas) : xs_(xs), ys_(ys), canvas_(canvas) {}

  /// Each as a dot, with its text on a side where there is room.
  void add_marks(const Chart& chart);
  /// At the free spot that is nearest to the middle of the chart, or nowhere.
  void add_at_one_of(const Path& spots, const std::string& text);
  void draw(Script& script) const;

 private:
  /// In shares of the chart.
  struct Box {
    Spot centre;
    Spot radius;
    std::string text{};
    bool is_mark = false;
  };
  [[nodiscard]] Box box_at(Spot spot, const std::string& text) const;
  [[nodiscard]] bool is_free(const Box& box) const;

  Interval xs_;
  Interval ys_;
  Canvas canvas_;
  std::vector<Box> boxes_;
  std::string dots_;
  std::string leaders_;
};

}  // namespace isoflop::plot
