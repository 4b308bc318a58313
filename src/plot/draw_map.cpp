#include <algorithm>
#include <cmath>

#include "plot/labels.hpp"
#include "plot/pixels.hpp"

namespace isoflop::plot {
namespace {

class MapPainter {
 public:
  MapPainter(const Chart& chart, const Canvas& canvas, int width, int height)
      : chart_(chart),
        map_(*chart.map),
        colour_(*chart.colour),
        xs_(chart.x, map_.xs, width, map_.categories.empty()),
        ys_(chart.y, map_.ys, height, map_.categories.empty()),
        shades_(shades()),
        labels_(xs_.range(), ys_.range(), canvas) {
    labels_.add_marks(chart);
  }

  void set_axes(Script& script, bool text) const {
    script.set_axis("x", chart_.x, xs_.range(), text ? 6 : 9);
    script.set_axis("y", chart_.y, ys_.range(), text ? 6 : 8);
    if (!text) script.set_top_axis(chart_, xs_.range());
    script.set_colours(colour_, map_.categories);
  }

  void paint_picture(Script& script) {
    std::string image;
    for (std::size_t at = 0; at < shades_.heights.size(); ++at) {
      image += formatted("{:.7g}", shades_.heights[at]);
      image += (at + 1) % xs_.count() == 0 ? '\n' : ' ';
    }
    script.put_key_below();
    script.add(strokes(0, 1, [&](int x, int y) { return is_drawn(x, y) && std::isnan(shades_.at(x, y)); }),
               "with lines lw 5 lc rgb '#D0D0D0'", "nothing is feasible");
    script.add(image, formatted("matrix using ({:e}+$1*{:e}):({:e}+$2*{:e}):3 with image", xs_.at(0),
                                xs_.step(), ys_.at(0), ys_.step()));
    const Raster capped = resampled(map_.capped, xs_, ys_);
    const Raster extrapolated = resampled(map_.extrapolated, xs_, ys_);
    const Raster unreliable = resampled(map_.unreliable, xs_, ys_);
    script.add(stipple(extrapolated), "with points pt 7 ps 0.16 lc rgb '#50FFFFFF'");
    script.add(hatch(capped, 1), "with lines lw 0.9 lc rgb '#90000000'");
    script.add(hatch(unreliable, -1), "with lines lw 1.6 lc rgb '#50FF6B6B'");

    const std::vector<Path> wall = traced(capped, 0);
    const std::vector<Path> edge = traced(extrapolated, 0);
    if (!wall.empty()) labels_.add_at_one_of(std::ranges::max(wall, {}, &Path::size), "data wall");
    if (map_.categories.empty()) script.add(contours(), "with lines lw 1.1 lc rgb '#30FFFFFF'");
    script.add(lines_of(edge), "with lines lw 2 dt (5,4) lc rgb 'white'");
    script.add(lines_of(wall), "with lines lw 5 lc rgb 'white'");
    script.add(lines_of(wall), "with lines lw 2.5 lc rgb 'black'");
    if (has_any(capped)) script.add_key("with boxes fs pattern 5 lc rgb 'black'", "the token cap binds");
    if (has_any(extrapolated))
      script.add_key("with lines lw 4 dt (1,3) lc rgb 'black'", "extrapolated (dots)");
    if (has_any(unreliable)) script.add_key("with boxes fs pattern 4 lc rgb '#E04040'", "unreliable");
    labels_.draw(script);
  }

  /// A character for each tenth of the colour scale: a digit, or a letter where the cap binds.
  void paint_text(Script& script) const {
    const Interval range = colour_.range();
    const Raster capped = resampled(map_.capped, xs_, ys_);
    const auto tenth_of = [&](double shade) {
      const double tenth =
          map_.categories.empty() ? 10 * (shade - range.low) / (range.high - range.low) : shade;
      return std::clamp(static_cast<int>(tenth), 0, 9);
    };
    std::string letters;
    for (int y = 0; y < ys_.count(); ++y) {
      for (int x = 0; x < xs_.count(); ++x) {
        if (!is_drawn(x, y)) continue;
        const double shade = shades_.at(x, y);
        const bool feasible = !std::isnan(shade);
        const char letter =
            feasible ? static_cast<char>((capped.at(x, y) > 0 ? 'a' : '0') + tenth_of(shade)) : '.';
        letters += formatted("{} {} \"{}\" {}\n", xs_.at(x), ys_.at(y), letter, feasible ? shade : range.low);
      }
    }
    std::string legend;
    for (std::size_t number = 0; number < map_.categories.size(); ++number)
      legend += formatted("{}={}  ", number, map_.categories[number]);
    for (int tenth = 0; tenth < 10 && map_.categories.empty(); ++tenth) {
      const double middle = std::clamp(std::lerp(range.low, range.high, (tenth + 0.5) / 10),
                                       colour_.body().low, colour_.body().high);
      legend += formatted("{}={}  ", tenth, colour_.text(colour_.value_at(middle), 3));
    }
    script("unset colorbox\nset label {} at character 1, 2\nset label {} at character 1, 1", literal(legend),
           literal("a to j: as 0 to 9, where the token cap binds.  Dots: nothing is feasible."));
    script.add(letters, "using 1:2:3:4 with labels tc palette");
    labels_.draw(script);
  }

