#pragma once

// What a kernel is given: plain structs of pointers, which all point into host memory or all into
// device memory.

#include <cstring>
#include <utility>

#include "formulas/budget.hpp"
#include "formulas/target.hpp"
#include "search/program.hpp"

namespace isoflop::kernels {

/// A block of a study's grid: the scenario axes in their order, the sizes, then the constants that are swept.
/// Those last vary slowest.
struct Box {
  static constexpr int size_axis = scenario_axes;
  static constexpr int first_constant = size_axis + 1;
  static constexpr int constant_axes = 4;
  static constexpr int axes = first_constant + constant_axes;
  std::uint32_t start[axes];
  std::uint32_t count[axes];

  /// The axis at a place in row-major order.
  [[nodiscard]] ISOFLOP_FN static int axis_at(int place) { return (place + first_constant) % axes; }

  /// Of the scenario axes from `first` on.
  [[nodiscard]] ISOFLOP_FN std::uint32_t scenarios_from(int first) const {
    std::uint32_t product = 1;
    for (int axis = first; axis < scenario_axes; ++axis) product *= count[axis];
    return product;
  }

  [[nodiscard]] ISOFLOP_FN std::uint32_t scenarios() const {
    std::uint32_t product = scenarios_from(0);
    for (int axis = first_constant; axis < axes; ++axis) product *= count[axis];
    return product;
  }
};

/// Where scenarios are rows rather than a grid, the values that each of a box's rows has of its own: on the
/// scenario axes, then at the two ends of its range of sizes. A null column leaves the grid's one value, but
/// the first is never null. The box is as long as the rows on its first axis, and one long on the rest.
struct Columns {
  static constexpr int smallest_size = scenario_axes;
  static constexpr int largest_size = scenario_axes + 1;
  static constexpr int count = scenario_axes + 2;
  const double* of[count];
};

template <class Make, int... axis>
ISOFLOP_FN auto make_scenario(Make make, std::integer_sequence<int, axis...>) {
  return ScenarioOf<decltype(make(0))>{make(axis)...};
}
/// The scenario of make(0), make(1) and so on.
template <class Make>
ISOFLOP_FN auto make_scenario(Make make) {
  return make_scenario(make, std::make_integer_sequence<int, scenario_axes>{});
}

ISOFLOP_FN double value_on(const Scenario& scenario, int axis) {
  double values[scenario_axes];
  memcpy(values, &scenario, sizeof values);
  return values[axis];
}

/// The float32 columns of Size. A scan may read past the last size, where they repeat it.
struct SizeTables {
  const float* scale;  ///< 1/N for a budget, N for a target.
  const float* term;   ///< Null unless TabledFeatures apply.
  const float* log;    ///< Null if only TabledFeatures are used.
  const float* inverse_cube_root;

  /// `load` turns a column into the number that is wanted of it.
  template <class AnyFeatures, class Load>
  [[nodiscard]] ISOFLOP_FN auto size(AnyFeatures features, Load load) const {
    using Real = decltype(load(scale));
    const Real either = load(scale);
    return Size<Real>{either, either, AnyFeatures::tabled ? Real(0) : load(log),
                      features.attention ? load(inverse_cube_root) : Real(0),
                      AnyFeatures::tabled ? load(term) : Real(0)};
  }
};

/// What the loss is known to do along lg D, on one side of an epoch.
enum class Shape : std::uint8_t { any, one_valley };

/// A law that is not known to be convex.
struct Search {
  Program program;
  Shape shapes[2];
  bool discounts;           ///< Its repeats count for less, by repeat_decay.
  bool own_total;           ///< It has total_params.
  bool is_plain_overfit;    ///< search_overfit applies.
  const double* constants;  ///< A column for each, with the rows of Grid::laws.
  std::size_t column_length;
  std::uint32_t combinations;  ///< Of its choices; 0 if the law is convex.
  const double* choices;       ///< [choice][combination]
  const double* reported;  ///< The same for the study's choices: NaN where this law has none of that name.
};

/// Which of the overfit family's constants is P.
inline constexpr int overfit_penalty = 5;

/// One law's share of a study.
struct Grid {
  Question question;
  Features features;
  bool refine;
  bool own_decay;  ///< Each draw repeats data at its own repeat_decay, not the axis's.
  bool limits_memory;
  double bytes_per_param;
  double attention_scale;
  double within;
  bool within_is_loss;
  double more_tokens;  ///< Below 0 for the usual share.
  double last_step;
  const double* axes[Box::first_constant];
  std::uint32_t constant_counts[Box::constant_axes];
  std::uint32_t variants;  ///< Their product.
  Columns columns;         ///< Of the box in hand.
  std::uint32_t size_count;
  Size<double> smallest;
  Size<double> largest;
  SizeTables tables;             ///< Only for a list of sizes.
  LawTerms<const double*> laws;  ///< For each variant, the law itself and then its draws.
  LawTerms<const float*> rough_laws;
  LawTerms<bool> term_varies;  ///< From one row of those to another.
  std::uint32_t draw_count;
  const double* quantiles;
  std::uint32_t quantile_count;
  Search search;

  [[nodiscard]] ISOFLOP_FN const double* sizes() const { return axes[Box::size_axis]; }
  [[nodiscard]] ISOFLOP_FN bool tabled() const {
    return !features.attention && !features.excess && variants == 1;
  }
  [[nodiscard]] ISOFLOP_FN bool is_searched() const { return search.combinations > 0; }

