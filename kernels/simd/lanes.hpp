#pragma once

// The Packs of the instruction set that is being compiled, and how scenarios get into their lanes.
// Each set has a namespace of its own, so the linker cannot hand wide code to a narrow processor.

#include "simd/pack_math.hpp"
#include "simd/simd_kernels.hpp"

namespace isoflop::kernels::ISOFLOP_SIMD {

#ifdef __AVX512DQ__
using Arch = xsimd::avx512dq;
#elif defined(__AVX2__)
using Arch = xsimd::fma3<xsimd::avx2>;
#else
using Arch = xsimd::default_arch;
#endif

inline constexpr std::uint32_t register_lanes = xsimd::batch<float, Arch>::size;
inline constexpr std::uint32_t lanes = 2 * register_lanes;
static_assert(4 * lanes <= simd_padding);
using Floats = Pack<float, Arch, lanes>;
using Doubles = Pack<double, Arch, lanes>;

/// In fit_loop.cpp and search_loops.cpp.
void sum_fit(const FitModel& model, const FitRows& rows, FitSums& sums);
void search(const Grid& grid, const Box& box, const Outputs& outputs);
void search_draws(const Grid& grid, const Box& box, std::uint32_t position, const Outputs& plans,
                  const Outputs& outputs);
void search_landscape(const Grid& grid, const Box& box, float* cells);
void run_losses(const Program& program, const double* inputs, const ModelColumns& models, double* losses);

inline std::uint32_t lanes_used(std::uint32_t remaining) { return remaining < lanes ? remaining : lanes; }

template <class T>
[[gnu::noinline]] void store_few(Doubles values, T* to, std::uint32_t count) {
  for (std::uint32_t lane = 0; lane < count; ++lane) to[lane] = static_cast<T>(values[lane]);
}

template <class T>
void store_some(const Doubles& values, T* to, std::uint32_t count) {
  if (count == lanes) {
    values.store_as(to);
  } else {
    store_few(values, to, count);
  }
}

template <class T>
[[gnu::noinline]] Pack<T, Arch, lanes> load_few(const T* from, std::uint32_t count) {
  T values[lanes];
  for (std::uint32_t lane = 0; lane < lanes; ++lane) values[lane] = from[lane < count ? lane : count - 1];
  return Pack<T, Arch, lanes>::load(values);
}

/// Lanes past `count` repeat the last value.
template <class T>
Pack<T, Arch, lanes> load_some(const T* from, std::uint32_t count) {
  return count == lanes ? Pack<T, Arch, lanes>::load(from) : load_few(from, count);
}

/// One axis's values for consecutive scenarios of a box. It wraps round, so spare lanes are harmless.
class AxisReader {
 public:
  AxisReader() = default;
  AxisReader(const Grid& grid, const Box& box, int axis)
      : column_(grid.columns.of[axis]),
        values_(grid.axes[axis] + (column_ == nullptr ? box.start[axis] : 0)),
        count_(box.count[axis]),
        run_(box.scenarios_from(axis + 1)),
        left_(run_) {}

  [[nodiscard]] bool varies() const { return column_ != nullptr || count_ > 1; }

  /// Puts the next pack's values in the place of the last one's. Returns false if they are the same.
  bool next(std::uint32_t position, std::uint32_t count, Doubles& values) {
    const std::uint32_t last = std::exchange(held_, nothing);
    if (column_ != nullptr) {
      values = load_some(column_ + position, count);
      return true;
    }
    const bool in_one_run = count_ == 1 || left_ >= lanes;
    if (!in_one_run && (run_ > 1 || count_ - index_ < lanes)) {
      values = pieced();
      return true;
    }
    held_ = index_;
    if (held_ != last) values = in_one_run ? Doubles(values_[index_]) : Doubles::load(values_ + index_);
    if (!in_one_run) {
      index_ = index_ + lanes == count_ ? 0 : index_ + lanes;
    } else if (count_ > 1) {
      pass(lanes);
    }
    return held_ != last;
  }

 private:
  [[gnu::noinline]] Doubles pieced() {
    double values[2 * lanes];
    for (std::uint32_t lane = 0; lane < lanes;) {
      std::uint32_t taken = 0;
      if (run_ == 1) {
        taken = count_ - index_ < lanes - lane ? count_ - index_ : lanes - lane;
        for (std::uint32_t i = 0; i < taken; ++i) values[lane + i] = values_[index_ + i];
        index_ += taken;
      } else {
        taken = left_ < lanes - lane ? left_ : lanes - lane;
        Doubles(values_[index_]).store(values + lane);
        pass(taken);
      }
      if (index_ == count_) index_ = 0;
      lane += taken;
    }
    return Doubles::load(values);
  }

  /// Moves on within a run of one value.
  void pass(std::uint32_t scenarios) {
    left_ -= scenarios;
    if (left_ > 0) return;
    left_ = run_;
    index_ = index_ + 1 == count_ ? 0 : index_ + 1;
  }

  const double* column_;
  const double* values_;
  std::uint32_t count_;
  std::uint32_t run_;
  std::uint32_t left_;
  std::uint32_t index_ = 0;
  static constexpr std::uint32_t nothing = ~0U;
  std::uint32_t held_ = nothing;  ///< The index at which the last pack was read in one piece.
};

/// Reads the law's own row for each of a pack's scenarios.
class LawRows {
 public:
  LawRows(const Grid& grid, const Box& box, std::uint32_t position, std::uint32_t count)
      : first_(grid.law_row(box, position)), same_(first_ == grid.law_row(box, position + count - 1)) {
    for (std::uint32_t lane = 0; !same_ && lane < lanes; ++lane)
      rows_[lane] = grid.law_row(box, position + (lane < count ? lane : count - 1));
  }

