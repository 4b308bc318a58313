#include "plot/cube_figure.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "cube/regions.hpp"
#include "model/fields.hpp"
#include "plot/edges.hpp"
#include "plot/frame.hpp"

namespace isoflop::plot {
namespace {

/// Each combination of bits that occurs becomes a category.
void name_statuses(Map& map) {
  for (double& bits : map.values) {
    if (!(bits >= 0 && bits < 128) || bits == status::infeasible) bits = not_a_number;
  }
  std::set<double> seen;
  std::ranges::copy_if(map.values, std::inserter(seen, seen.end()), [](double bits) { return bits >= 0; });
  for (const double bits : seen) map.categories.push_back(status_words(static_cast<int>(bits)));
  for (double& bits : map.values) {
    if (!std::isnan(bits)) bits = static_cast<double>(std::distance(seen.begin(), seen.find(bits)));
  }
}

class CubePlotter {
 public:
  CubePlotter(const Cube& cube, const Frame& frame)
      : cube_(cube),
        schema_(cube.schema()),
        frame_(frame),
        view_(frame.view()),
        variable_(*view_.variable),
        caption_(in_dollars(caption_of(variable_), cube.study().economics).value_or(caption_of(variable_))),
        regions_(regions_of(cube, frame.selection())),
        meaning_(meaning_of(variable_.name)) {}

  Chart draw() {
    chart_.title = caption_.words;
    chart_.subtitle = frame_.held_labels();
    chart_.x = scale_of(view_.x);
    for (const Selection& point : frame_.marks()) add_mark(point);
    if (view_.is_map) {
      draw_map();
    } else {
      draw_curves();
      schema_.labels_of(view_.x)->name == "params" ? mark_optima() : shade_doubts();
    }
    add_top_axis();
    return chart_;
  }

 private:
  [[nodiscard]] bool shows_status() const { return meaning_ && meaning_->field == Field::status; }

  [[nodiscard]] Scale scale_of(int dimension) const {
    return Scale::of_labels(caption_of(shown_along(schema_, dimension)), frame_.labels_along(dimension));
  }

  /// In the caption's units.
  [[nodiscard]] Map::Plane shown(const DataVariable& variable, bool highest = false) const {
    Map::Plane plane = frame_.plane_of(cube_.read(variable, frame_.selection()), highest);
    for (double& value : plane) value *= caption_.factor;
    return plane;
  }

  void add_mark(const Selection& point) {
    const double value = cube_.read(variable_, point).values.front() * caption_.factor;
    const auto label = [&](int dimension) {
      return (*shown_along(schema_, dimension).numbers)[point[dimension].front()];
    };
    const auto phrase = [&](int dimension) {
      return label_phrase(shown_along(schema_, dimension), point[dimension].front());
    };
    const std::string place = phrase(view_.x) + (view_.other != View::none ? ", " + phrase(view_.other) : "");
    if (std::isnan(value) && !view_.is_map)
      reject("<mark>: nothing is feasible at {}; mark another point", place);
    std::string text = "nothing is feasible";
    if (!std::isnan(value))
      text = shows_status() ? status_words(static_cast<int>(value)) : shown_with_units(value, caption_.units);
    chart_.marks.push_back({label(view_.x), view_.is_map ? label(view_.other) : value, text + "\n" + place});
  }

  /// A budget in FLOP is given again in dollars or days.
  void add_top_axis() {
    const Caption along = caption_of(shown_along(schema_, view_.x));
    const Economics& economics = cube_.study().economics;
    const auto other =
        in_dollars(along, economics) ? in_dollars(along, economics) : in_days(along, economics);
    if (!other) return;
    std::vector<double> labels = frame_.labels_along(view_.x);
    for (double& label : labels) label *= other->factor;
    chart_.top = {Scale::of_labels({"The same budget", other->units}, labels), other->factor};
  }

  void draw_map() {
    Map map{frame_.labels_along(view_.x), frame_.labels_along(view_.other), shown(variable_), {}, {}, {}};
    // The regions are those of the optimum, which says nothing of other sizes. A status shows them itself.
    const Map::Plane nowhere(map.values.size(), not_a_number);
    const bool has_regions = !(meaning_ && meaning_->is_landscape()) && !shows_status();
    map.capped = has_regions ? wall_heights(frame_.plane_of(regions_.of_cap),
                                            frame_.plane_of(regions_.status), map.xs.size())
                             : nowhere;
    map.extrapolated = has_regions ? heights_of(frame_.plane_of(regions_.extrapolation)) : nowhere;
    map.unreliable = has_regions ? heights_of(frame_.plane_of(regions_.unreliability)) : nowhere;
    if (shows_status()) name_statuses(map);
    chart_.colour = Scale::of_values(caption_, map.values);
    chart_.y = scale_of(view_.other);
    chart_.map = std::move(map);
  }

