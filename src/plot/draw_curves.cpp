#include <array>
#include <cmath>

#include "plot/script.hpp"

namespace isoflop::plot {
namespace {

/// Okabe and Ito's palette, which colour-blind readers can tell apart, with grey for its faint yellow.
constexpr std::array colours{"#0072B2", "#D55E00", "#009E73", "#E69F00",
                             "#CC79A7", "#56B4E9", "#000000", "#999999"};

Interval padded(Interval range) {
  const double margin = 0.03 * (range.high - range.low);
  return {range.low - margin, range.high + margin};
}

/// A series as runs of joined points, and as points that stand alone.
struct Strokes {
  std::string joined;
  std::string alone;
  std::string bands;
  std::string bars;
};

Strokes strokes_of(const Series& series, const Chart& chart) {
  const std::vector<Series::Point>& points = series.points;
  const auto joinable = [&](std::size_t i) {
    return i < points.size() && series.style == Series::Style::line && !std::isnan(points[i].y) &&
           !chart.x.stands_apart(points[i].x);
  };
  Strokes strokes;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Series::Point& point = points[i];
    if (std::isnan(point.y)) continue;
    const double x = chart.x.position(point.x);
    const bool joined = joinable(i) && (joinable(i - 1) || joinable(i + 1));
    const char* end = joined && !joinable(i + 1) ? "\n\n" : "\n";
    (joined ? strokes.joined : strokes.alone) += fmt::format("{} {}{}", x, chart.y.position(point.y), end);
    if (std::isnan(point.band.low)) continue;
    (joined ? strokes.bands : strokes.bars) += fmt::format("{} {} {}{}", x, chart.y.position(point.band.low),
                                                           chart.y.position(point.band.high), end);
  }
  return strokes;
}

}  // namespace

void draw_curves(const Chart& chart, const Canvas& canvas, Script& script) {
  script.set_axis("x", chart.x, padded(chart.x.range()), canvas.text ? 7 : 8);
  script.set_axis("y", chart.y, padded(chart.y.range()), canvas.text ? 6 : 8);
  if (chart.key_title.empty()) {
    script.put_key_below();
  } else {
    script("set key outside right top Left reverse samplen 2 title {}", literal(chart.key_title));
  }
  if (!canvas.text) script("set grid lt 1 lc rgb '#E6E6E6'\nset border 3");

  for (std::size_t number = 0; number < chart.series.size(); ++number) {
    const Series& series = chart.series[number];
    const Strokes strokes = strokes_of(series, chart);
    const bool optima = series.style == Series::Style::optima;
    const std::string colour =
        canvas.text ? fmt::format("lt {}", number + 1)
                    : fmt::format("lc rgb '{}'", optima ? "black" : colours[number % colours.size()]);
    if (canvas.text) {
      for (const char* edge : {"2", "3"})
        script.add(strokes.bands + strokes.bars, fmt::format("using 1:{} with dots {}", edge, colour));
    } else {
      script.add(strokes.bands, "using 1:2:3 with filledcurves fs transparent solid 0.2 noborder " + colour);
      script.add(strokes.bars, "using 1:2:(0):($3-$2) with vectors nohead lw 2 " + colour);
    }
    script.add(strokes.joined, "with lines lw 2.5 " + colour, series.title);
    constexpr std::array marks{"pt 7 ps 0.7", "pt 13 ps 1.3", "pt 'o'", "pt 'O'"};
    const char* mark = marks[(canvas.text ? 2 : 0) + (optima ? 1 : 0)];
    script.add(strokes.alone, fmt::format("with points {} {}", mark, colour),
               strokes.joined.empty() ? series.title : "");
  }
  script.plot();
}

}  // namespace isoflop::plot
