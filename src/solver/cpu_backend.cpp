#include <algorithm>
#include <optional>

#include "base/call.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "simd/simd_kernels.hpp"
#include "solver/backend.hpp"
#include "solver/host_grid.hpp"
#include "solver/selection.hpp"

namespace isoflop {
namespace {

class CpuWorker final : public Worker {
 public:
  CpuWorker(const Layout& layout, const kernels::SimdKernels& simd, const kernels::Grid& grid,
            const Tile& largest)
      : layout_(layout), simd_(simd), grid_(grid), bytes_(layout.bytes(largest)) {
    if (largest.landscape) return;
    if (!grid.refine) scratch_.resize(std::size_t{2} * largest.box.scenarios());
    if (grid.draw_count == 0) return;
    plans_.resize(std::size_t{3} * largest.box.scenarios());
    draw_statuses_.resize(grid.draw_count);
    draws_.status = draw_statuses_.data();
    for (const Field field : draw_fields(layout.study()))
      draws_.columns[static_cast<int>(field)] = draw_values_.emplace_back(grid.draw_count).data();
  }

  TileData compute(const Tile& tile) override {
    const TileData data{layout_, tile, bytes_.data()};
    grid_.columns = tile.columns;
    if (tile.landscape) {
      simd_.landscape(grid_, tile.box, data.cells());
      return data;
    }
    kernels::Outputs outputs = data.outputs(Layer::point);
    if (grid_.draw_count > 0) {
      outputs.keep_plans(plans_.data(), tile.box.scenarios());
    }
    simd_.solve(grid_, tile.box, outputs, scratch_.data());
    if (grid_.draw_count > 0) solve_draws(data, outputs);
    return data;
  }

 private:
  /// One scenario at a time, so that its draws stay in the cache until they are reduced.
  void solve_draws(const TileData& data, const kernels::Outputs& plans) {
    const std::uint32_t scenarios = data.tile.box.scenarios();
    float* feasible_shares = plans[Field::feasible_share];
    const kernels::Outputs quantiles = data.outputs(Layer::quantile);
    const std::vector<Field> fields = draw_fields(layout_.study());
    const kernels::Outputs kept = data.outputs(Layer::draw);
    for (std::uint32_t position = 0; position < scenarios; ++position) {
      checkpoint();
      simd_.solve_draws(grid_, data.tile.box, position, plans, draws_);
      const auto infeasible =
          static_cast<std::uint32_t>(std::ranges::count(draw_statuses_, status::infeasible));
      feasible_shares[position] =
          static_cast<float>(grid_.draw_count - infeasible) / static_cast<float>(grid_.draw_count);
      const auto keep = [&](const auto* values, auto* column) {
        for (std::size_t draw = 0; column != nullptr && draw < grid_.draw_count; ++draw)
          column[(draw * scenarios) + position] = values[draw];
      };
      keep(draws_.status, kept.status);
      for (const Field field : fields) {
        keep(draws_[field], kept[field]);
        if (grid_.quantile_count > 0)
          selector_.select({draws_[field], grid_.draw_count}, layout_.study().quantiles,
                           quantiles[field] + position, scenarios);
      }
    }
  }

  const Layout& layout_;
  const kernels::SimdKernels& simd_;
  kernels::Grid grid_;
  std::vector<std::byte> bytes_;
  std::vector<float> scratch_;
  std::vector<double> plans_;
  std::vector<std::vector<float>> draw_values_;
  std::vector<std::int8_t> draw_statuses_;
  kernels::Outputs draws_{};
  QuantileSelector selector_{simd_};
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Layout& layout, unsigned threads, const kernels::SimdKernels& simd)
      : layout_(layout), threads_(threads), simd_(simd) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] std::vector<std::string> devices() const override {
    return {
        formatted("{}, {}, {} thread{}", processor_name(), simd_.name, threads_, threads_ == 1 ? "" : "s")};
  }
  // A tile stays in its core's cache until it is written, and takes a few milliseconds.
  [[nodiscard]] Appetite appetite() const override {
    return {threads_, layout_.study().keep_draws ? 8U << 20 : 1U << 20, most_tile_bytes / threads_, 1 << 20,
            0.007};
  }

  void load(std::size_t law) override { grid_.emplace(layout_, law, threads_); }
  [[nodiscard]] std::unique_ptr<Worker> make_worker(unsigned /*number*/, const Tile& largest) const override {
    return std::make_unique<CpuWorker>(layout_, simd_, grid_.value().grid(), largest);
  }

 private:
  const Layout& layout_;
  unsigned threads_;
  const kernels::SimdKernels& simd_;
  std::optional<HostGrid> grid_;
};

}  // namespace

std::vector<std::string> simd_widths() {
  std::vector<std::string> names;
  for (const kernels::SimdKernels* simd : kernels::available_simd_kernels()) names.emplace_back(simd->name);
  return names;
}

std::unique_ptr<Backend> make_cpu_backend(const Layout& layout, unsigned threads, const std::string& simd) {
  for (const kernels::SimdKernels* candidate : kernels::available_simd_kernels()) {
    if (simd.empty() || simd == candidate->name)
      return std::make_unique<CpuBackend>(layout, threads, *candidate);
  }
  reject("<simd>: this processor does not run {}; choose from {}", in_quotes(simd), join(simd_widths()));
}

}  // namespace isoflop
