#include "plot/pixels.hpp"

#include <algorithm>
#include <cmath>

#include "plot/view.hpp"

namespace isoflop::plot {
namespace {

/// Next to a value that is missing or infinite, the nearer one stands.
double blend(double first, double second, double share) {
  if (std::isfinite(first + second)) return first + ((second - first) * share);
  return share < 0.5 ? first : second;
}

}  // namespace

Pixels::Pixels(const Scale& scale, const std::vector<double>& labels, int count, bool continuous)
    : range_(scale.range()), labels_(labels.size()), blends_(continuous && labels.size() > most_curves) {
  // Cells at the ends are as wide as the rest.
  const double half_cell = blends_ ? 0
                                   : (scale.body().high - scale.body().low) /
                                         (2 * std::max(1.0, static_cast<double>(labels.size()) - 1));
  const auto overhang = [&](double end) {
    return scale.stands_apart(end) ? std::min(half_cell, 2 * scale.strip_radius()) : half_cell;
  };
  const Interval body{scale.body().low - overhang(labels.front()),
                      scale.body().high + overhang(labels.back())};
  range_ = {std::min(range_.low, body.low), std::max(range_.high, body.high)};
  step_ = (range_.high - range_.low) / count;

  const auto position = [&](double label) { return scale.position(label); };
  for (int pixel = 0; pixel < count; ++pixel) {
    const double centre = at(pixel);
    const auto covers = [&](std::size_t index) {
      return scale.stands_apart(labels[index])
                 ? std::abs(position(labels[index]) - centre) <= scale.strip_radius()
                 : centre >= body.low && centre <= body.high;
    };
    const auto after =
        static_cast<std::size_t>(std::ranges::lower_bound(labels, centre, {}, position) - labels.begin());
    std::size_t first = std::max<std::size_t>(after, 1) - 1;
    std::size_t second = std::min(after, labels.size() - 1);
    if (!covers(first)) first = second;
    if (!covers(second)) second = first;
    const double width = position(labels[second]) - position(labels[first]);
    const double share = width > 0 ? (centre - position(labels[first])) / width : 0;
    if (!blends_) first = second = share < 0.5 ? first : second;
    places_.push_back(covers(first) ? std::optional(Between{first, second, share}) : std::nullopt);
  }
}

bool Pixels::starts_a_cell(int pixel) const {
  return !blends_ && pixel > 0 && places_[pixel] && places_[pixel - 1] &&
         places_[pixel]->first != places_[pixel - 1]->first;
}

Raster resampled(const std::vector<double>& plane, const Pixels& xs, const Pixels& ys) {
  Raster raster{xs.count(), ys.count(), {}};
  for (int y = 0; y < ys.count(); ++y) {
    for (int x = 0; x < xs.count(); ++x) {
      const auto& across = xs.place(x);
      const auto& up = ys.place(y);
      const auto in_row = [&](std::size_t row) {
        return blend(plane[(row * xs.labels()) + across->first], plane[(row * xs.labels()) + across->second],
                     across->share);
      };
      raster.heights.push_back(across && up ? blend(in_row(up->first), in_row(up->second), up->share)
                                            : not_a_number);
    }
  }
  return raster;
}

}  // namespace isoflop::plot
