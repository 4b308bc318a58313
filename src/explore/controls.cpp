#include "explore/controls.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "model/economics.hpp"
#include "model/family.hpp"

namespace isoflop::explore {
namespace {

constexpr std::size_t slider_stops = 97;
constexpr const char* hardware_group = "Hardware and price";

class Controls {
 public:
  explicit Controls(const State& state) : state_(state) {}

  Json& add(const std::string& key, const std::string& words, const std::string& help, const char* group) {
    return json_.emplace_back(
        Json{{"key", key}, {"words", words}, {"help", help}, {"group", group}, {"value", state_[key]}});
  }

  void add_box(const Option& one, const char* group) {
    const std::string help = spelled(one.help);
    Json& control = add(std::string(one.name),
                        one.name == "mfu" ? "MFU" : plot::capitalised(plot::in_words(one.name)), help, group);
    if (one.is_switch()) control["choices"] = {choice("", "no"), choice("true", "yes")};
    if (help.ends_with(']'))
      control["blank"] = help.substr(help.rfind('[') + 1, help.size() - help.rfind('[') - 2);
  }

  void add_slider(const Dial& dial, const char* group) {
    std::vector<double> values = dial.steps(slider_stops, 0.45);
    const bool is_constant = dial.key.starts_with(constant_prefix);
    if (dial.limit.or_zero && !is_constant && values.front() > 0) values.insert(values.begin(), 0);
    if (dial.limit.or_infinity && !is_constant) values.push_back(infinity);
    const std::string typed = state_[dial.key];
    const double now = dial.value(split(typed.empty() ? dial.when_blank : typed, ':').front());

    Json& control = add(dial.key, dial.words, dial.caption.title(), group);
    // Where a blank is no number, it has a stop of its own.
    if (!dial.when_blank.empty() && std::isnan(dial.value(dial.when_blank))) {
      control["stops"].push_back("");
      values.insert(values.begin(), -infinity);
    }
    for (const double value : values) {
      if (value > -infinity) control["stops"].push_back(dial.text(value));
    }
    control["stop"] =
        std::min<std::size_t>(std::ranges::lower_bound(values, now) - values.begin(), values.size() - 1);
    control["blank"] = dial.when_blank;
  }

  [[nodiscard]] bool has(std::string_view key) const {
    return std::ranges::any_of(json_, [&](const Json& control) { return control["key"] == key; });
  }
  static Json choice(const std::string& value, const std::string& words) {
    return {{"value", value}, {"words", words}};
  }
  Json take() { return std::move(json_); }

 private:
  const State& state_;
  Json json_ = Json::array();
};

void add_map(const State& state, std::span<const Quantity> quantities, Controls& controls) {
  Json& variables = controls.add("variable", "Show", "What the colours show", "map")["choices"];
  for (const Quantity& quantity : quantities)
    variables.push_back(Controls::choice(quantity.name, quantity.caption.title()));
  for (const std::string direction : {"x", "y"}) {
    Json& axes =
        controls.add(direction, direction == "x" ? "Across" : "Up", "An axis of the map", "axes")["choices"];
    for (const Dial& dial : state.dials()) {
      if (!dial.dimension.empty() &&
          (direction == "x" || dial.dimension != state.dial(state["x"])->dimension))
        axes.push_back(Controls::choice(dial.key, dial.words));
    }
    const Dial& dial = *state.dial(state[direction]);
    controls.add("from." + dial.key, "from", "Where the axis starts", "axes")["blank"] =
        dial.text(dial.span.low);
    controls.add("to." + dial.key, "to", "Where the axis ends", "axes")["blank"] = dial.text(dial.span.high);
  }
}

void add_question(const State& state, Controls& controls) {
  Json& law = controls.add("law", "Law", state.law().source, "Question");
  for (const Law& offered : state.laws())
    law["choices"].push_back(Controls::choice(offered.name, offered.name));
  law["clears"] = {constant_prefix, "choose", "experts", "quantiles", "draws"};

  const std::map<std::string_view, const char*> wordings{
      {"compute", "Best for FLOP"},         {"train-compute", "Best for training FLOP"},
      {"dollars", "Best for dollars"},      {"days", "Best for days"},
      {"hours", "Best for hours"},          {"target-loss", "Cheapest for a loss"},
      {"match", "Cheapest to match a size"}};
  const std::string help = spelled(find_option(scenario_options(), state["question"])->help);
  Json& asked = controls.add("question", "Find", help, "Question")["choices"];
  for (const Option& one : questions())
    asked.push_back(Controls::choice(std::string(one.name), wordings.at(one.name)));
}

void add_hardware(const State& state, Controls& controls) {
  Json& cards = controls.add("gpu", "GPU", "Turns FLOP into hours", hardware_group)["choices"];
  std::vector<std::string> names = accelerator_names();
  const std::string chosen = state["gpu"];
  if (!chosen.empty() && std::ranges::count(names, chosen) == 0) names.push_back(chosen);
  if (!state.needs_hardware()) cards.push_back(Controls::choice("", "none"));
  for (const std::string& name : names) cards.push_back(Controls::choice(name, name));
  if (chosen.empty()) return;
  for (const Option& one : only(scenario_options(), {"price", "mfu"})) controls.add_box(one, hardware_group);
}

}  // namespace

Json controls_of(const State& state, std::span<const Quantity> quantities) {
  Controls controls(state);
  add_map(state, quantities, controls);
  add_question(state, controls);
  const auto add_sliders = [&](const char* group, auto belongs) {
    for (const Dial& dial : state.dials()) {
      if (belongs(dial) && !controls.has(dial.key)) controls.add_slider(dial, group);
    }
  };
  add_sliders("Question", [](const Dial& dial) { return dial.when_blank.empty(); });
  add_sliders("Data, serving and size",
              [](const Dial& dial) { return dial.key != "gpus" && !dial.key.starts_with(constant_prefix); });
  add_hardware(state, controls);
  add_sliders(hardware_group, [](const Dial& dial) { return dial.key == "gpus"; });
  add_sliders("+Constants of the law", [](const Dial& /*dial*/) { return true; });
  for (const Option& one : without(scenario_options(), {"constant"})) {
    const bool is_elsewhere = one.group == groups::question || one.group == groups::hardware ||
                              (axis_of_option(one.name) != nullptr && one.name != "quantiles");
    const bool has_no_use =
        (one.name == "choose" || one.name == "experts") && choices_of(state.law()).empty();
    if (!is_elsewhere && !has_no_use) controls.add_box(one, "+More");
  }
  return controls.take();
}

}  // namespace isoflop::explore
