#pragma once

#include <vector>

#include "formulas/grid.hpp"
#include "simd/fit_sums.hpp"

namespace isoflop::kernels {

/// Tables and the columns of Grid::laws must be readable this far past their ends.
inline constexpr std::uint32_t simd_padding = 192;

/// The float32 columns of SizeTables, to be filled. A null column is not wanted.
struct TableColumns {
  float* scale;
  float* term;
  float* log;
  float* inverse_cube_root;
};

struct ModelColumns {
  std::uint32_t count;
  const double* params;
  const double* tokens;
  const double* unique_tokens;
  const double* repeat_decay;
};

/// The CPU's loops, compiled for one instruction set.
struct SimdKernels {
  const char* name;
  std::uint32_t register_lanes;
  void (*tabulate)(const Grid& grid, std::uint32_t begin, std::uint32_t end, const TableColumns& columns);
  /// Solves each scenario of a box under the law itself. `scratch` has room for two floats a scenario, if the
  /// sizes are a list.
  void (*solve)(const Grid& grid, const Box& box, const Outputs& outputs, float* scratch);
  /// Solves one of those under each draw. `plans` is where the law's own answers went.
  void (*solve_draws)(const Grid& grid, const Box& box, std::uint32_t position, const Outputs& plans,
                      const Outputs& outputs);
  /// Takes about ten passes over the values for each quantile, and leaves out those that are NaN.
  void (*count_quantiles)(const float* values, std::uint32_t count, const double* quantiles,
                          std::uint32_t quantile_count, float* results, std::size_t stride);
  /// Whether every value is from low to high, or is one of the two others. NaN is not.
  bool (*all_within)(const double* values, std::uint32_t count, double low, double high, double least,
                     double most);
  void (*losses)(const LawTerms<double>& law, Features features, const ModelColumns& models, double* losses);
  /// The same for a program. `inputs` are its constants and then its choices.
  void (*run_losses)(const Program& program, const double* inputs, const ModelColumns& models,
                     double* losses);
  void (*landscape)(const Grid& grid, const Box& box, float* cells);
  void (*sum_fit)(const FitModel& model, const FitRows& rows, FitSums& sums);
};

/// The instruction sets that this processor runs, the widest first.
const std::vector<const SimdKernels*>& available_simd_kernels();

}  // namespace isoflop::kernels