  void draw_curves() {
    const std::vector<double> xs = frame_.labels_along(view_.x);
    const Map::Plane values = shown(variable_);
    std::array<Map::Plane, 2> band;
    if (const auto shares = frame_.quantiles()) {
      band = {shown(*view_.quantiles), shown(*view_.quantiles, true)};
      chart_.title += formatted(", with its {}% to {}% range", format_number(100 * shares->low),
                                format_number(100 * shares->high));
    }

    const Coordinate* key = view_.other != View::none ? &shown_along(schema_, view_.other) : nullptr;
    if (key != nullptr)
      chart_.key_title =
          Caption{capitalised(in_words(key->name)), key->units == "FLOP" ? "FLOP" : ""}.title();
    for (std::size_t curve = 0; curve < frame_.rows(); ++curve) {
      Series& series = chart_.series.emplace_back();
      if (key != nullptr) series.title = shown_label(*key, frame_.selection()[view_.other][curve]);
      for (std::size_t i = 0, at = curve * xs.size(); i < xs.size(); ++i, ++at) {
        series.points.push_back({xs[i], values[at]});
        if (!band[0].empty()) series.points.back().band = {band[0][at], band[1][at]};
      }
    }
    const Scale along = chart_.x;
    chart_.fit_scales({}, caption_);
    chart_.x = along;
  }

  /// A background where every curve is extrapolated, and a halo round the stretches that are unreliable.
  void shade_doubts() {
    const std::vector<double> xs = frame_.labels_along(view_.x);
    const Map::Plane extrapolation = frame_.plane_of(regions_.extrapolation);
    const Map::Plane unreliability = frame_.plane_of(regions_.unreliability);
    Series halo{"unreliable", Series::Style::halo, {}};
    std::vector<double> least(xs.size(), not_a_number);
    for (std::size_t curve = 0, at = 0; curve < frame_.rows(); ++curve) {
      for (std::size_t i = 0; i < xs.size(); ++i, ++at) {
        least[i] = std::fmin(least[i], extrapolation[at]);
        halo.points.push_back(
            {xs[i], unreliability[at] > 1 ? chart_.series[curve].points[i].y : not_a_number});
      }
      halo.points.push_back({xs.back(), not_a_number});
    }
    chart_.series.insert(chart_.series.begin(), halo);
    for (std::size_t i = 0; i < xs.size(); ++i) {
      if (!(least[i] > 1)) continue;
      if (i == 0 || !(least[i - 1] > 1)) chart_.extrapolated.push_back({xs[i], xs[i]});
      chart_.extrapolated.back().high = xs[i];
    }
  }

  /// Far from its optimum a profile soars, so the picture is cut to where the optima can be seen.
  void mark_optima() {
    const bool budget = variable_.name == "loss";
    const DataVariable* size = schema_.variable("best_params");
    const DataVariable* objective = schema_.variable(budget ? "best_loss" : "total_compute");
    if (size == nullptr || objective == nullptr || (!budget && variable_.name != "cost")) return;
    const Map::Plane sizes = frame_.plane_of(cube_.read(*size, frame_.selection()));
    const Map::Plane objectives = shown(*objective);
    const Map::Plane extrapolation = frame_.plane_of(regions_.extrapolation);
    Series optima{"optimum", Series::Style::optima, {}};
    Series doubtful{"extrapolated", Series::Style::doubtful_optima, {}};
    for (std::size_t curve = 0, at = 0; curve < frame_.rows(); ++curve, at += sizes.size() / frame_.rows()) {
      (extrapolation[at] > 1 ? doubtful : optima).points.push_back({sizes[at], objectives[at]});
      std::vector<Series::Point>& points = chart_.series[curve].points;
      const auto soars = [&](const Series::Point& point) {
        return !(point.y <= objectives[at] * (budget ? 1.2 : 10));
      };
      if (std::ranges::count_if(points, soars) + 8 <= std::ssize(points)) std::erase_if(points, soars);
    }
    if (optima.points.empty()) doubtful.title = "optimum, extrapolated";
    chart_.series.insert(chart_.series.end(), {optima, doubtful});
    chart_.fit_scales(caption_of(*schema_.labels_of(view_.x)), caption_);
  }

  const Cube& cube_;
  const Schema& schema_;
  const Frame& frame_;
  const View& view_;
  const DataVariable& variable_;
  Caption caption_;
  Regions regions_;
  std::optional<Meaning> meaning_;
  Chart chart_;
};

}  // namespace

Figure cube_figure(const Cube& cube, const Slice& slice, const Choices& choices) {
  const Frame frame(cube, slice, choose_view(cube.schema(), slice, choices), choices.marks);
  return {{CubePlotter(cube, frame).draw()}};
}

}  // namespace isoflop::plot
