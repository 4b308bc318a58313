#pragma once

// What a picture shows, apart from how it is drawn.

#include <filesystem>
#include <optional>

#include "plot/scale.hpp"

namespace isoflop::plot {

struct Series {
  enum class Style : std::uint8_t { line, dots, optima };
  struct Point {
    double x;
    double y;
    Interval band{not_a_number, not_a_number};
  };

  std::string title;
  Style style = Style::line;
  std::vector<Point> points;
};

/// Values over two axes, with x varying fastest.
struct Map {
  Scale colour;
  std::vector<double> xs;
  std::vector<double> ys;
  std::vector<double> values;  ///< NaN where infeasible.
  std::vector<bool> capped;
  bool has_contours = true;
};

struct Chart {
  std::string title;
  std::string subtitle;
  std::string key_title;
  Scale x;
  Scale y;
  std::vector<Series> series;
  std::optional<Map> map;

  /// Sets both scales to hold every point of the series.
  void fit_scales(const std::string& x_title, const std::string& x_units, const std::string& y_title,
                  const std::string& y_units);
};

/// Charts side by side.
using Figure = std::vector<Chart>;

/// Throws InputError unless the name ends in .png, .svg, .pdf, or .gp for the gnuplot script itself.
void check_picture_name(const std::filesystem::path& path);

/// The bytes of a file of that name, or with no name, text for the terminal. Runs gnuplot.
std::string render(const Figure& figure, const std::filesystem::path& path);

}  // namespace isoflop::plot
