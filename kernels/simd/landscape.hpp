#pragma once

#include "formulas/answer.hpp"
#include "simd/lanes.hpp"

namespace isoflop::kernels::ISOFLOP_SIMD {

/// A stretch of the size axis in float64, worked out once for many scenarios.
struct SizeStrip {
  static constexpr std::uint32_t most_packs = 16;
  Size<Doubles> packs[most_packs];
  std::uint32_t width;

  void fill(const Grid& grid, const double* sizes, std::uint32_t count) {
    width = count < most_packs * lanes ? count : most_packs * lanes;
    for (std::uint32_t offset = 0; offset < width; offset += lanes) {
      Size<Doubles>& pack = packs[offset / lanes];
      pack = size_of(load_some(sizes + offset, lanes_used(width - offset)), grid.features);
      pack.term = size_term_of_log_worth(own_law(grid), pack.log);
    }
  }
};

/// Takes the place of a Walk in a question's scan, and stores each cell instead of keeping the least.
template <class Ask>
struct RowWriter {
  const Problem<Doubles>& problem;
  Features features;
  const SizeStrip& strip;
  float* row;
  std::uint32_t offset = 0;

  [[nodiscard]] bool more() const { return offset < strip.width; }
  [[nodiscard]] const Size<Doubles>& first() const { return strip.packs[offset / lanes]; }
  [[nodiscard]] const Size<Doubles>& last() const { return first(); }
  void skip() { store(Doubles(not_a_number)); }
  template <class Objective>
  void offer(Objective objective_of) {
    store(stored_objective<Ask>(problem, features, objective_of(first())));
  }

  void store(const Doubles& values) {
    store_some(values, row + offset, lanes_used(strip.width - offset));
    offset += lanes;
  }
};

template <class Ask, class AnyFeatures>
ISOFLOP_STAGE void fill_landscape(const Grid& grid, AnyFeatures features, const Box& box, float* cells) {
  const double* sizes = grid.sizes() + box.start[Box::size_axis];
  const std::uint32_t width = box.count[Box::size_axis];
  SizeStrip strip;
  for_each_pack(
      grid, box, [&](const ScenarioOf<Doubles>& scenarios, std::uint32_t position, std::uint32_t count) {
        const Problem<Doubles> problems = problems_of<Ask>(grid, scenarios);
        float* rows = cells + (std::size_t{position} * width);
        // Whole packs of sizes go a scenario at a time, and a few left over go a size at a time.
        const std::uint32_t along = width % lanes < count / 2 ? width - (width % lanes) : width;
        for (std::uint32_t start = 0; start < along; start += strip.width) {
          strip.fill(grid, sizes + start, along - start);
          for (std::uint32_t lane = 0; lane < count; ++lane) {
            const Problem<Doubles> problem = in_every_lane<Doubles>(problems, lane);
            RowWriter<Ask> writer{problem, grid.features, strip, rows + (std::size_t{lane} * width) + start};
            Ask::scan(problem, features, writer);
            while (writer.more()) writer.skip();
          }
        }
        for (std::uint32_t size = along; size < width; ++size) {
          const Floats column = narrow(landscape_cell<Ask>(problems, grid.features, Doubles(sizes[size])));
          for (std::uint32_t lane = 0; lane < count; ++lane)
            rows[(std::size_t{lane} * width) + size] = column[lane];
        }
      });
}

}  // namespace isoflop::kernels::ISOFLOP_SIMD
