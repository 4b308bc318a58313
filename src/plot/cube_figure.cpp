#include "plot/cube_figure.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "plot/plane.hpp"

namespace isoflop::plot {
namespace {

constexpr std::size_t most_points = 450;
constexpr std::size_t most_curves = 8;

std::string with_units(const std::string& name, const std::string& units) {
  return units == "1" || units.empty() || units == name ? name : fmt::format("{} ({})", name, units);
}

void reject_contradictions(const Request& request) {
  if (!request.y.empty() && (!request.by.empty() || (!request.kind.empty() && request.kind != "map")))
    reject("--y is for a map and --by is for curves; keep one");
  if (!request.by.empty() && request.kind == "map")
    reject("--by is for curves; give a map's second axis with --y");
}

class CubePlotter {
 public:
  CubePlotter(const CubeReader& cube, Slice slice, const Request& request)
      : cube_(cube), layout_(cube.layout()), slice_(std::move(slice)), variable_(choose_variable(request)) {
    choose_axes(request);
    chart_.title = fmt::format("{}: {}", variable_.name, describe(variable_.field).long_name);
    chart_.subtitle = fix_the_rest();
  }

  Chart draw() {
    const Picks x(slice_, x_, most_points);
    const Picks other(slice_, other_, is_map_ ? most_points : most_curves);
    chart_.x = scale_of(x);
    if (is_map_) {
      draw_map(x, other);
    } else {
      draw_curves(x, other);
      if (x_ == Box::size_axis) mark_optima(other);
    }
    return chart_;
  }

 private:
  [[nodiscard]] const Variable& choose_variable(const Request& request) const {
    const bool landscape = layout_.study().landscape;
    if (request.kind == "profiles" && !landscape)
      reject("--kind profiles needs every size's value; sweep again with --landscape");
    if (!request.variable.empty())
      return blame("--variable", [&] { return std::cref(variable_named(layout_, request.variable)); });
    const bool names_sizes = request.x == "params" || request.y == "params" || request.by == "params";
    const bool unasked =
        request.kind.empty() && request.x.empty() && request.y.empty() && slice_[Box::size_axis].count > 1;
    return landscape && (request.kind == "profiles" || names_sizes || unasked) ? layout_.variables().back()
                                                                               : layout_.variables().front();
  }

  [[nodiscard]] bool has(int number) const {
    if (number == Box::size_axis) return variable_.is_landscape();
    return number <= Slice::law || Slice::layer_of(variable_) == number;
  }

  [[nodiscard]] std::optional<int> named(const char* flag, const std::string& name, bool may_be_law) const {
    if (name.empty()) return std::nullopt;
    const int number = blame(flag, [&] { return slice_.number_of(name); });
    if (!has(number) || slice_[number].count < 2)
      reject("{}: {} does not vary along {} here; choose another axis", flag, variable_.name, name);
    if (number == Slice::law && !may_be_law) reject("{}: laws have no order; use --by law", flag);
    return number;
  }

