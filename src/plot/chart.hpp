#pragma once

// What a picture shows, apart from how it is drawn.

#include <filesystem>
#include <optional>

#include "plot/scale.hpp"

namespace isoflop::plot {

struct Series {
  enum class Style : std::uint8_t { line, guide, halo, dots, optima, doubtful_optima };
  struct Point {
    double x;
    double y;
    Interval band{not_a_number, not_a_number};
    double shade = not_a_number;  ///< On the chart's colour scale. Without it, the series has one colour.
  };

  std::string title;
  Style style = Style::line;
  std::vector<Point> points;
};

/// Values over two axes, with x varying fastest.
struct Map {
  using Plane = std::vector<double>;

  std::vector<double> xs;
  std::vector<double> ys;
  Plane values;  ///< NaN where infeasible.
  /// Each is above 0 inside its region, and passes through 0 at the edge.
  Plane capped;
  Plane extrapolated;
  Plane unreliable;
  /// If the values count from 0 and stand for these, rather than for quantities.
  std::vector<std::string> categories{};
};

/// A point that the user asked to have pointed out.
struct Mark {
  double x;
  double y;
  std::string text;
};

/// The horizontal axis again, in other units.
struct SecondAxis {
  Scale scale;
  double factor;
};

struct Chart {
  std::string title;
  std::string subtitle;
  std::string key_title;
  Scale x;
  Scale y;
  std::optional<Scale> colour;
  std::optional<SecondAxis> top;
  std::vector<Series> series;
  std::vector<Interval> extrapolated;  ///< Stretches of x.
  std::optional<Map> map;
  std::vector<Mark> marks;

  /// Sets the scales to hold every point of the series.
  void fit_scales(const Caption& along, const Caption& up);
  void fit_colours(const Caption& shade);
};

/// Charts side by side.
struct Figure {
  std::vector<Chart> charts;
  std::string title{};  ///< Above them all. For one chart it replaces that one's own.
};

/// Throws InputError unless the name ends in .png, .svg, .pdf, or .gp for the gnuplot script itself.
void check_picture_name(const std::filesystem::path& path);

/// The bytes of a file of that name, or with no name, text for the terminal. Runs gnuplot.
std::string render(const Figure& figure, const std::filesystem::path& path);

}  // namespace isoflop::plot
