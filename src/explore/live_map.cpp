#include <algorithm>

#include "base/csv_text.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "cube/memory_cube.hpp"
#include "cube/slice.hpp"
#include "explore/controls.hpp"
#include "explore/live.hpp"
#include "explore/page.hpp"
#include "model/make_study.hpp"
#include "solver/describe.hpp"

namespace isoflop::explore {
namespace {

/// A law that is slow to solve gets a coarser map, so as to take under this long.
constexpr double seconds_for_a_map = 0.5;
constexpr std::array<std::size_t, 5> sides{12, 25, 50, 100, 200};

/// Those that the state names, or else the first two that can be swept together.
std::array<const Dial*, 2> choose_axes(State& state) {
  std::array<const Dial*, 2> axes{};
  for (std::size_t direction = 0; direction < 2; ++direction) {
    const char* key = direction == 0 ? "x" : "y";
    const auto suits = [&](const Dial& dial) {
      return !dial.dimension.empty() && (direction == 0 || dial.dimension != axes[0]->dimension);
    };
    const Dial* named = state.dial(state[key]);
    axes[direction] =
        named != nullptr && suits(*named) ? named : &*std::ranges::find_if(state.dials(), suits);
    state.set(key, axes[direction]->key);
  }
  return axes;
}

std::vector<std::string> texts_along(const Dial& dial, std::size_t side) {
  std::vector<std::string> texts;
  for (const double value : dial.steps(side, 0.04)) texts.push_back(dial.text(value));
  return texts;
}

Study study_of_map(State state, const std::array<const Dial*, 2>& axes, std::size_t side,
                   const std::string& with) {
  for (const Dial* dial : axes) state.set(dial->key, join(texts_along(*dial, side), ", "));
  Request request = state.request();
  request.erase("quantiles");
  request.erase("draws");
  if (!with.empty()) request.set("with", with);
  request.set("landscape", axes[0]->key == "params" || axes[1]->key == "params" ? "true" : "false");
  Study study = study_from(request);
  // Sizes that the memory rules out are still part of the map.
  if (study.landscape) study.params = *request.axis("params");
  return study;
}

/// Nothing tells how long a search takes but a smaller one. Sets `side` to that of the map.
std::unique_ptr<MemoryCube> finest_map(const State& state, const std::array<const Dial*, 2>& axes,
                                       const std::string& with, std::size_t& side) {
  for (std::size_t level = state.law().family == Family::chinchilla ? sides.size() - 1 : 0;;) {
    side = sides[level];
    Study study = study_of_map(state, axes, side, with);
    const Stopwatch stopwatch;
    auto cube = std::make_unique<MemoryCube>(std::move(study), SweepOptions{});
    const double room = seconds_for_a_map / stopwatch.seconds();
    if (room < 4 || side == sides.back()) return cube;
    level = std::min(level + (room < 16 ? 1 : 2), sides.size() - 1);
  }
}

/// Every variable that such a map could show. Over sizes, that is only the landscape.
std::vector<DataVariable> variables_to_offer(const Study& study) {
  std::vector<DataVariable> variables = schema_of(Layout(study)).variables;
  if (study.landscape) variables.erase(variables.begin(), variables.end() - 1);
  return variables;
}

Json axis_json(const State& state, const Dial& dial, std::size_t side) {
  const std::vector<std::string> texts = texts_along(dial, side);
  std::vector<double> numbers;
  numbers.reserve(texts.size());
  for (const std::string& text : texts) numbers.push_back(dial.value(text));
  const double chosen = dial.value(state[dial.key].empty() ? dial.when_blank : state[dial.key]);
  return {{"key", dial.key},
          {"words", dial.words},
          {"title", dial.caption.title()},
          {"units", dial.caption.units},
          {"heading", csv_text(with_underscores(dial.key))},
          {"numbers", packed(numbers, {1}, ValueType::float64)},
          {"entries", texts},
          {"chosen", std::min(chosen, std::numeric_limits<double>::max())}};
}

/// With a stride for x and one for y.
Json plane_json(const Values& values, const Schema& schema, const std::array<const Dial*, 2>& axes,
                ValueType type) {
  std::vector<std::size_t> strides;
  for (const Dial* dial : axes) {
    const auto found = std::ranges::find(schema.dimensions, dial->dimension, &Dimension::name);
    strides.push_back(found == schema.dimensions.end() ? 0
                                                       : values.strides[found - schema.dimensions.begin()]);
  }
  return packed(values.values, strides, type);
}

}  // namespace

Json map_of(State state) {
  require_one_scenario(study_from(state.request()));
  const std::array<const Dial*, 2> axes = choose_axes(state);
  const Study outline = study_of_map(state, axes, 2, "all");
  const std::vector<DataVariable> variables = variables_to_offer(outline);
  const std::vector<Quantity> quantities = quantities_of(variables, outline.economics);
  const auto named = std::ranges::find(quantities, state["variable"], &Quantity::name);
  const Quantity& quantity = named != quantities.end() ? *named : quantities.front();
  state.set("variable", quantity.name);

  const std::string with = fields_asked_by(quantity.variable->name).empty() ? "" : quantity.variable->name;
  std::size_t side = 0;
  const std::unique_ptr<const MemoryCube> cube = finest_map(state, axes, with, side);
  const Schema& schema = cube->schema();
  const Selection all = Slice(schema, {}).selection();
  const DataVariable& variable = *schema.variable(quantity.variable->name);
  return {{"state", state.settings()},
          {"controls", controls_of(state, quantities)},
          {"quantity", quantity.json()},
          {"x", axis_json(state, *axes[0], side)},
          {"y", axis_json(state, *axes[1], side)},
          {"values", plane_json(cube->read(variable, all), schema, axes, variable.type)},
          {"marks", plane_json(marks_of(*cube, all), schema, axes, ValueType::int8)}};
}

}  // namespace isoflop::explore
