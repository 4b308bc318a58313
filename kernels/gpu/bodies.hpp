#pragma once

// What one CUDA thread does, on its own. Every pointer is into device memory.

#include <cstring>

#include "device_code.hpp"
#include "formulas/landscape.hpp"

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
  Grid grid;
  Box box;
  std::uint32_t draws;  ///< 0 for the law itself.

  [[nodiscard]] ISOFLOP_FN std::uint32_t count() const { return box.scenarios() * (draws == 0 ? 1 : draws); }

  [[nodiscard]] ISOFLOP_FN std::uint32_t scenario_of(std::uint32_t solve) const {
    return draws == 0 ? solve : solve / draws;
  }

  /// Turns a column of the law's table into this solve's entry.
  [[nodiscard]] ISOFLOP_FN auto reader(std::uint32_t solve) const {
    const std::uint32_t row = grid.law_row(box, scenario_of(solve)) + (draws == 0 ? 0 : 1 + (solve % draws));
    return [row](const auto* column) { return column[row]; };
  }

  template <class T>
  [[nodiscard]] ISOFLOP_FN LawTerms<T> law(const LawTerms<const T*>& columns, std::uint32_t solve) const {
    return map(columns, reader(solve));
  }

  [[nodiscard]] ISOFLOP_FN Ends<double> ends(std::uint32_t solve) const {
    const std::uint32_t position = scenario_of(solve);
    return ends_of(grid, grid.limits_memory ? scenario_at(grid, box, position).max_memory : infinity,
                   [position](const double* column) { return column[position]; });
  }

  template <class Ask>
  [[nodiscard]] ISOFLOP_FN Problem<double> problem(std::uint32_t solve) const {
    const LawTerms<double> terms = law(grid.laws, solve);
    Scenario scenario = scenario_at(grid, box, scenario_of(solve));
    if (draws > 0 && grid.own_decay) scenario.repeat_decay = terms.repeat_decay;
    return make_problem<Ask::question>(terms, scenario, grid.features, grid.attention_scale);
  }

  [[nodiscard]] ISOFLOP_FN Problem<float> rough(const Problem<double>& problem, std::uint32_t solve) const {
    return narrow(problem, law(grid.rough_laws, solve), grid.features);
  }
};

/// Where a solve's results go.
struct SolveOutputs {
  const Outputs& outputs;
  std::uint32_t solve;

  [[nodiscard]] ISOFLOP_FN auto wanted() const {
    return [this](Field field) { return outputs[field] != nullptr; };
  }
  [[nodiscard]] ISOFLOP_FN auto put() const {
    return [this](Field field, double value) {
      if (outputs.wide) {
        outputs.of<double>(field)[solve] = value;
      } else {
        outputs[field][solve] = narrow(value);
      }
    };
  }
};

inline constexpr int scan_group = 4;

/// Scans one of `parts` interleaved shares of a solve's sizes, and leaves its least objective and index.
template <class Ask, class AnyFeatures>
struct ScanBody {
  Solves solves;
  AnyFeatures features;
  std::uint32_t parts;
  Key* minima;

  ISOFLOP_FN void operator()(std::uint32_t thread) const {
    const Problem<float> problem = solves.rough(solves.problem<Ask>(thread / parts), thread / parts);
    const auto size_at = [this](std::uint32_t index, int offset) {
      return solves.grid.tables.size(features, [=](const float* column) {
        const float4 four = load_four(column + index);
        const float entries[scan_group]{four.x, four.y, four.z, four.w};
        return entries[offset];
      });
    };
    const Least<float> least = scan<Ask, scan_group>(problem, features, size_at, solves.grid.size_count,
                                                     (thread % parts) * scan_group, parts * scan_group);
    minima[thread] = make_key(bits_of(least.objective), static_cast<std::uint32_t>(least.index));
  }
};

/// Finds a solve's float64 answer, and stores what is wanted of it.
template <class Ask, bool in_range>
struct AnswerBody {
  Solves solves;
  Outputs outputs;    ///< Its plan is written for the law, and read for its draws.
  const Key* minima;  ///< For a list: `parts` to a solve.
  std::uint32_t parts;

  ISOFLOP_FN void operator()(std::uint32_t solve) const {
    const Grid& grid = solves.grid;
    const Problem<double> problem = solves.problem<Ask>(solve);
    const SolveOutputs to{outputs, solve};
    const auto wanted = to.wanted();
    const auto put = to.put();
    const std::uint32_t scenario = solves.scenario_of(solve);
    const Ends<double> ends = solves.ends(solve);

    Answer<double> answer{};
    if constexpr (in_range) {
      answer = answer_in_range<Ask>(problem, solves.rough(problem, solve), grid, ends);
    } else {
      const Least<float> least = winner(solve);
      report_scan<Ask>(problem, grid, least, wanted, put);
      answer = answer_in_list<Ask>(problem, grid, ends, widen(least.index));
    }
    report<Ask>(problem, grid, answer, wanted, put);
    outputs.status[solve] = static_cast<std::int8_t>(answer.status);
    if (wanted(Field::regret)) {
      put(Field::regret,
          regret_of(problem, grid.features, answer,
                    planned_in(problem, outputs.plan_size[scenario], outputs.plan_tokens[scenario])));
    } else if (solves.draws == 0 && outputs.plan_size != nullptr) {
      outputs.plan_size[solve] = answer.point.size;
      outputs.plan_tokens[solve] = answer.point.tokens;
      outputs.plan_choices[solve] = 0;
    }
  }

  [[nodiscard]] ISOFLOP_FN Least<float> winner(std::uint32_t solve) const {
    Key least = ~Key{0};
    for (std::uint32_t at = solve * parts; at < (solve + 1) * parts; ++at)
      least = minima[at] < least ? minima[at] : least;
    return {float_of(least >> 32), static_cast<float>(static_cast<std::uint32_t>(least))};
  }
};

/// Works out the sizes of a landscape's tile, once for all of its scenarios.
struct SizeBody {
  Solves solves;
  Size<double>* sizes;

  ISOFLOP_FN void operator()(std::uint32_t index) const {
    const Grid& grid = solves.grid;
    sizes[index] = size_with_term(solves.law(grid.laws, 0), grid.features,
                                  grid.sizes()[solves.box.start[Box::size_axis] + index]);
  }
};

/// Fills one of `parts` interleaved shares of a scenario's cells.
template <class Ask, class AnyFeatures>
struct LandscapeBody {
  Solves solves;
  AnyFeatures features;
  std::uint32_t parts;
  const Size<double>* sizes;
  float* cells;

  ISOFLOP_FN void operator()(std::uint32_t thread) const {
    const std::uint32_t width = solves.box.count[Box::size_axis];
    float* row = cells + (std::size_t{thread / parts} * width);
    write_cells<Ask>(solves.problem<Ask>(thread / parts), solves.grid, features, sizes, thread % parts, width,
                     parts, [row](std::uint32_t index, double value) { row[index] = narrow(value); });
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

/// Shows that a card runs this build's code.
struct ProbeBody {
  std::uint32_t* number;

  ISOFLOP_FN void operator()(std::uint32_t /*thread*/) const { ++*number; }
};

}  // namespace isoflop::kernels::gpu
