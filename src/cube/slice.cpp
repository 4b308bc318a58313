#include "cube/slice.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace isoflop {
namespace {

/// Nearest by ratio, as most axes are log-spaced, or by difference next to 0 and on a linear scale.
std::size_t nearest(std::span<const double> values, double wanted, bool linear) {
  const auto above = static_cast<std::size_t>(std::ranges::lower_bound(values, wanted) - values.begin());
  if (above == 0 || above == values.size() || values[above] == wanted)
    return std::min(above, values.size() - 1);
  const double low = values[above - 1];
  const double high = values[above];
  const bool nearer_low = linear || low == 0 ? wanted - low <= high - wanted : wanted / low <= high / wanted;
  return nearer_low ? above - 1 : above;
}

}  // namespace

std::string format_quantity(double value, std::string_view units, int digits) {
  const bool is_count = units == "parameters" || units == "tokens" || units == "USD";
  return is_count && value >= 1e5 ? format_count(value, digits) : format_number(value, digits);
}

Slice::Slice(const Layout& layout, const std::vector<std::string>& choices) : layout_(layout) {
  const Study& study = layout.study();
  for (int number = 0; number < Box::axes; ++number) {
    const Description description = layout.describe_axis(number);
    const std::size_t length = number < Box::size_axis || study.landscape ? layout.axis(number).size() : 0;
    dimensions_.push_back({description.name, description.units, layout.axis(number).values(), length});
  }
  dimensions_.push_back({"law", "", {}, study.laws.size()});
  dimensions_.push_back({"quantile", "1", study.quantiles, study.quantiles.size()});
  dimensions_.push_back({"draw", "1", layout.draw_numbers(), study.keep_draws ? study.draw_count() : 0});

  std::set<int> chosen;
  for (const std::string& choice : choices) {
    blame("--at", [&] {
      const std::size_t equals = choice.find('=');
      if (equals == std::string::npos)
        reject("{} names no axis; write it like compute=1e25, or compute=1e24:1e26 for a range",
               in_quotes(choice));
      const std::string_view name = trim(std::string_view(choice).substr(0, equals));
      if (!chosen.insert(number_of(name)).second)
        reject("{} is given twice; for a range write low:high", name);
      choose(name, trim(std::string_view(choice).substr(equals + 1)));
    });
  }
}

int Slice::number_of(std::string_view name) const {
  std::vector<std::string> names;
  for (const int number : order) {
    if (dimensions_[number].length == 0) continue;
    if (with_dashes(dimensions_[number].name) == with_dashes(name)) return number;
    names.push_back(dimensions_[number].name);
  }
  if (const auto& label = layout_.study().label) {
    if (label->name == lowercase(name)) return 0;
    names.push_back(label->name);
  }
  reject("the cube has no axis {}; {}", in_quotes(name), suggest(name, names));
}

void Slice::choose(std::string_view name, std::string_view value) {
  const Study& study = layout_.study();
  const int number = number_of(name);
  if (number == law) {
    std::vector<std::string> names(study.laws.size());
    std::ranges::transform(study.laws, names.begin(), &Law::name);
    auto found = std::ranges::find(names, value);
    if (found == names.end()) found = std::ranges::find(names, lowercase(value));
    if (found == names.end()) reject("the cube has no law {}; {}", in_quotes(value), suggest(value, names));
    fix(law, static_cast<std::size_t>(found - names.begin()));
    return;
  }

  Dimension& dimension = dimensions_[number];
  const bool by_label = study.label && study.label->name == lowercase(name);
  const std::span<const double> values = by_label ? study.label->values.values() : dimension.values;
  const auto text = [&](double label) { return format_quantity(label, by_label ? "" : dimension.units, 6); };
  const std::vector<std::string_view> ends = split(value, ':');
  if (ends.size() > 2) reject("{} is neither a label nor low:high", in_quotes(value));
  const double low = parse_number(ends.front());
  if (low < 0)
    reject("{}={} is negative; the labels run from {} to {}", name, value, text(values.front()),
           text(values.back()));
  if (ends.size() == 1) {
    fix(number, nearest(values, low, number > law));
    if (values[dimension.start] != low)
      notes_.push_back(
          fmt::format("{}={} is not a label; the nearest is {}", name, value, text(values[dimension.start])));
    return;
  }
  const auto first = std::ranges::lower_bound(values, low);
  const auto last = std::ranges::upper_bound(values, parse_number(ends.back()));
  if (last <= first)
    reject("no label of {} is in {}; they run from {} to {}", name, value, text(values.front()),
           text(values.back()));
  dimension.start = static_cast<std::size_t>(first - values.begin());
  dimension.count = static_cast<std::size_t>(last - first);
}

std::string Slice::describe(int number, std::size_t index) const {
  const Dimension& dimension = dimensions_[number];
  // Each law has its own loss for a matched model.
  if (const auto& match = layout_.study().match; match && number == 0)
    return fmt::format("match={}:{}", format_count(match->params), format_count(match->tokens));
  return dimension.name + "=" +
         (number == law ? layout_.study().laws[index].name
                        : format_quantity(dimension.values[index], dimension.units));
}

Tile Slice::tile(std::size_t law_index, bool landscape) const {
  Box box = box_at({});
  for (int number = 0; number < (landscape ? Box::axes : Box::scenario_axes); ++number) {
    box.start[number] = static_cast<std::uint32_t>(dimensions_[number].start);
    box.count[number] = static_cast<std::uint32_t>(dimensions_[number].count);
  }
  return {law_index, landscape, box};
}

std::optional<int> Slice::layer_of(const Variable& variable) {
  if (variable.layer == Layer::point) return std::nullopt;
  return variable.layer == Layer::draw ? draw : quantile;
}

const Variable& variable_named(const Layout& layout, std::string_view name) {
  std::vector<std::string> names;
  for (const Variable& variable : layout.variables()) {
    if (with_dashes(variable.name) == with_dashes(name)) return variable;
    names.push_back(variable.name);
  }
  reject("the cube has no variable {}; {}", in_quotes(name), suggest(name, names));
}

}  // namespace isoflop
