#include "plot/labels.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace isoflop::plot {

Labels::Box Labels::box_at(Spot spot, const std::string& text) const {
  // About how many letters and lines fit in a chart.
  const Spot room = canvas_.text ? Spot{canvas_.columns - 12.0, canvas_.rows - 10.0} : Spot{88, 22};
  const std::vector<std::string_view> lines = split(text, '\n');
  const auto letters = static_cast<double>(std::ranges::max(lines, {}, &std::string_view::size).size());
  return {{(spot.x - xs_.low) / (xs_.high - xs_.low), (spot.y - ys_.low) / (ys_.high - ys_.low)},
          {(letters + 2) / room.x / 2, (static_cast<double>(lines.size()) + 0.3) / room.y / 2},
          text};
}

bool Labels::is_free(const Box& box) const {
  return std::abs(box.centre.x - 0.5) + box.radius.x <= 0.5 &&
         std::abs(box.centre.y - 0.5) + box.radius.y <= 0.5 &&
         std::ranges::none_of(boxes_, [&](const Box& other) {
           return std::abs(box.centre.x - other.centre.x) < box.radius.x + other.radius.x &&
                  std::abs(box.centre.y - other.centre.y) < box.radius.y + other.radius.y;
         });
}

void Labels::add_marks(const Chart& chart) {
  const auto spot_of = [&](const Mark& mark) {
    return Spot{chart.x.position(mark.x), chart.y.position(mark.y)};
  };
  for (const Mark& mark : chart.marks) {
    dots_ += formatted("{} {}\n", spot_of(mark).x, spot_of(mark).y);
    boxes_.push_back(box_at(spot_of(mark), ""));
  }
  constexpr std::array<Spot, 8> sides{{{-1, 1}, {1, -1}, {1, 1}, {-1, -1}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}}};
  for (const Mark& mark : chart.marks) {
    const Box dot = box_at(spot_of(mark), "");
    Box box = box_at(spot_of(mark), mark.text);
    box.is_mark = true;
    // Ring by ring, as the nearest places may be taken.
    for (std::size_t attempt = 0; attempt < 6 * sides.size() && !is_free(box); ++attempt) {
      const Spot side = sides[attempt % sides.size()];
      const std::size_t ring = attempt / sides.size();
      box.centre = {
          dot.centre.x + (side.x * 1.01 * (box.radius.x + dot.radius.x)),
          dot.centre.y + (side.y * 1.01 * (static_cast<double>(ring + 1) * box.radius.y + dot.radius.y))};
    }
    boxes_.push_back(box);
    const auto in_chart = [&](Spot share) {
      return formatted("{} {}\n", std::lerp(xs_.low, xs_.high, share.x),
                       std::lerp(ys_.low, ys_.high, share.y));
    };
    leaders_ += in_chart(dot.centre) + in_chart(box.centre) + "\n";
  }
}

void Labels::add_at_one_of(const Path& spots, const std::string& text) {
  std::optional<Box> best;
  const auto off_centre = [](const Box& box) { return std::hypot(box.centre.x - 0.5, box.centre.y - 0.5); };
  for (const Spot spot : spots) {
    Box box = box_at(spot, text);
    if (is_free(box) && (!best || off_centre(box) < off_centre(*best))) best = std::move(box);
  }
  if (best) boxes_.push_back(*best);
}

void Labels::draw(Script& script) const {
  script("set style textbox opaque noborder margins 1.2,1");
  for (const Box& box : boxes_) {
    if (box.text.empty()) continue;
    // A label hangs from its first line.
    const auto more_lines = static_cast<double>(std::ranges::count(box.text, '\n'));
    script(
        "set label {} at graph {:f},{:f} center offset 0,{} front {}", literal(box.text), box.centre.x,
        box.centre.y, 0.4 * more_lines,
        canvas_.text ? "" : formatted("boxed font '{}'", canvas_.font(box.is_mark ? 0.9 : 0.8, box.is_mark)));
  }
  if (!canvas_.text) {
    script.add(leaders_, "with lines lw 2 lc rgb '#D55E00'");
    script.add(dots_, "with points pt 7 ps 1.9 lc rgb 'white'");
  }
  script.add(dots_, canvas_.text ? "with points pt 'X'" : "with points pt 7 ps 1.3 lc rgb '#D55E00'");
}

}  // namespace isoflop::plot
