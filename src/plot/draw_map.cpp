#include <algorithm>
#include <array>
#include <cmath>

#include "plot/script.hpp"

namespace isoflop::plot {
namespace {

/// One direction of a map, resampled to evenly spaced pixels.
class Pixels {
 public:
  static constexpr std::size_t gap = ~std::size_t{0};

  Pixels(const Scale& scale, const std::vector<double>& labels, int count) : range_(scale.range()) {
    // Where labels are few, the outer ones get cells as wide as the rest.
    const double half_cell =
        std::min((scale.body().high - scale.body().low) / (2.0 * static_cast<double>(labels.size())),
                 2 * scale.strip_radius());
    const Interval body{scale.body().low - half_cell, scale.body().high + half_cell};
    range_ = {std::min(range_.low, body.low), std::max(range_.high, body.high)};
    step_ = (range_.high - range_.low) / count;
    for (int pixel = 0; pixel < count; ++pixel) {
      const double centre = at(pixel);
      const auto distance = [&](double label) {
        const double away = std::abs(scale.position(label) - centre);
        const bool covers = scale.stands_apart(label) ? away <= scale.strip_radius()
                                                      : centre >= body.low && centre <= body.high;
        return covers ? away : infinity;
      };
      const auto nearest = std::ranges::min_element(labels, {}, distance);
      cells_.push_back(distance(*nearest) < infinity ? static_cast<std::size_t>(nearest - labels.begin())
                                                     : gap);
    }
  }

  [[nodiscard]] Interval range() const { return range_; }
  [[nodiscard]] double step() const { return step_; }
  [[nodiscard]] int count() const { return static_cast<int>(cells_.size()); }
  [[nodiscard]] double at(double pixel) const { return range_.low + ((pixel + 0.5) * step_); }
  [[nodiscard]] std::size_t cell(int pixel) const {
    return pixel >= 0 && pixel < count() ? cells_[pixel] : gap;
  }

 private:
  Interval range_;
  double step_;
  std::vector<std::size_t> cells_;
};

class MapPainter {
 public:
  MapPainter(const Chart& chart, const Map& map, int width, int height)
      : chart_(chart), map_(map), xs_(chart.x, map.xs, width), ys_(chart.y, map.ys, height) {}

  void set_axes(Script& script, bool text) const {
    script.set_axis("x", chart_.x, xs_.range(), text ? 6 : 8);
    script.set_axis("y", chart_.y, ys_.range(), text ? 6 : 8);
    script.set_axis("cb", map_.colour, map_.colour.range(), 8);
    // Viridis.
    script(
        "set palette defined (0 '#440154', 1 '#46327E', 2 '#365C8D', 3 '#277F8E', 4 '#1FA187', 5 '#4AC16D', "
        "6 '#A0DA39', 7 '#FDE725')");
  }

  void paint_picture(Script& script) const {
    std::string image;
    for (int y = 0; y < ys_.count(); ++y) {
      for (int x = 0; x < xs_.count(); ++x)
        fmt::format_to(std::back_inserter(image), "{:.7g} ", shade(cell(x, y)));
      image += '\n';
    }
    script("set cblabel offset 1.5\nset rmargin at screen 0.8");
    script.put_key_below();
    script.add(runs([&](std::size_t at) { return std::isnan(map_.values[at]); }),
               "using 1:2:1:3:2:4 with boxxyerror fs solid lc rgb '#D0D0D0'", "nothing is feasible");
    script.add(image, fmt::format("matrix using ({:e}+$1*{:e}):({:e}+$2*{:e}):3 with image", xs_.at(0),
                                  xs_.step(), ys_.at(0), ys_.step()));
    const std::string hatching = hatch();
    script.add(hatching, "with lines lw 2.5 lc rgb '#90FFFFFF'");
    script.add(hatching, "with lines lw 0.8 lc rgb '#40000000'", "the token cap binds");
    std::string labels;
    if (map_.has_contours) script.add(contours(labels), "with lines lw 1.2 lc rgb 'white'");
    script("set style textbox opaque noborder margins 1,0.5");
    script.add(labels, "using 1:2:3 with labels boxed font ',10'");
  }

  /// A character for each tenth of the colour scale: a digit, or a letter where the cap binds.
  void paint_text(Script& script) const {
    const Interval range = map_.colour.range();
    std::string letters;
    for (int y = 0; y < ys_.count(); ++y) {
      for (int x = 0; x < xs_.count(); ++x) {
        const std::size_t at = cell(x, y);
        if (at == Pixels::gap) continue;
        const bool feasible = !std::isnan(shade(at));
        const int tenth =
            feasible
                ? std::clamp(static_cast<int>(10 * (shade(at) - range.low) / (range.high - range.low)), 0, 9)
                : 0;
        const char letter = feasible ? static_cast<char>((map_.capped[at] ? 'a' : '0') + tenth) : '.';
        letters +=
            fmt::format("{} {} \"{}\" {}\n", xs_.at(x), ys_.at(y), letter, feasible ? shade(at) : range.low);
      }
    }
    std::string legend;
    for (int tenth = 0; tenth < 10; ++tenth) {
      const double middle = std::clamp(std::lerp(range.low, range.high, (tenth + 0.5) / 10),
                                       map_.colour.body().low, map_.colour.body().high);
      legend += fmt::format("{}={}  ", tenth, map_.colour.text(map_.colour.value_at(middle), 3));
    }
    script("unset colorbox\nset label {} at character 1, 2\nset label {} at character 1, 1", literal(legend),
           literal("a to j: as 0 to 9, where the token cap binds.  Dots: nothing is feasible."));
    script.add(letters, "using 1:2:3:4 with labels tc palette");
  }

