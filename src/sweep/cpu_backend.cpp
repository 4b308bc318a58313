#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "base/threads.hpp"
#include "simd/simd_kernels.hpp"
#include "sweep/backend.hpp"
#include "sweep/host_grid.hpp"

namespace isoflop {
namespace {

class CpuWorker final : public Worker {
 public:
  CpuWorker(const Layout& layout, const kernels::SimdKernels& simd, const kernels::Grid& grid,
            const Tile& largest)
      : layout_(layout), simd_(simd), grid_(grid), bytes_(layout.bytes(largest)) {}

  TileData compute(const Tile& tile) override {
    const TileData data{layout_, tile, bytes_.data()};
    if (tile.landscape) {
      simd_.landscape(grid_, tile.box, data.cells());
    } else {
      simd_.solve(grid_, tile.box, data.outputs(Layer::point));
    }
    return data;
  }

 private:
  const Layout& layout_;
  const kernels::SimdKernels& simd_;
  const kernels::Grid& grid_;
  std::vector<std::byte> bytes_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend(const Layout& layout, unsigned threads, const kernels::SimdKernels& simd)
      : layout_(layout), threads_(threads), simd_(simd) {}

  [[nodiscard]] std::string name() const override { return "cpu"; }
  [[nodiscard]] std::string device() const override {
    return fmt::format("{}, {}, {} thread{}", processor_name(), simd_.name, threads_,
                       threads_ == 1 ? "" : "s");
  }
  // A tile stays in its core's cache until it is written, and takes a few milliseconds.
  [[nodiscard]] Appetite appetite() const override {
    return {threads_, layout_.study().keep_draws ? 8U << 20 : 1U << 20, 1 << 20, 1 << 25};
  }

  void load(std::size_t law) override { grid_.emplace(layout_, law, threads_); }
  [[nodiscard]] std::unique_ptr<Worker> make_worker(const Tile& largest) const override {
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
  reject("--simd: this processor does not run {}; choose from {}", in_quotes(simd), join(simd_widths()));
}

}  // namespace isoflop
