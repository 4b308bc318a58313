#pragma once

#include <vector>

#include "formulas/grid.hpp"
#include "simd/fit_sums.hpp"

namespace isoflop::kernels {

/// Tables and the columns of
/// Grid::laws must be readable this far past their ends.
inline constexpr std::uint32_t simd_padding = 128;

/// The float32 columns of SizeTables, to be filled. A null column is not wanted.
struct TableColumns {
  float* scale;
  float* term;
  float* log;
  float* inverse_cube_root;
};

/// The CPU's loops, compiled for one instruction set.
struct SimdKernels {
  const char* name;
  void (*tabulate)(const Grid& grid, std::uint32_t begin, std::uint32_t end, const TableColumns& columns);
  /// Solves each scenario of a box under the law itself.
  void (*solve)(const Grid& grid, const Box& box, const Outputs& outputs);
  /// Solves one scenario under each draw. The plan is the law's own answer.
  void (*solve_draws)(const Grid& grid, const Scenario& scenario, double plan_size, double plan_tokens,
                      const Outputs& outputs);
  void (*landscape)(const Grid& grid, const Box& box, float* cells);
  void (*sum_fit)(const FitModel& model, const FitRows& rows, FitSums& sums);
};

/// The instruction sets that this processor runs, the widest first.
const std::vector<const SimdKernels*>& available_simd_kernels();

}  // namespace isoflop::kernels
