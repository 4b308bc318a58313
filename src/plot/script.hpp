#pragma once

#include "base/formatted.hpp"
#include "plot/chart.hpp"

namespace isoflop::plot {

/// What a figure is drawn on.
struct Canvas {
  bool text = false;  ///< A terminal of `columns` by `rows` characters.
  bool colour = true;
  int columns = 0;
  int rows = 0;
  double points = 14;  ///< The size of its usual type.

  [[nodiscard]] std::string font(double scale, bool bold = false) const {
    return formatted("{},{:.3g}", bold ? "sans Bold" : "", scale * points);
  }
};

/// A gnuplot script, a line at a time. Everything is drawn on linear axes, at the positions that Scales give.
class Script {
 public:
  template <class... Args>
  void operator()(fmt::format_string<Args...> line, Args&&... args) {
    text_ += formatted(line, std::forward<Args>(args)...);
    text_ += '\n';
  }

  /// Adds a block of data, and a part of the next `plot` command that draws it.
  void add(const std::string& data, const std::string& how, const std::string& title = "");
  /// An entry of the key, for something that is not drawn in one style.
  void add_key(const std::string& how, const std::string& title);
  /// Draws what has been added.
  void plot();
  void put_key_below() { (*this)("set key below horizontal Left reverse samplen 2 height 0.7"); }
  /// The range, ticks and title of x, y or cb.
  void set_axis(const char* name, const Scale& scale, Interval range, int most_ticks);
  void set_top_axis(const Chart& chart, Interval range);
  /// The palette and the colour bar, which has a step for each category if there are any.
  void set_colours(const Scale& scale, const std::vector<std::string>& categories = {});

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::vector<std::string> parts_;
};

/// A string literal in which nothing can be run or expanded.
std::string literal(std::string_view text);

void draw_curves(const Chart& chart, const Canvas& canvas, Script& script);
void draw_map(const Chart& chart, const Canvas& canvas, Script& script);

}  // namespace isoflop::plot