  /// Consecutive rows.
  explicit LawRows(std::uint32_t first) : first_(first), same_(false) {
    for (std::uint32_t lane = 0; lane < lanes; ++lane) rows_[lane] = first + lane;
  }

  template <class T>
  Pack<T, Arch, lanes> operator()(const T* column) const {
    return same_ ? Pack<T, Arch, lanes>(column[first_]) : gathered(column);
  }

  template <class T>
  [[nodiscard]] LawTerms<Pack<T, Arch, lanes>> terms(const LawTerms<const T*>& columns) const {
    if (!same_) return gathered(columns);
    return map(columns, [this](const T* column) { return Pack<T, Arch, lanes>(column[first_]); });
  }

 private:
  template <class T>
  [[nodiscard]] ISOFLOP_STAGE LawTerms<Pack<T, Arch, lanes>> gathered(
      const LawTerms<const T*>& columns) const {
    return map(columns, [this](const T* column) { return gathered(column); });
  }

  template <class T>
  [[nodiscard, gnu::noinline]] Pack<T, Arch, lanes> gathered(const T* column) const {
    T values[lanes];
    for (std::uint32_t lane = 0; lane < lanes; ++lane) values[lane] = column[rows_[lane]];
    return Pack<T, Arch, lanes>::load(values);
  }

  std::uint32_t first_;
  bool same_;
  std::uint32_t rows_[lanes];
};

/// A pack of a box's scenarios.
struct Scenarios {
  ScenarioOf<Doubles> values;
  LawRows law;
  std::uint32_t position;
  std::uint32_t count;
  ScenarioOf<bool> changed{};  ///< Whether the values may differ from the last pack's.
};

template <class Visit>
void for_each_pack(const Grid& grid, const Box& box, Visit visit) {
  AxisReader axes[scenario_axes];
  for (int axis = 0; axis < scenario_axes; ++axis) axes[axis] = {grid, box, axis};
  const std::uint32_t total = box.scenarios();
  const std::uint32_t first = lanes_used(total);
  Scenarios pack{{}, {grid, box, 0, first}, 0, first};
  while (true) {
    pack.changed = make_scenario([&](int axis) {
      return (pack.position == 0 || axes[axis].varies()) &&
             axes[axis].next(pack.position, pack.count, reinterpret_cast<Doubles*>(&pack.values)[axis]);
    });
    visit(std::as_const(pack));
    pack.position += lanes;
    if (pack.position >= total) return;
    pack.count = lanes_used(total - pack.position);
    if (grid.variants > 1) pack.law = {grid, box, pack.position, pack.count};
  }
}

/// The ends of each pack's sizes, worked out once if all scenarios share them.
class EndsReader {
 public:
  explicit EndsReader(const Grid& grid) : grid_(grid) {}

  [[nodiscard]] bool varies() const {
    return grid_.limits_memory || grid_.columns.of[Columns::smallest_size] != nullptr ||
           grid_.columns.of[Columns::largest_size] != nullptr;
  }

  const Ends<Doubles>& at(const Scenarios& pack) {
    if (pack.position == 0 || varies()) read(pack);
    return ends_;
  }

 private:
  ISOFLOP_STAGE void read(const Scenarios& pack) {
    ends_ = ends_of(grid_, pack.values.max_memory,
                    [&](const double* column) { return load_some(column + pack.position, pack.count); });
  }

  const Grid& grid_;
  Ends<Doubles> ends_;
};

/// Where a pack's results go.
struct PackOutputs {
  const Outputs& outputs;
  std::uint32_t position;
  std::uint32_t count;

  [[nodiscard]] auto wanted() const {
    return [this](Field field) { return outputs[field] != nullptr; };
  }
  [[nodiscard]] auto put() const {
    return [this](Field field, const Doubles& values) {
      outputs.wide ? store_some(values, outputs.of<double>(field) + position, count)
                   : store_some(values, outputs[field] + position, count);
    };
  }
  void put_plan(const Doubles& status, const Doubles& size, const Doubles& tokens,
                const Doubles& choices) const {
    store_some(status, outputs.status + position, count);
    if (outputs.plan_size == nullptr) return;
    store_some(size, outputs.plan_size + position, count);
    store_some(tokens, outputs.plan_tokens + position, count);
    store_some(choices, outputs.plan_choices + position, count);
  }
};

/// For a grid of one variant.
inline LawTerms<Doubles> own_law(const Grid& grid) {
  return map(grid.laws, [](const double* column) { return Doubles(column[0]); });
}

template <class Ask>
Problem<Doubles> problems_of(const Grid& grid, const Scenarios& pack) {
  return make_problem<Ask::question>(pack.law.terms(grid.laws), pack.values, grid.features,
                                     grid.attention_scale);
}

inline Problem<Floats> narrow_own(const Grid& grid, const Scenarios& pack, const Problem<Doubles>& problems) {
  return narrow(problems, pack.law.terms(grid.rough_laws), grid.features);
}

inline ScenarioOf<Doubles> in_every_lane(const Scenario& scenario) {
  return make_scenario([&](int axis) { return Doubles(value_on(scenario, axis)); });
}

template <class To, class From>
Problem<To> in_every_lane(const Problem<From>& problems, std::uint32_t lane) {
  return map(problems, [&](const From& values) { return To(values[lane]); });
}

}  // namespace isoflop::kernels::ISOFLOP_SIMD