  void choose_axes(const Request& request) {
    std::optional<int> x = named("--x", request.x, false);
    std::optional<int> other =
        request.y.empty() ? named("--by", request.by, true) : named("--y", request.y, false);
    if (x && x == other)
      reject("--x and {} name the same axis; choose two", request.y.empty() ? "--by" : "--y");

    // The axes that vary, the longest first; but sizes and then the goal lead if they have enough labels.
    std::vector<int> varying;
    std::ranges::copy_if(Slice::order, std::back_inserter(varying), [&](int number) {
      return has(number) && slice_[number].count > 1 && number != x && number != other;
    });
    const auto rank = [&](int number) {
      return std::tuple(number == Box::size_axis,
                        number == 0 && (slice_[0].count > most_curves || variable_.is_landscape()),
                        slice_[number].count);
    };
    std::ranges::stable_sort(varying, std::greater(), rank);
    const auto take = [&](auto suits) -> std::optional<int> {
      const auto found = std::ranges::find_if(varying, suits);
      if (found == varying.end()) return std::nullopt;
      const int number = *found;
      varying.erase(found);
      return number;
    };
    const auto is_ordered = [](int number) { return number != Slice::law; };
    if (!x) x = take(is_ordered);
    if (!x)
      reject("{} varies along no axis here, so there is nothing to plot; see its value with 'isoflop show'",
             variable_.name);
    if (request.kind == "profiles" && x != Box::size_axis)
      reject("--kind profiles draws the landscape over params; leave out --x and --variable");

    const bool has_bands =
        variable_.layer == Layer::point && layout_.find(variable_.field, Layer::quantile) != nullptr;
    const bool may_be_map = request.kind.empty() && !other && !has_bands && !variable_.is_landscape();
    is_map_ = request.kind == "map" || !request.y.empty();
    if (!other && (is_map_ || may_be_map))
      other = take(
          [&](int number) { return is_ordered(number) && (is_map_ || slice_[number].count > most_curves); });
    is_map_ = is_map_ || (may_be_map && other);
    if (is_map_ && !other) reject("--kind map needs two axes that vary; use --kind curves");
    if (!other && !variable_.is_landscape()) other = take([](int number) { return number == Slice::law; });
    if (!other) other = take([](int /*number*/) { return true; });
    x_ = *x;
    other_ = other.value_or(Slice::law);
  }

  /// Every other axis is held at its middle label, or its first if it is `law`. Returns those worth telling.
  std::string fix_the_rest() {
    std::string told;
    std::size_t line_start = 0;
    for (const int number : Slice::order) {
      const Dimension& dimension = slice_[number];
      if (!has(number) || number == x_ || (number == other_ && dimension.count > 1)) continue;
      slice_.fix(number, dimension.start + (number == Slice::law ? 0 : (dimension.count - 1) / 2));
      const bool is_default = number != Slice::law && dimension.length == 1 &&
                              (dimension.values[0] == 0 || dimension.values[0] == infinity ||
                               (dimension.name == "repeat_decay" && !layout_.study().repeat_decay));
      if (is_default) continue;
      const bool wraps = told.size() - line_start > 55;
      if (!told.empty()) told += wraps ? ",\n" : ", ";
      if (wraps) line_start = told.size();
      told += slice_.describe(number, dimension.start);
    }
    return told;
  }

  /// Days, GPUs or dollars stand in for compute where the cube has them.
  [[nodiscard]] std::vector<double> labels_of(const Picks& picks) const {
    const auto& label = layout_.study().label;
    std::vector<double> labels;
    labels.reserve(picks.indices.size());
    for (const std::size_t index : picks.indices)
      labels.push_back(picks.number == 0 && label ? label->values[index]
                                                  : slice_[picks.number].values[index]);
    return labels;
  }

  [[nodiscard]] Scale scale_of(const Picks& picks) const {
    const Dimension& dimension = slice_[picks.number];
    if (const auto& label = layout_.study().label; picks.number == 0 && label)
      return Scale::of_labels(label->name, label->name == "dollars" ? "USD" : "", labels_of(picks));
    return Scale::of_labels(
        dimension.units == "FLOP" ? with_units(dimension.name, dimension.units) : dimension.name,
        dimension.units, labels_of(picks));
  }

  [[nodiscard]] std::string units() const { return describe(variable_.field).units; }
  [[nodiscard]] std::string value_title() const { return with_units(variable_.name, units()); }

