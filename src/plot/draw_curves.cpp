#include <array>
#include <cmath>

#include "plot/labels.hpp"

namespace isoflop::plot {
namespace {

/// Okabe and Ito's palette, which colour-blind readers can tell apart, with grey for its faint yellow.
constexpr std::array colours{"#0072B2", "#D55E00", "#009E73", "#E69F00",
                             "#CC79A7", "#56B4E9", "#000000", "#999999"};

constexpr const char* halo_colour = "#FFB8B8";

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
    return i < points.size() && series.style <= Series::Style::halo && !std::isnan(points[i].y) &&
           !chart.x.stands_apart(points[i].x);
  };
  Strokes strokes;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Series::Point& point = points[i];
    if (std::isnan(point.y)) continue;
    const double x = chart.x.position(point.x);
    const bool joined = joinable(i) && (joinable(i - 1) || joinable(i + 1));
    const char* end = joined && !joinable(i + 1) ? "\n\n" : "\n";
    const std::string shade =
        std::isnan(point.shade) ? "" : formatted(" {}", chart.colour->position(point.shade));
    (joined ? strokes.joined : strokes.alone) +=
        formatted("{} {}{}{}", x, chart.y.position(point.y), shade, end);
    if (std::isnan(point.band.low)) continue;
    (joined ? strokes.bands : strokes.bars) +=
        formatted("{} {} {}{}", x, chart.y.position(point.band.low), chart.y.position(point.band.high), end);
  }
  return strokes;
}

void draw_in_text(const Series& series, const Strokes& strokes, std::size_t number, Script& script) {
  if (series.style == Series::Style::halo) return;
  const std::string colour = formatted("lt {}", number + 1);
  for (const char* edge : {"2", "3"})
    script.add(strokes.bands + strokes.bars, formatted("using 1:{} with dots {}", edge, colour));
  script.add(strokes.joined, "with lines " + colour, series.title);
  script.add(strokes.alone,
             formatted("with points pt '{}' {}", series.style >= Series::Style::optima ? 'O' : 'o', colour),
             strokes.joined.empty() ? series.title : "");
}

void draw_in_colour(const Series& series, const Strokes& strokes, std::size_t number, Script& script) {
  struct Look {
    const char* line;
    const char* point;
    const char* colour;  ///< Null for the next of the palette.
  };
  constexpr std::array<Look, 6> looks{{{"lw 2.5", "pt 7 ps 0.7", nullptr},
                                       {"lw 2", "pt 7 ps 0.7", "black"},
                                       {"lw 14", "pt 7 ps 1.8", halo_colour},
                                       {"", "pt 7 ps 0.9", nullptr},
                                       {"", "pt 13 ps 1.4", "black"},
                                       {"", "pt 12 ps 1.4 lw 2", "black"}}};
  const Look& look = looks[static_cast<std::size_t>(series.style)];
  const bool shaded = !series.points.empty() && !std::isnan(series.points.front().shade);
  const std::string colour =
      shaded
          ? "lc palette z"
          : formatted("lc rgb '{}'", look.colour != nullptr ? look.colour : colours[number % colours.size()]);
  const char* columns = shaded ? "using 1:2:3 " : "";
  script.add(strokes.bands, "using 1:2:3 with filledcurves fs transparent solid 0.2 noborder " + colour);
  script.add(strokes.bars, "using 1:2:(0):($3-$2) with vectors nohead lw 2 " + colour);
  const std::string title = series.style == Series::Style::halo ? "" : series.title;
  script.add(strokes.joined, formatted("{}with lines {} {}", columns, look.line, colour), title);
  script.add(strokes.alone, formatted("{}with points {} {}", columns, look.point, colour),
             strokes.joined.empty() ? title : "");
}

/// They come last in the key, after the curves.
void draw_doubts(const Chart& chart, Script& script) {
  constexpr const char* fill = "fs solid noborder fc rgb '#EEEEEE'";
  for (const Interval stretch : chart.extrapolated)
    script("set object rectangle from {:e}, graph 0 to {:e}, graph 1 behind {}",
           chart.x.position(stretch.low), chart.x.position(stretch.high), fill);
  if (!chart.extrapolated.empty()) script.add_key(formatted("with boxes {}", fill), "extrapolated");
  for (const Series& series : chart.series) {
    const auto is_drawn = [](const Series::Point& point) { return !std::isnan(point.y); };
    if (series.style == Series::Style::halo && std::ranges::any_of(series.points, is_drawn))
      script.add_key(formatted("with lines lw 14 lc rgb '{}'", halo_colour), series.title);
  }
}

}  // namespace

void draw_curves(const Chart& chart, const Canvas& canvas, Script& script) {
  const Interval xs = padded(chart.x.range());
  const Interval ys = padded(chart.y.range());
  script.set_axis("x", chart.x, xs, canvas.text || chart.colour ? 6 : 9);
  script.set_axis("y", chart.y, ys, canvas.text ? 6 : 8);
  if (chart.key_title.empty()) {
    script.put_key_below();
  } else {
    script("set key outside right top Left reverse samplen 2 spacing 1.2 title {}", literal(chart.key_title));
  }
  if (!canvas.text) {
    script("set grid lt 1 lc rgb '#DDDDDD'\nset border {}", chart.top ? 7 : 3);
    script.set_top_axis(chart, xs);
    if (chart.colour) script.set_colours(*chart.colour);
  }

  std::size_t coloured = 0;
  for (const Series& series : chart.series) {
    (canvas.text ? draw_in_text : draw_in_colour)(series, strokes_of(series, chart), coloured, script);
    if (series.style != Series::Style::halo) ++coloured;
  }
  if (!canvas.text) draw_doubts(chart, script);
  Labels labels(xs, ys, canvas);
  labels.add_marks(chart);
  labels.draw(script);
  script.plot();
}

}  // namespace isoflop::plot
