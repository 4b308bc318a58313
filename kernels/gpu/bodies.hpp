#pragma once

// What one CUDA thread does. No body uses shared memory, shuffles or barriers, so that the tests can
// run each as a plain loop.

#include <cstring>

#include "formulas/answer.hpp"
#include "formulas/quantile.hpp"
#include "gpu/memory.hpp"

namespace isoflop::kernels::gpu {

/// A float that is not negative, then a number: one integer that orders by the first and then the second.
using Key = std::uint64_t;

ISOFLOP_FN std::uint32_t bits_of(float value) {
  std::uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}
ISOFLOP_FN float float_of(Key low_half) {
  const auto bits = static_cast<std::uint32_t>(low_half);
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}
ISOFLOP_FN Key make_key(std::uint32_t high, std::uint32_t low) { return (Key{high} << 32) | low; }

/// The solves of a tile: one per scenario, or one per draw of each scenario with the draws adjacent.
struct Solves {
  Grid grid;  ///< Points into device memory.
  Box box;
  std::uint32_t draws;  ///< 0 for the law itself.

  [[nodiscard]] ISOFLOP_FN std::uint32_t count() const { return box.scenarios() * (draws == 0 ? 1 : draws); }

  template <class Ask>
  [[nodiscard]] ISOFLOP_FN Problem<double> problem(std::uint32_t solve) const {
    const std::uint32_t row = draws == 0 ? 0 : 1 + (solve % draws);
    const LawTerms<double> law = map(grid.laws, [row](const double* column) { return column[row]; });
    const Scenario scenario = scenario_at(grid, box, draws == 0 ? solve : solve / draws);
    return draws == 0 ? make_problem<Ask::question>(law, scenario, grid.features, grid.attention_scale)
                      : problem_of_draw<Ask>(grid, law, scenario);
  }
};

inline constexpr int scan_group = 4;

/// Scans one of `parts` interleaved shares of a solve's sizes, and leaves its least objective and index.
template <class Ask, class AnyFeatures>
struct ScanBody {
  Solves solves;
  AnyFeatures features;
  std::uint32_t parts;
  DevicePointer<Key> minima;

  ISOFLOP_FN void operator()(std::uint32_t thread) const {
    const Problem<float> problem = narrow(solves.problem<Ask>(thread / parts));
    const auto size_at = [this](std::uint32_t index, int offset) {
      return solves.grid.tables.size(
          features, [=](const float* column) { return aligned_to_16(column + index)[offset]; });
    };
    const Least<float> least = scan<Ask, scan_group>(problem, features, size_at, solves.grid.size_count,
                                                     (thread % parts) * scan_group, parts * scan_group);
    minima[thread] = make_key(bits_of(least.objective), static_cast<std::uint32_t>(least.index));
  }
};

/// Refines a solve's winner and stores what is wanted of it.
template <class Ask>
struct AnswerBody {
  Solves solves;
  DevicePointer<Key> winners;
  Outputs outputs;  ///< Points into device memory. Its plan is written for the law, and read for its draws.

  ISOFLOP_FN void operator()(std::uint32_t solve) const {
    const Grid& grid = solves.grid;
    const Problem<double> problem = solves.problem<Ask>(solve);
    const Least<float> least{float_of(winners[solve] >> 32),
                             static_cast<float>(static_cast<std::uint32_t>(winners[solve]))};
    const Answer<double> answer = answer_from<Ask>(problem, grid, widen(least.index));

    const auto wanted = [this](Field field) { return outputs[field] != nullptr; };
    const auto put = [this, solve](Field field, double value) { outputs[field][solve] = narrow(value); };
    report<Ask>(problem, grid, answer, wanted, put);
    report_scan<Ask>(problem, grid, least, wanted, put);
    outputs.status[solve] = static_cast<std::int8_t>(answer.status);
    if (wanted(Field::regret)) {
      const std::uint32_t scenario = solve / solves.draws;
      put(Field::regret, regret_of(problem, grid.features, answer, outputs.plan_size[scenario],
                                   outputs.plan_tokens[scenario]));
    } else if (solves.draws == 0 && outputs.plan_size != nullptr) {
      outputs.plan_size[solve] = answer.point.size;
      outputs.plan_tokens[solve] = answer.point.tokens;
    }
  }
};

template <class Ask>
struct LandscapeBody {
  Solves solves;
  DevicePointer<std::byte> tile;

  ISOFLOP_FN void operator()(std::uint32_t cell) const {
    const std::uint32_t width = solves.box.count[Box::size_axis];
    const double size = solves.grid.sizes()[solves.box.start[Box::size_axis] + (cell % width)];
    reinterpret_cast<float*>(tile.get())[cell] =
        narrow(landscape_cell<Ask>(solves.problem<Ask>(cell / width), solves.grid.features, size));
  }
};

/// From [scenario][draw], in which draws are solved, to [draw][scenario], in which they are stored.
template <class T>
struct TransposeBody {
  const T* from;
  T* to;
  std::uint32_t scenarios;
  std::uint32_t draws;

  ISOFLOP_FN void operator()(std::uint32_t at) const {
    to[at] = from[((at % scenarios) * draws) + (at / scenarios)];
  }
};

/// Keys that sort each scenario's draws in place, with the infeasible ones last.
struct DrawKeyBody {
  const float* values;
  std::uint32_t draws;
  DevicePointer<Key> keys;

  ISOFLOP_FN void operator()(std::uint32_t solve) const {
    keys[solve] = make_key(solve / draws, bits_of(values[solve]));
  }
};

struct QuantileBody {
  Solves solves;
  DevicePointer<Key> sorted;
  float* quantiles;  ///< [quantile][scenario]

  ISOFLOP_FN void operator()(std::uint32_t at) const {
    const std::uint32_t scenarios = solves.box.scenarios();
    const Key* keys = sorted.get() + (std::size_t{at % scenarios} * solves.draws);
    std::uint32_t feasible = 0;
    for (std::uint32_t end = solves.draws; feasible < end;) {
      const std::uint32_t middle = (feasible + end) / 2;
      if (static_cast<std::uint32_t>(keys[middle]) <= infinity_bits) {
        feasible = middle + 1;
      } else {
        end = middle;
      }
    }
    if (feasible == 0) {
      quantiles[at] = narrow(not_a_number);
      return;
    }
    const Ranks ranks = Ranks::of(solves.grid.quantiles[at / scenarios], feasible);
    quantiles[at] = ranks.interpolate(float_of(keys[ranks.below]), float_of(keys[ranks.above]));
  }
};

}  // namespace isoflop::kernels::gpu
