#pragma once

// Every axis, described once. Flags, study files, keywords, tables, cubes and reports all read this.

#include <span>

#include "isoflop/study.hpp"
#include "model/limits.hpp"
#include "model/option.hpp"

namespace isoflop {

struct AxisInfo {
  enum class Kind : std::uint8_t {
    law,
    layer,         ///< Quantiles or draws, which only some variables have.
    goal,          ///< The budget or the target.
    budget_label,  ///< Another way to state a budget.
    condition,     ///< The rest of a Scenario, in its order.
    size,
  };
  /// Its member of Study. `get` gives null if that is absent.
  struct Access {
    const Axis* (*get)(const Study&);
    void (*set)(Study&, Axis);
  };
  /// What the explorer offers at first.
  struct Slider {
    Interval span;
    double start;  ///< Where the axis must have a value and is given none.
  };

  Kind kind;
  std::string_view name;
  std::string_view units;
  std::string_view long_name;
  std::string_view phrase;  ///< Names one of its values, which stands at the {}.
  Limit limit;
  Interval usual;  ///< Where its values are expected, which tells 16,384 from a list of two.
  Slider slider;
  Option option;
  Access access{};

  void check(const auto& values) const { limit.check(isoflop::option(option.name), values); }
  /// Whether only some variables have it.
  [[nodiscard]] bool is_optional() const { return kind == Kind::layer || kind == Kind::size; }
};

/// In the order of a cube's coordinates.
std::span<const AxisInfo> all_axes();

/// Null if there is none.
const AxisInfo* axis_named(std::string_view name);
const AxisInfo* axis_of_option(std::string_view name);

inline constexpr int size_axis = scenario_axes;
inline constexpr int decay_axis = offsetof(Scenario, repeat_decay) / sizeof(double);
inline constexpr int memory_axis = offsetof(Scenario, max_memory) / sizeof(double);
/// A member of Scenario by its number, or the sizes.
const AxisInfo& axis_at(int number, Question question);

/// A study's values along that axis.
Axis values_along(int number, const Study& study);

/// Whether its memory rules out any size that `params` has.
bool limits_memory(const Study& study);
/// Whether its laws repeat data at different decays of their own.
bool has_own_decays(const Study& study);

bool is_own_coordinate(std::string_view name);
bool is_budget_label(std::string_view name);

}  // namespace isoflop
