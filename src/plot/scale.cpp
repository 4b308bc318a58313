#include "plot/scale.hpp"

#include <algorithm>
#include <cmath>

namespace isoflop::plot {
namespace {

template <class Keep>
Interval extent_of(std::span<const double> values, Keep keep) {
  Interval extent{infinity, -infinity};
  for (const double value : values) {
    if (std::isfinite(value) && keep(value))
      extent = {std::min(extent.low, value), std::max(extent.high, value)};
  }
  return extent;
}

Interval positive_extent(std::span<const double> values) {
  return extent_of(values, [](double value) { return value > 0; });
}

/// The multiples within a range of the smallest step, of 1, 2 or 5 times a power of ten, that gives at most
/// `most`.
std::vector<double> round_numbers(Interval range, int most, double least_step) {
  const double rough = std::max((range.high - range.low) / (most - 1), least_step);
  double step = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {2.0, 2.5, 2.0}) step *= step < rough * 0.999 ? factor : 1;
  std::vector<double> numbers;
  const double first = std::ceil((range.low / step) - 1e-6);
  for (int i = 0; i <= most && (first + i) * step <= range.high + (step * 1e-6); ++i)
    numbers.push_back(((first + i) * step) + 0.0);
  return numbers;
}

}  // namespace

Scale::Scale(const Caption& caption, std::span<const double> values, bool logarithmic)
    : title_(caption.title()),
      units_(caption.units),
      logarithmic_(logarithmic),
      has_zero_(logarithmic && std::ranges::find(values, 0.0) != values.end()),
      has_infinity_(std::ranges::find(values, infinity) != values.end()) {
  const Interval extent = extent_of(values, [&](double value) { return !stands_apart(value); });
  if (extent.low > extent.high) return;
  body_ = {position(extent.low), position(extent.high)};
  // Differences within float32's rounding are not worth drawing.
  if (extent.high - extent.low > 1e-5 * std::abs(extent.high)) return;
  const double margin = logarithmic ? 0.5 : std::max(0.1 * std::abs(body_.low), 1e-9);
  body_ = {body_.low - margin, body_.high + margin};
}

Scale Scale::of_labels(const Caption& caption, std::span<const double> labels) {
  const std::span<const double> finite = labels.back() == infinity ? labels.first(labels.size() - 1) : labels;
  const bool even =
      finite.size() > 3 && std::abs(((finite[2] - finite[1]) / (finite[1] - finite[0])) - 1) < 1e-6;
  const Interval positive = positive_extent(labels);
  Scale scale(caption, labels, !even && (positive.high >= 4 * positive.low || positive.high == positive.low));
  const auto is_crowded = [&](double a, double b) {
    return scale.position(b) - scale.position(a) < 0.09 * (scale.body_.high - scale.body_.low);
  };
  if (labels.size() <= 8 && std::ranges::adjacent_find(labels, is_crowded) == labels.end())
    scale.few_labels_.assign(labels.begin(), labels.end());
  return scale;
}

Scale Scale::of_values(const Caption& caption, std::span<const double> values) {
  const Interval positive = positive_extent(values);
  const bool negative = std::ranges::any_of(values, [](double value) { return value < 0; });
  const bool logarithmic = !negative && positive.high > 8 * positive.low && caption.units != "1";
  return {caption, values, logarithmic};
}

double Scale::position(double value) const {
  const double gap = 5 * strip_radius();
  if (stands_apart(value)) return value == 0 ? body_.low - gap : body_.high + gap;
  return logarithmic_ ? std::log10(value) : value;
}

double Scale::value_at(double position) const { return logarithmic_ ? std::pow(10, position) : position; }

Interval Scale::range() const {
  return {has_zero_ ? position(0) - strip_radius() : body_.low,
          has_infinity_ ? position(infinity) + strip_radius() : body_.high};
}

std::string Scale::text(double value, int digits) const { return shown_quantity(value, units_, digits); }

std::vector<Scale::Tick> Scale::ticks(int most) const {
  std::vector<double> values;
  const double decades = body_.high - body_.low;
  if (!logarithmic_ || decades < 0.9) {
    values = round_numbers({value_at(body_.low), value_at(body_.high)}, most, 0);
  } else if (decades * 2 > most) {
    for (const double exponent : round_numbers(body_, most + 1, 1)) values.push_back(value_at(exponent));
  } else {
    const auto leads = decades * 3 > most ? std::vector{1.0, 3.0} : std::vector{1.0, 2.0, 5.0};
    for (auto exponent = static_cast<int>(std::floor(body_.low)); exponent <= body_.high; ++exponent) {
      for (const double lead : leads) values.push_back(lead * value_at(exponent));
    }
    std::erase_if(values, [&](double value) {
      return position(value) < body_.low - 1e-9 || position(value) > body_.high + 1e-9;
    });
  }
  if (has_zero_) values.insert(values.begin(), 0);
  if (has_infinity_) values.push_back(infinity);
  if (!few_labels_.empty()) values = few_labels_;

  std::vector<Tick> ticks;
  ticks.reserve(values.size());
  for (const double value : values)
    ticks.push_back({position(value), text(value, few_labels_.empty() ? 7 : 4)});
  return ticks;
}

}  // namespace isoflop::plot
