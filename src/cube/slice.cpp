#include "cube/slice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "model/axes.hpp"
#include "model/fields.hpp"

namespace isoflop {
namespace {

/// Nearest by ratio, as most axes are log-spaced, or by difference next to 0 and on a linear scale.
std::uint32_t nearest(std::span<const double> labels, std::span<const std::uint32_t> among, double wanted,
                      bool linear) {
  std::optional<std::uint32_t> below;
  std::optional<std::uint32_t> above;
  for (const std::uint32_t index : among) {
    if (labels[index] < wanted && (!below || labels[index] > labels[*below])) below = index;
    if (labels[index] >= wanted && (!above || labels[index] < labels[*above])) above = index;
  }
  if (!below || !above || labels[*above] == wanted) return above.value_or(below.value_or(among.front()));
  const double low = labels[*below];
  const double high = labels[*above];
  const bool nearer_low = linear || low <= 0 ? wanted - low <= high - wanted : wanted / low <= high / wanted;
  return nearer_low ? *below : *above;
}

template <class Item>
const Item& named(const std::vector<Item>& items, std::string_view name, const char* kind) {
  std::vector<std::string> names;
  for (const bool exact : {true, false}) {
    for (const Item& item : items) {
      if (exact ? item.name == name : with_dashes(item.name) == with_dashes(name)) return item;
      if (exact) names.push_back(item.name);
    }
  }
  reject("the cube has no {} {}; {}", kind, in_quotes(name), suggest(name, names));
}

}  // namespace

const Coordinate& coordinate_named(const Schema& schema, std::string_view name) {
  return named(schema.coordinates, name, "axis");
}

const DataVariable& variable_named(const Schema& schema, std::string_view name) {
  return named(schema.variables, name, "variable");
}

bool has_dimension(const DataVariable& variable, int dimension) {
  return std::ranges::count(variable.dimensions, dimension) > 0;
}

bool applies_to(const Coordinate& coordinate, const DataVariable& variable) {
  if (coordinate.dimension != Coordinate::scalar) return has_dimension(variable, coordinate.dimension);
  const auto meaning = meaning_of(variable.name);
  return !is_own_coordinate(coordinate.name) || !meaning ||
         (meaning->own_coordinate() != nullptr && coordinate.name == meaning->own_coordinate());
}

std::string format_quantity(double value, std::string_view units, int digits) {
  const bool is_count = units == "parameters" || units == "tokens" || units == "USD";
  return is_count && value >= 1e5 ? format_count(value, digits) : format_number(value, digits);
}

std::string label_text(const Coordinate& coordinate, std::size_t index, int digits) {
  return coordinate.numbers ? format_quantity((*coordinate.numbers)[index], coordinate.units, digits)
                            : coordinate.texts[index];
}

Slice::Slice(const Schema& schema, const std::vector<std::string>& choices, Mention asker)
    : schema_(&schema) {
  for (const Dimension& dimension : schema.dimensions) {
    std::vector<std::uint32_t>& indices = selection_.emplace_back(dimension.length);
    std::iota(indices.begin(), indices.end(), 0);
  }
  std::set<std::string> chosen;
  for (const std::string& choice : choices) {
    blame(asker, [&] {
      const std::size_t equals = choice.find('=');
      if (equals == std::string::npos)
        reject("{} names no axis; write it like compute=1e25, or compute=1e24:1e26 for a range",
               in_quotes(choice));
      const std::string_view name = trim(std::string_view(choice).substr(0, equals));
      const Coordinate& coordinate = coordinate_named(schema, name);
      if (!chosen.insert(is_budget_label(coordinate.name) ? "compute" : coordinate.name).second)
        reject("{} is given twice; for a range write low:high", name);
      choose(coordinate, name, trim(std::string_view(choice).substr(equals + 1)));
    });
  }
}

void Slice::choose(const Coordinate& coordinate, std::string_view name, std::string_view value) {
  std::vector<std::uint32_t> only{0};
  std::vector<std::uint32_t>& indices =
      coordinate.dimension == Coordinate::scalar ? only : selection_[coordinate.dimension];
  if (!coordinate.numbers) {
    const std::string wanted =
        std::ranges::count(coordinate.texts, value) > 0 ? std::string(value) : lowercase(value);
    std::erase_if(indices, [&](std::uint32_t index) { return coordinate.texts[index] != wanted; });
    if (indices.empty())
      reject("the cube has no {} {}; {}", coordinate.name, in_quotes(value),
             suggest(value, coordinate.texts));
    return;
  }

  const std::vector<double>& labels = *coordinate.numbers;
  const auto span_text = [&] {
    const auto [least, most] = std::ranges::minmax(labels);
    return formatted("run from {} to {}", format_quantity(least, coordinate.units, 6),
                     format_quantity(most, coordinate.units, 6));
  };
  const std::vector<std::string_view> ends = split(value, ':');
  if (ends.size() > 2) reject("{} is neither a label nor low:high", in_quotes(value));
  const auto number = [&](std::string_view text) {
    const auto bytes = coordinate.units == "bytes" ? try_parse_bytes(text) : std::nullopt;
    return bytes ? *bytes : parse_number(text);
  };
  Interval wanted{number(ends.front()), number(ends.back())};
  if (wanted.low < 0 && std::ranges::min(labels) >= 0)
    reject("{}={} is negative; the labels {}", name, value, span_text());
  if (ends.size() == 1) {
    const std::uint32_t index =
        nearest(labels, indices, wanted.low, coordinate.units == "1" && coordinate.name != "gpus");
    if (labels[index] != wanted.low)
      notes_.push_back(formatted("{}={} is not a label; the nearest is {}", name, value,
                                 label_text(coordinate, index, 6)));
    wanted = {labels[index], labels[index]};
  }
  std::erase_if(indices, [&](std::uint32_t index) {
    return !(labels[index] >= wanted.low && labels[index] <= wanted.high);
  });
  if (indices.empty()) reject("no label of {} is in {}; they {}", name, value, span_text());
}

void Slice::thin(int dimension, std::size_t most) {
  const std::vector<std::uint32_t> indices = std::exchange(selection_[dimension], {});
  const std::size_t stride = indices.size() <= most ? 1 : (indices.size() + most - 3) / (most - 1);
  for (std::size_t i = 0; i + 1 < indices.size(); i += stride) selection_[dimension].push_back(indices[i]);
  selection_[dimension].push_back(indices.back());
}

void Slice::sort() {
  for (int dimension = 0; dimension < std::ssize(selection_); ++dimension) {
    const Coordinate& labels = *schema_->labels_of(dimension);
    if (!labels.numbers) continue;
    std::vector<std::uint32_t>& indices = selection_[dimension];
    const auto label = [&](std::uint32_t index) { return (*labels.numbers)[index]; };
    if (std::ranges::any_of(indices, [&](std::uint32_t index) { return std::isnan(label(index)); }))
      reject("the cube has a {} label that is not a number", labels.name);
    if (!std::ranges::is_sorted(indices, {}, label)) std::ranges::stable_sort(indices, {}, label);
  }
}

std::size_t Slice::count(std::string_view coordinate) const {
  const Coordinate* found = schema_->coordinate(coordinate);
  if (found == nullptr) return 0;
  return found->dimension == Coordinate::scalar ? 1 : selection_[found->dimension].size();
}

void Slice::require_effect_on(std::span<const DataVariable* const> variables) const {
  for (int dimension = 0; dimension < std::ssize(selection_); ++dimension) {
    const auto has = [&](const DataVariable* variable) { return has_dimension(*variable, dimension); };
    if (selection_[dimension].size() < schema_->dimensions[dimension].length &&
        std::ranges::none_of(variables, has))
      reject("<at>: none of the variables has the axis {}; choose one that has, or leave it out",
             schema_->dimensions[dimension].name);
  }
}

}  // namespace isoflop
