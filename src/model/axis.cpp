#include "isoflop/axis.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/memory.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"

namespace isoflop {
namespace {

struct Range {
  double low;
  double high;
  std::size_t count;
  bool linear;
};

Range parse_range(std::string_view item) {
  const std::vector<std::string_view> parts = split(item, ':');
  if (parts.size() == 1) {
    if (item.empty()) reject("a value is empty; write numbers and low:high:count ranges, joined by commas");
    if (item.size() == 3 && item[0] == '0' &&
        item.find_first_not_of("0123456789") == std::string_view::npos) {
      reject("commas separate values, so {} stands alone; write a million as 1M or 1e6", in_quotes(item));
    }
    const double value = parse_number(item);
    return {value, value, 0, true};
  }
  if (parts.size() < 3 || parts.size() > 4 || (parts.size() == 4 && lowercase(parts[3]) != "lin")) {
    reject("{} is not a range; write low:high:count, or low:high:count:lin", in_quotes(item));
  }
  const Range range{parse_number(parts[0]), parse_number(parts[1]),
                    blame("the count", [&] { return parse_whole_number(parts[2], 1, Axis::most_values); }),
                    parts.size() == 4};
  if (!std::isfinite(range.high - range.low))
    reject("the range {} needs finite ends; add inf after a comma", in_quotes(item));
  if (range.low > range.high) reject("the range {} is reversed; put the low end first", in_quotes(item));
  if (range.count == 1 && range.low != range.high)
    reject("the range {} needs a count of 2 or more", in_quotes(item));
  if (!range.linear && range.low <= 0) {
    reject("the log-spaced range {} must start above 0; put 0 before a comma, or end it with :lin",
           in_quotes(item));
  }
  return range;
}

void append_points(const Range& range, std::vector<double>& values) {
  if (range.count == 0) {
    values.push_back(range.low);
    return;
  }
  // Extended precision, so that a point which should be a round number rounds to it.
  const auto steps = static_cast<long double>(range.count - 1);
  const long double span = range.linear ? static_cast<long double>(range.high) - range.low
                                        : std::log(static_cast<long double>(range.high) / range.low);
  const long double ratio = range.linear ? 1 : std::exp(span / steps);
  values.resize(values.size() + range.count, round_to_12_digits(range.high));
  const std::span<double> points = std::span(values).last(range.count).first(range.count - 1);

  constexpr std::size_t block = 1 << 16;
  constexpr std::size_t stretch = 256;
  run_tasks(points.size() > block ? thread_count() : 1, (points.size() + block - 1) / block, [&] {
    return [&](std::uint64_t number) {
      const std::size_t end = std::min(points.size(), (number + 1) * block);
      for (std::size_t first = number * block; first < end; first += stretch) {
        const std::span<double> some = points.subspan(first, std::min(stretch, end - first));
        const auto along = [&](std::size_t i) { return span * static_cast<long double>(first + i) / steps; };
        if (range.linear) {
          for (std::size_t i = 0; i < some.size(); ++i) some[i] = static_cast<double>(range.low + along(i));
        } else {
          long double point = range.low * std::exp(along(0));
          for (double& value : some) value = static_cast<double>(std::exchange(point, point * ratio));
        }
        round_rising_to_12_digits(some);
      }
    };
  });
}

}  // namespace

Axis::Axis(double value) : Axis(std::vector<double>{value}) {}

Axis::Axis(std::vector<double> values) : Axis(std::move(values), "") {
  for (const double value : *values_) text_.append(text_.empty() ? "" : ",").append(format_exact(value));
}

Axis::Axis(std::vector<double> values, std::string text) : text_(std::move(text)) {
  if (values.empty() || values.size() > most_values) reject("an axis takes 1 to {} values", most_values);
  const auto fails_to_rise = [](double before, double after) { return !(before < after); };
  if (values.size() == 1 || std::ranges::adjacent_find(values, fails_to_rise) != values.end()) {
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); }))
      reject("an axis cannot hold NaN");
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
  }
  values_ = std::make_shared<const std::vector<double>>(std::move(values));
}

Axis Axis::parse(std::string_view text) {
  std::vector<Range> ranges;
  std::size_t total = 0;
  for (const std::string_view item : split(text, ',')) {
    ranges.push_back(parse_range(item));
    total += std::max<std::size_t>(ranges.back().count, 1);
  }
  if (total > most_values) reject("{} values are too many; an axis takes at most {}", total, most_values);
  std::vector<double> values;
  values.reserve(total);
  prefer_huge_pages(values.data(), total * sizeof(double));
  for (const Range& range : ranges) append_points(range, values);
  Axis axis(std::move(values), std::string(trim(text)));
  if (ranges.size() == 1) axis.range_count_ = ranges[0].count;
  axis.linear_ = ranges[0].linear;
  return axis;
}

Axis Axis::ending_at(double high) const {
  return parse(formatted("{}:{}:{}{}", format_exact(front()), format_exact(high), range_count_,
                         linear_ ? ":lin" : ""));
}

}  // namespace isoflop
