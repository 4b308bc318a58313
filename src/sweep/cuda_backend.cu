// The tests also compile this file as plain C++, with tests/cuda_on_host in place of the CUDA runtime.

#include "gpu/reductions.hpp"
#include "sweep/backend.hpp"
#include "sweep/host_grid.hpp"

namespace isoflop {
namespace {

using namespace kernels::gpu;  // NOLINT(google-build-using-namespace)
using kernels::Grid;
using kernels::Outputs;

/// A copy of a HostGrid in device memory.
class DeviceGrid {
 public:
  explicit DeviceGrid(const HostGrid& host) {
    const Stream stream;
    grid_ = host.copied([&]<class T>(const T* values, std::size_t count) {
      std::byte* copy = arrays_.emplace_back(count * sizeof(T)).get();
      stream.upload(copy, values, count * sizeof(T));
      return reinterpret_cast<const T*>(copy);
    });
    stream.wait();
  }

  [[nodiscard]] const Grid& grid() const { return grid_; }

 private:
  std::vector<DeviceArray<std::byte>> arrays_;
  Grid grid_{};
};

class CudaWorker final : public Worker {
 public:
  CudaWorker(const Layout& layout, const Grid& grid, const Gpu& gpu, const Tile& largest)
      : layout_(layout),
        grid_(grid),
        // Two waves of as many threads as a multiprocessor can hold.
        filling_threads_(static_cast<std::uint32_t>(gpu.multiprocessors) * 2 * 2048),
        on_device_(layout.bytes(largest)),
        on_host_(layout.bytes(largest)) {
    if (largest.landscape) return;
    const std::size_t scenarios = largest.box.scenarios();
    const std::size_t draw_solves = scenarios * grid.draw_count;
    winners_ = DeviceArray<Key>(std::max(scenarios, draw_solves));
    partial_minima_ = DeviceArray<Key>(filling_threads_);
    if (draw_solves == 0) return;
    plans_ = DeviceArray<double>(2 * scenarios);
    draw_values_ = DeviceArray<float>(draw_fields(grid.question).size() * draw_solves);
    draw_statuses_ = DeviceArray<std::int8_t>(draw_solves);
  }

  TileData compute(const Tile& tile) override {
    const TileData data{layout_, tile, on_device_.get()};
    kernels::with_question(grid_.question, [&]<class Ask>(Ask) {
      if (tile.landscape) {
        stream_.launch(static_cast<std::uint32_t>(data.size()),
                       LandscapeBody<Ask>{{grid_, tile.box, 0}, on_device_.pointer()});
        return;
      }
      solve<Ask>({grid_, tile.box, 0}, with_plans(data.outputs(Layer::point), tile.box));
      if (grid_.draw_count > 0) solve_draws<Ask>(data);
    });
    stream_.download(on_host_.get(), on_device_.get(), layout_.bytes(tile));
    stream_.wait();
    return {layout_, tile, on_host_.get()};
  }

 private:
  [[nodiscard]] Outputs with_plans(Outputs outputs, const Box& box) const {
    if (grid_.draw_count > 0) {
      outputs.plan_size = plans_.get();
      outputs.plan_tokens = plans_.get() + box.scenarios();
    }
    return outputs;
  }

  /// Scan, reduce, refine.
  template <class Ask>
  void solve(const Solves& solves, const Outputs& outputs) {
    // With too few solves to fill the GPU, several threads share each one's sizes.
    constexpr std::uint32_t fewest_sizes_per_thread = 32;
    const std::uint32_t count = solves.count();
    const std::uint32_t parts =
        std::max(1U, std::min(filling_threads_ / count, grid_.size_count / fewest_sizes_per_thread));
    const DevicePointer<Key> minima = parts > 1 ? partial_minima_.pointer() : winners_.pointer();
    if (solves.draws == 0 && grid_.tabled()) {
      stream_.launch(count * parts, ScanBody<Ask, kernels::TabledFeatures>{solves, {}, parts, minima});
    } else {
      stream_.launch(count * parts, ScanBody<Ask, kernels::Features>{solves, grid_.features, parts, minima});
    }
    if (parts > 1) reducer_.least_of_runs(minima, count, parts, winners_.pointer());
    stream_.launch(count, AnswerBody<Ask>{solves, winners_.pointer(), outputs});
  }