  void draw_map(const Picks& x, const Picks& y) {
    Map map{{}, labels_of(x), labels_of(y), read_plane(cube_, variable_, slice_, x, y), {}};
    const std::vector<double> statuses = read_plane(cube_, *layout_.find(Field::status), slice_, x, y);
    for (std::size_t i = 0; i < statuses.size(); ++i) {
      const auto bits = static_cast<int>(statuses[i]);
      map.capped.push_back((bits & status::token_cap) != 0 && !variable_.is_landscape());
      if (bits == status::infeasible && variable_.field == Field::status) map.values[i] = not_a_number;
    }
    map.colour = Scale::of_values(value_title(), units(), map.values);
    map.has_contours = variable_.field != Field::status;
    if (!map.has_contours)
      chart_.title = "status: 2 token_cap + 4 smallest_size + 8 largest_size + 16 unreliable + 32 saturated";
    chart_.y = scale_of(y);
    chart_.map = std::move(map);
  }

  void draw_curves(const Picks& x, const Picks& by) {
    const std::vector<double> xs = labels_of(x);
    const std::vector<double> values = read_plane(cube_, variable_, slice_, x, by);
    std::array<std::vector<double>, 2> band;
    const Variable* quantiles =
        variable_.layer == Layer::point ? layout_.find(variable_.field, Layer::quantile) : nullptr;
    if (const Dimension& shares = slice_[Slice::quantile]; quantiles != nullptr && shares.count > 1) {
      const std::size_t last = shares.start + shares.count - 1;
      Slice highest = slice_;
      highest.fix(Slice::quantile, last);
      band = {read_plane(cube_, *quantiles, slice_, x, by), read_plane(cube_, *quantiles, highest, x, by)};
      chart_.title +=
          fmt::format(", with quantiles {} to {}", shares.values[shares.start], shares.values[last]);
    }

    if (by.indices.size() > 1) chart_.key_title = slice_[by.number].name;
    for (std::size_t curve = 0; curve < by.indices.size(); ++curve) {
      Series& series = chart_.series.emplace_back();
      if (by.indices.size() > 1)
        series.title = slice_.describe(by.number, by.indices[curve]).substr(chart_.key_title.size() + 1);
      for (std::size_t i = 0, at = curve * xs.size(); i < xs.size(); ++i, ++at) {
        series.points.push_back({xs[i], values[at]});
        if (!band[0].empty()) series.points.back().band = {band[0][at], band[1][at]};
      }
    }
    const Scale along = chart_.x;
    chart_.fit_scales("", "", value_title(), units());
    chart_.x = along;
  }

  /// Far from its optimum a profile soars, so the picture is cut to where the optima can be seen.
  void mark_optima(const Picks& by) {
    const bool budget = layout_.study().question == Question::budget;
    const Picks ends(slice_, Box::size_axis, 2);
    const std::vector<double> sizes = read_plane(cube_, *layout_.find(Field::best_params), slice_, ends, by);
    const std::vector<double> objectives =
        read_plane(cube_, *layout_.find(budget ? Field::best_loss : Field::total_compute), slice_, ends, by);
    Series optima{"optimum", Series::Style::optima, {}};
    for (std::size_t curve = 0; curve < by.indices.size(); ++curve) {
      const double best = objectives[curve * ends.indices.size()];
      optima.points.push_back({sizes[curve * ends.indices.size()], best});
      std::vector<Series::Point>& points = chart_.series[curve].points;
      const auto soars = [&](const Series::Point& point) { return !(point.y <= best * (budget ? 1.2 : 10)); };
      if (std::ranges::count_if(points, soars) + 8 <= std::ssize(points)) std::erase_if(points, soars);
    }
    chart_.series.push_back(optima);
    chart_.fit_scales("params", "parameters", value_title(), units());
  }

  const CubeReader& cube_;
  const Layout& layout_;
  Slice slice_;
  const Variable& variable_;
  bool is_map_ = false;
  int x_ = 0;
  int other_ = 0;  ///< A map's y, or the axis that has a curve for each label.
  Chart chart_;
};

}  // namespace

Figure cube_figure(const CubeReader& cube, const Slice& slice, const Request& request) {
  reject_contradictions(request);
  return {CubePlotter(cube, slice, request).draw()};
}

}  // namespace isoflop::plot
