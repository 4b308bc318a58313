#pragma once

#include <array>
#include <memory>
#include <vector>

#include "sweep/layout.hpp"

namespace isoflop {

/// Owns what a kernels::Grid points to, for one law of a study.
class HostGrid {
 public:
  HostGrid(const Layout& layout, std::size_t law, unsigned threads);
  HostGrid(const HostGrid&) = delete;
  HostGrid& operator=(const HostGrid&) = delete;

  [[nodiscard]] const kernels::Grid& grid() const { return grid_; }

  /// The grid with every pointer replaced by copy(pointer, count).
  template <class Copy>
  [[nodiscard]] kernels::Grid copied(Copy copy) const {
    kernels::Grid grid = grid_;
    for (int axis = 0; axis < Box::axes; ++axis)
      grid.axes[axis] = copy(grid.axes[axis], layout_.axis(axis).size());
    for (const float** column :
         {&grid.tables.scale, &grid.tables.term, &grid.tables.log, &grid.tables.inverse_cube_root}) {
      if (*column != nullptr) *column = copy(*column, padded_sizes_);
    }
    const double* laws = copy(laws_.data(), laws_.size());
    grid.laws = map(grid.laws, [&](const double* column) { return laws + (column - laws_.data()); });
    if (grid.quantile_count > 0) grid.quantiles = copy(grid.quantiles, grid.quantile_count);
    return grid;
  }

 private:
  void lay_out_laws(const Law& law);
  void tabulate_sizes(unsigned threads);

  const Layout& layout_;
  std::size_t padded_sizes_;
  std::vector<double> laws_;
  std::vector<std::unique_ptr<float[]>> tables_;
  kernels::Grid grid_{};
};

}  // namespace isoflop