  template <class Ask>
  void solve_draws(const TileData& data) {
    const Solves solves{grid_, data.tile.box, grid_.draw_count};
    const std::uint32_t count = solves.count();
    const std::uint32_t scenarios = solves.box.scenarios();
    Outputs draws = with_plans({}, solves.box);
    draws.status = draw_statuses_.get();
    std::size_t column = 0;
    for (const Field field : draw_fields(grid_.question))
      draws.columns[static_cast<int>(field)] = draw_values_.get() + (count * column++);
    solve<Ask>(solves, draws);

    reducer_.feasible_shares(draws.status, scenarios, solves.draws,
                             data.outputs(Layer::point)[Field::feasible_share]);
    const Outputs kept = data.outputs(Layer::draw);
    if (kept.status != nullptr)
      stream_.launch(count, TransposeBody<std::int8_t>{draws.status, kept.status, scenarios, solves.draws});
    for (const Field field : draw_fields(grid_.question)) {
      if (kept.status != nullptr)
        stream_.launch(count, TransposeBody<float>{draws[field], kept[field], scenarios, solves.draws});
      if (grid_.quantile_count == 0) continue;
      // The winners have been refined, so their memory is free to sort in.
      stream_.launch(count, DrawKeyBody{draws[field], solves.draws, winners_.pointer()});
      reducer_.sort(winners_.pointer(), count);
      stream_.launch(scenarios * grid_.quantile_count,
                     QuantileBody{solves, winners_.pointer(), data.outputs(Layer::quantile)[field]});
    }
  }

  const Layout& layout_;
  const Grid& grid_;
  std::uint32_t filling_threads_;
  Stream stream_;
  Reducer reducer_{stream_};
  DeviceArray<std::byte> on_device_;
  PinnedBytes on_host_;
  DeviceArray<Key> winners_;
  DeviceArray<Key> partial_minima_;
  DeviceArray<double> plans_;
  DeviceArray<float> draw_values_;
  DeviceArray<std::int8_t> draw_statuses_;
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Layout& layout, unsigned threads, Gpu gpu)
      : layout_(layout), threads_(threads), gpu_(std::move(gpu)) {}

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::string device() const override { return gpu_.name; }
  // Each worker has its own stream, so while one writes, the others compute and copy.
  [[nodiscard]] Appetite appetite() const override { return {4, 16 << 20, 1 << 22, std::uint64_t{1} << 34}; }

  void load(std::size_t law) override {
    use_device(gpu_.ordinal);
    grid_.reset();
    grid_ = std::make_unique<DeviceGrid>(HostGrid(layout_, law, threads_));
  }
  [[nodiscard]] std::unique_ptr<Worker> make_worker(const Tile& largest) const override {
    use_device(gpu_.ordinal);
    return std::make_unique<CudaWorker>(layout_, grid_->grid(), gpu_, largest);
  }

 private:
  const Layout& layout_;
  unsigned threads_;
  Gpu gpu_;
  std::unique_ptr<DeviceGrid> grid_;
};

}  // namespace

Gpus find_gpus() {
  Gpus gpus = visible_gpus();
  const auto too_old = [](const Gpu& gpu) { return (gpu.major * 10) + gpu.minor < 75; };
  if (std::erase_if(gpus.usable, too_old) > 0 && gpus.usable.empty())
    gpus.problem = "the GPUs here are older than compute capability 7.5";
  return gpus;
}

std::unique_ptr<Backend> make_cuda_backend(const Layout& layout, unsigned threads, unsigned gpu) {
  const Gpus gpus = find_gpus();
  return std::make_unique<CudaBackend>(layout, threads, gpus.usable.at(gpu % gpus.usable.size()));
}

}  // namespace isoflop