 private:
  [[nodiscard]] std::size_t cell(int x, int y) const {
    return xs_.cell(x) == Pixels::gap || ys_.cell(y) == Pixels::gap
               ? Pixels::gap
               : (ys_.cell(y) * map_.xs.size()) + xs_.cell(x);
  }
  [[nodiscard]] double shade(std::size_t at) const {
    return at == Pixels::gap ? not_a_number : map_.colour.position(map_.values[at]);
  }

  /// Rectangles that cover the pixels whose cell `holds`.
  template <class Holds>
  [[nodiscard]] std::string runs(Holds holds) const {
    std::string boxes;
    for (int y = 0; y < ys_.count(); ++y) {
      const auto inside = [&](int x) { return cell(x, y) != Pixels::gap && holds(cell(x, y)); };
      for (int x = 0, start = 0; x < xs_.count(); ++x) {
        if (inside(x) && !inside(x - 1)) start = x;
        if (inside(x) && !inside(x + 1))
          boxes += fmt::format("{} {} {} {}\n", xs_.at(start - 0.5), ys_.at(y - 0.5), xs_.at(x + 0.5),
                               ys_.at(y + 0.5));
      }
    }
    return boxes;
  }

  [[nodiscard]] std::string hatch() const {
    constexpr int spacing = 9;
    std::string lines;
    for (int offset = -ys_.count(); offset < xs_.count(); offset += spacing) {
      const auto inside = [&](int y) {
        return cell(offset + y, y) != Pixels::gap && map_.capped[cell(offset + y, y)];
      };
      for (int y = 0; y < ys_.count(); ++y) {
        if (inside(y) && !inside(y - 1))
          lines += fmt::format("{} {}\n", xs_.at(offset + y - 0.5), ys_.at(y - 0.5));
        if (inside(y) && !inside(y + 1))
          lines += fmt::format("{} {}\n\n", xs_.at(offset + y + 0.5), ys_.at(y + 0.5));
      }
    }
    return lines;
  }

  using Spot = std::array<double, 2>;

  /// Marching squares: where a level crosses the edges of the square whose low corner is (x, y).
  void add_crossings(std::size_t x, std::size_t y, double level, std::vector<Spot>& spots) const {
    std::array<Spot, 4> corners{};
    std::array<double, 4> heights{};
    for (std::size_t corner = 0; corner < 4; ++corner) {
      const std::size_t i = x + (corner == 1 || corner == 2 ? 1 : 0);
      const std::size_t j = y + (corner / 2);
      corners[corner] = {chart_.x.position(map_.xs[i]), chart_.y.position(map_.ys[j])};
      heights[corner] = shade((j * map_.xs.size()) + i);
      if (std::isnan(heights[corner]) || chart_.x.stands_apart(map_.xs[i]) ||
          chart_.y.stands_apart(map_.ys[j]))
        return;
    }
    for (std::size_t from = 0; from < 4; ++from) {
      const std::size_t to = (from + 1) % 4;
      if ((heights[from] < level) == (heights[to] < level)) continue;
      const double share = (level - heights[from]) / (heights[to] - heights[from]);
      spots.push_back({std::lerp(corners[from][0], corners[to][0], share),
                       std::lerp(corners[from][1], corners[to][1], share)});
    }
  }

  /// At the ticks of the colour scale, each labelled where it comes nearest to the middle of the map.
  [[nodiscard]] std::string contours(std::string& labels) const {
    std::string lines;
    for (const Scale::Tick& tick : map_.colour.ticks(14)) {
      std::vector<Spot> spots;
      for (std::size_t y = 0; y + 1 < map_.ys.size(); ++y) {
        for (std::size_t x = 0; x + 1 < map_.xs.size(); ++x) add_crossings(x, y, tick.position, spots);
      }
      for (std::size_t i = 0; i < spots.size(); ++i)
        lines += fmt::format("{} {}\n{}", spots[i][0], spots[i][1], i % 2 == 1 ? "\n" : "");
      const auto off_centre = [&](const Spot& spot) {
        return std::hypot((spot[0] - xs_.at(xs_.count() / 2.0)) / xs_.step() / xs_.count(),
                          (spot[1] - ys_.at(ys_.count() / 2.0)) / ys_.step() / ys_.count());
      };
      const auto central = std::ranges::min_element(spots, {}, off_centre);
      if (central != spots.end() && off_centre(*central) < 0.47)
        labels += fmt::format("{} {} \"{}\"\n", (*central)[0], (*central)[1], tick.text);
    }
    return lines;
  }

  const Chart& chart_;
  const Map& map_;
  Pixels xs_;
  Pixels ys_;
};

}  // namespace

void draw_map(const Chart& chart, const Map& map, const Canvas& canvas, Script& script) {
  // In text, two samples to a character leave none of them blank.
  const MapPainter painter(chart, map, canvas.text ? 2 * canvas.columns : 450,
                           canvas.text ? 2 * canvas.rows : 300);
  painter.set_axes(script, canvas.text);
  if (canvas.text) {
    // A border would cover the outer cells, and text cannot be set upright.
    script("set bmargin 7\nunset border\nunset ylabel\nset xlabel {}",
           literal(fmt::format("across: {}    up: {}", chart.x.title(), chart.y.title())));
    painter.paint_text(script);
  } else {
    painter.paint_picture(script);
  }
  script.plot();
}

}  // namespace isoflop::plot