  /// The row of `laws` for a position in a box that is a run of the grid's row-major order.
  [[nodiscard]] ISOFLOP_FN std::uint32_t law_row(const Box& box, std::uint32_t position) const {
    if (variants == 1) return 0;
    std::uint32_t first = 0;
    for (int axis = 0; axis < Box::constant_axes; ++axis)
      first = (first * constant_counts[axis]) + box.start[Box::first_constant + axis];
    return (first + (position / box.scenarios_from(0))) * (1 + draw_count);
  }
};

/// The scenario at a row-major position in a box.
ISOFLOP_FN Scenario scenario_at(const Grid& grid, const Box& box, std::uint32_t position) {
  double values[scenario_axes];
  std::uint32_t rest = position;
  for (int axis = scenario_axes - 1; axis >= 0; --axis) {
    std::uint32_t index = box.start[axis];
    if (box.count[axis] > 1) {
      index += rest % box.count[axis];
      rest /= box.count[axis];
    }
    const double* column = grid.columns.of[axis];
    values[axis] = column != nullptr ? column[position] : grid.axes[axis][index];
  }
  return make_scenario([&](int axis) { return values[axis]; });
}

/// The smallest and the largest size that a scenario may take.
template <class Real>
struct Ends {
  Size<Real> smallest;
  Size<Real> largest;
  Real last;  ///< The index of the largest, in a list. Below 0 if not even the smallest fits in memory.
};

/// `load` turns a column into the number that is wanted of it.
template <class Real, class Load>
ISOFLOP_FN Ends<Real> ends_of(const Grid& grid, const Real& max_memory, Load load) {
  const auto end = [&](const double* column, const Size<double>& of_grid) {
    if (column != nullptr) return size_of(load(column), grid.features);
    return Size<Real>{Real(of_grid.count), Real(of_grid.inverse), Real(of_grid.log),
                      Real(of_grid.inverse_cube_root), Real(0)};
  };
  Ends<Real> ends{end(grid.columns.of[Columns::smallest_size], grid.smallest),
                  end(grid.columns.of[Columns::largest_size], grid.largest), Real(grid.size_count - 1.0)};
  if (!grid.limits_memory || grid.search.own_total) return ends;

  const Real most = max_memory / Real(grid.bytes_per_param);
  Real largest = between(most, ends.smallest.count, ends.largest.count);
  if (!grid.refine) {
    Real last = Real(0);
    for (std::uint32_t step = 1U << 24; step > 0; step /= 2) {
      if (step >= grid.size_count) continue;
      const Real next = lesser(last + Real(step), ends.last);
      last = select(lookup(grid.sizes(), next) <= most, next, last);
    }
    ends.last = last;
    largest = lookup(grid.sizes(), last);
  }
  ends.largest = size_of(largest, grid.features);
  ends.last = select(most < ends.smallest.count, Real(-1), ends.last);
  return ends;
}

/// The size at lg N, which within a search's tolerance of an end is that end exactly.
template <class Real>
ISOFLOP_FN Real size_at(const Ends<Real>& ends, const Real& log_size) {
  const Real tolerance(3e-10);
  return select(log_size <= ends.smallest.log + tolerance, ends.smallest.count,
                select(log_size >= ends.largest.log - tolerance, ends.largest.count, pow2(log_size)));
}

/// Where results go. A null column is not wanted.
struct Outputs {
  void* columns[field_count];
  bool wide;  ///< The answers are float64, not float32.
  std::int8_t* status;
  double* plan_size;  ///< The unrounded answer, from which the draws' regret is computed.
  double* plan_tokens;
  double* plan_choices;

  /// `room` holds three values a scenario.
  void keep_plans(double* room, std::size_t scenarios) {
    plan_size = room;
    plan_tokens = room + scenarios;
    plan_choices = room + (2 * scenarios);
  }

  template <class T = float>
  [[nodiscard]] ISOFLOP_FN T* of(Field field) const {
    return static_cast<T*>(columns[static_cast<int>(field)]);
  }
  [[nodiscard]] ISOFLOP_FN float* operator[](Field field) const { return of(field); }
};

/// Whether these results take more than one solve of a convex law.
ISOFLOP_FN bool takes_full_answer(const Grid& grid, const Outputs& outputs) {
  const auto wanted = [&](Field field) { return outputs[field] != nullptr; };
  if (wanted(Field::params_low) || wanted(Field::data_cost) || wanted(Field::data_value) ||
      wanted(Field::data_wall) || wanted(Field::regret_compute))
    return true;
  return grid.is_searched() || (grid.features.training_only && !grid.refine);
}

/// Calls `function` with Budget or Target.
template <class Function>
void with_question(Question question, Function function) {
  if (question == Question::budget) {
    function(Budget{});
  } else {
    function(Target{});
  }
}

/// Calls `function` with Budget or Target, and with the fastest features that fit the law itself.
template <class Function>
void with_form(const Grid& grid, Function function) {
  with_question(grid.question, [&](auto ask) {
    if (grid.tabled()) {
      function(ask, TabledFeatures{});
    } else {
      function(ask, grid.features);
    }
  });
}

}  // namespace isoflop::kernels