 private:
  [[nodiscard]] Raster shades() const {
    Map::Plane positions = map_.values;
    for (double& value : positions) value = colour_.position(value);
    return resampled(positions, xs_, ys_);
  }

  [[nodiscard]] bool is_drawn(int x, int y) const {
    return x >= 0 && x < xs_.count() && y >= 0 && y < ys_.count() && xs_.place(x) && ys_.place(y);
  }
  static bool has_any(const Raster& region) {
    return std::ranges::any_of(region.heights, [](double height) { return height > 0; });
  }

  /// Parallel lines of a slope, some pixels apart, cut to where `holds`.
  template <class Holds>
  [[nodiscard]] std::string strokes(int slope, int spacing, Holds holds) const {
    std::string lines;
    for (int offset = -xs_.count() * std::abs(slope); offset < ys_.count() + xs_.count(); offset += spacing) {
      const auto inside = [&](int x) { return holds(x, offset + (slope * x)); };
      const auto end_at = [&](double x) {
        return formatted("{} {}\n", xs_.at(x), ys_.at(offset + (slope * x)));
      };
      for (int x = 0; x < xs_.count(); ++x) {
        if (inside(x) && !inside(x - 1)) lines += end_at(x - 0.5);
        if (inside(x) && !inside(x + 1)) lines += end_at(x + 0.5) + "\n";
      }
    }
    return lines;
  }

  [[nodiscard]] std::string hatch(const Raster& region, int slope) const {
    return strokes(slope, 10, [&](int x, int y) { return region.at(x, y) > 0; });
  }

  [[nodiscard]] std::string stipple(const Raster& region) const {
    constexpr int spacing = 6;
    std::string dots;
    for (int y = spacing / 2; y < ys_.count(); y += spacing) {
      for (int x = 1 + (y / spacing % 2 * spacing / 2); x < xs_.count(); x += spacing) {
        if (region.at(x, y) > 0) dots += formatted("{} {}\n", xs_.at(x), ys_.at(y));
      }
    }
    return dots;
  }

  [[nodiscard]] std::vector<Path> traced(const Raster& raster, double level) const {
    std::vector<Path> paths = isolines(raster, level);
    for (Path& path : paths) {
      for (Spot& spot : path) spot = {xs_.at(spot.x), ys_.at(spot.y)};
    }
    return paths;
  }

  static std::string lines_of(const std::vector<Path>& paths) {
    std::string lines;
    for (const Path& path : paths) {
      for (const Spot spot : path) lines += formatted("{:.9g} {:.9g}\n", spot.x, spot.y);
      lines += '\n';
    }
    return lines;
  }

  /// At the ticks of the colour scale. They stop at the edges of cells, where they would all run together.
  [[nodiscard]] std::string contours() {
    Raster smooth = shades_;
    for (int y = 0; y < ys_.count(); ++y) {
      for (int x = 0; x < xs_.count(); ++x) {
        if (xs_.starts_a_cell(x) || ys_.starts_a_cell(y))
          smooth.heights[(y * xs_.count()) + x] = not_a_number;
      }
    }
    std::string lines;
    double last = -1;
    for (const Scale::Tick& tick : colour_.ticks(14)) {
      // Contours that run together could not be told apart.
      const double below = static_cast<double>(std::ranges::count_if(
                               smooth.heights, [&](double shade) { return shade < tick.position; })) /
                           static_cast<double>(smooth.heights.size());
      if (below - last < 0.015 || tick.position < colour_.body().low) continue;
      last = below;
      const std::vector<Path> paths = traced(smooth, tick.position);
      lines += lines_of(paths);
      Path spots;
      for (const Path& path : paths) spots.insert(spots.end(), path.begin(), path.end());
      labels_.add_at_one_of(spots, tick.text);
    }
    return lines;
  }

  const Chart& chart_;
  const Map& map_;
  const Scale& colour_;
  Pixels xs_;
  Pixels ys_;
  Raster shades_;
  Labels labels_;
};

}  // namespace

void draw_map(const Chart& chart, const Canvas& canvas, Script& script) {
  // In text, two samples to a character leave none of them blank.
  MapPainter painter(chart, canvas, canvas.text ? 2 * canvas.columns : 480,
                     canvas.text ? 2 * canvas.rows : 250);
  painter.set_axes(script, canvas.text);
  if (canvas.text) {
    // A border would cover the outer cells, and text cannot be set upright.
    script("set bmargin 7\nunset border\nunset ylabel\nset xlabel {}",
           literal(formatted("across: {}    up: {}", chart.x.title(), chart.y.title())));
    painter.paint_text(script);
  } else {
    script("set rmargin at screen {}", chart.map->categories.empty() ? 0.84 : 0.78);
    painter.paint_picture(script);
  }
  script.plot();
}

}  // namespace isoflop::plot
