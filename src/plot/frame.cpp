#include "plot/frame.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "model/axes.hpp"
#include "report/phrases.hpp"

namespace isoflop::plot {
namespace {

constexpr std::size_t most_points = 450;

bool names(const Slice& mark, const Schema& schema, int dimension) {
  return mark[dimension].size() < schema.dimensions[dimension].length;
}

}  // namespace

Frame::Frame(const Cube& cube, Slice slice, const View& view, const std::vector<Slice>& marks)
    : cube_(cube), schema_(cube.schema()), slice_(std::move(slice)), view_(view) {
  slice_.sort();
  for (const Slice& mark : marks) hold_at_mark(mark);
  for (int dimension = 0; dimension < std::ssize(schema_.dimensions); ++dimension) {
    const Coordinate& labels = *schema_.labels_of(dimension);
    const std::vector<std::uint32_t>& indices = slice_[dimension];
    if (is_drawn(dimension)) {
      slice_.thin(dimension, dimension == view.x || view.is_map ? most_points : most_curves);
    } else if (labels.name == "quantile" && !has_dimension(*view.variable, dimension)) {
      slice_.thin(dimension, 2);
    } else {
      slice_.set(dimension, {indices[labels.numbers ? (indices.size() - 1) / 2 : 0]});
    }
  }
  for (const Slice& mark : marks) marks_.push_back(point_of(mark));
}

void Frame::hold_at_mark(const Slice& mark) {
  for (int dimension = 0; dimension < std::ssize(schema_.dimensions); ++dimension) {
    if (!names(mark, schema_, dimension)) continue;
    const Coordinate& labels = *schema_.labels_of(dimension);
    if (mark[dimension].size() > 1)
      reject("<mark> is one point; give {} one label, not a range", labels.name);
    if (std::ranges::count(slice_[dimension], mark[dimension].front()) == 0) {
      reject(
          "<mark>: {}={} is not in this picture, as <at> or another mark leaves it out; make them agree, or "
          "draw that axis",
          labels.name, label_text(labels, mark[dimension].front()));
    }
    if (!is_drawn(dimension)) slice_.set(dimension, mark[dimension]);
  }
}

Selection Frame::point_of(const Slice& mark) const {
  Selection point;
  for (int dimension = 0; dimension < std::ssize(schema_.dimensions); ++dimension)
    point.push_back({(names(mark, schema_, dimension) ? mark : slice_)[dimension].front()});
  const DataVariable* best = schema_.variable("best_params");
  const Coordinate& along = *schema_.labels_of(view_.x);
  if (along.name == "params" && !names(mark, schema_, view_.x) && best != nullptr) {
    const double size = cube_.read(*best, point).values.front();
    point[view_.x] = {std::ranges::min(slice_[view_.x], {}, [&](std::uint32_t index) {
      return std::abs(std::log((*along.numbers)[index] / size));
    })};
  }
  return point;
}

std::vector<double> Frame::labels_along(int dimension) const {
  std::vector<double> labels;
  for (const std::uint32_t index : slice_[dimension])
    labels.push_back((*shown_along(schema_, dimension).numbers)[index]);
  return labels;
}

std::optional<Interval> Frame::quantiles() const {
  if (view_.quantiles == nullptr || slice_.count("quantile") != 2) return std::nullopt;
  const std::vector<double> shares = labels_along(schema_.coordinate("quantile")->dimension);
  return Interval{shares.front(), shares.back()};
}

Map::Plane Frame::plane_of(const Values& values, bool highest) const {
  std::vector<std::uint32_t> place(schema_.dimensions.size());
  if (highest) place[schema_.coordinate("quantile")->dimension] = 1;
  Map::Plane plane;
  for (std::uint32_t row = 0; row < rows(); ++row) {
    if (view_.other != View::none) place[view_.other] = row;
    for (place[view_.x] = 0; place[view_.x] < slice_[view_.x].size(); ++place[view_.x])
      plane.push_back(values.at(place));
  }
  return plane;
}

std::string Frame::held_labels() const {
  const Study& study = cube_.study();
  std::vector<std::string> phrases;
  for (const Coordinate& coordinate : schema_.coordinates) {
    const bool scalar = coordinate.dimension == Coordinate::scalar;
    if (applies_to(coordinate, *view_.variable) && (scalar || slice_[coordinate.dimension].size() == 1) &&
        !goes_unsaid(coordinate, cube_))
      phrases.push_back(held_phrase(coordinate, scalar ? 0 : slice_[coordinate.dimension].front(), study));
  }
  if (!phrases.empty() && phrases.front().starts_with("law"))
    std::ranges::rotate(phrases, phrases.begin() + 1);
  if (study.match) phrases.insert(phrases.begin(), match_phrase(*study.match));

  std::string told;
  for (const std::string& phrase : phrases) {
    const std::size_t on_this_line = told.size() - (told.rfind('\n') + 1);
    if (!told.empty()) told += on_this_line + phrase.size() > 88 ? ",\n" : ", ";
    told += phrase;
  }
  return capitalised(told);
}

}  // namespace isoflop::plot
