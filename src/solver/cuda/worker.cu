// The tests also compile this file as plain C++, with tests/cuda_on_host in place of a GPU.

#include "gpu/full_bodies.hpp"
#include "gpu/quantile_body.hpp"
#include "gpu/reductions.hpp"
#include "gpu_code.hpp"
#include "solver/cuda/worker.hpp"

namespace isoflop {
namespace {

using namespace kernels::gpu;  // NOLINT(google-build-using-namespace)
using kernels::Grid;
using kernels::Outputs;

/// Two waves of as many threads as a multiprocessor can hold.
std::uint32_t filling_threads(const Gpu& gpu) {
  return static_cast<std::uint32_t>(gpu.multiprocessors) * 2 * 2048;
}

/// Room for the slots of as many threads as are of use, up to a size that a card's cache can mostly hold.
std::size_t slots_for(const Layout& layout, const Gpu& gpu, const Tile& largest) {
  constexpr std::size_t most = (32 << 20) / sizeof(double);
  const std::size_t solves =
      volume(largest.box) * (largest.landscape ? 1 : std::max<std::size_t>(1, layout.study().draw_count()));
  return std::min(most, layout.most_slots() * std::min<std::size_t>(solves, filling_threads(gpu)));
}

/// Stands in for a DeviceArray, to add up what Buffers would take.
template <class T>
struct Footprint {
  explicit Footprint(std::size_t size) : bytes(size * sizeof(T)) {}
  std::size_t bytes;
};

template <template <class> class Array>
struct Buffers {
  Buffers(const Layout& layout, const Gpu& gpu, const Tile& largest)
      : scenarios(largest.landscape ? 0 : largest.box.scenarios()),
        draw_solves(scenarios * layout.study().draw_count()),
        scanned(layout.study().refines() ? 0 : std::max(scenarios, draw_solves)),
        tile(layout.bytes(largest)),
        columns(layout.rows() != nullptr ? kernels::Columns::count * scenarios : 0),
        sizes(largest.landscape ? largest.box.count[Box::size_axis] : 0),
        winners(scanned),
        partial_minima(scanned > 0 ? filling_threads(gpu) : 0),
        plans(draw_solves > 0 ? 3 * scenarios : 0),
        slots(slots_for(layout, gpu, largest)),
        draw_values(draw_fields(layout.study()).size() * draw_solves),
        draw_statuses(draw_solves),
        spare_draws(draw_solves) {}

  std::size_t scenarios;
  std::size_t draw_solves;
  std::size_t scanned;
  Array<std::byte> tile;
  Array<double> columns;
  Array<kernels::Size<double>> sizes;
  Array<Key> winners;
  Array<Key> partial_minima;
  Array<double> plans;
  Array<double> slots;
  Array<float> draw_values;
  Array<std::int8_t> draw_statuses;
  Array<std::uint32_t> spare_draws;
};

class CudaWorker final : public Worker {
 public:
  CudaWorker(const Layout& layout, const Grid& grid, const Gpu& gpu, const Tile& largest)
      : layout_(layout),
        grid_(grid),
        filling_threads_(filling_threads(gpu)),
        buffers_(layout, gpu, largest),
        on_host_(layout.bytes(largest)) {}

  TileData compute(const Tile& tile) override {
    const TileData data{layout_, tile, buffers_.tile.get()};
    upload_columns(tile);
    kernels::with_form(grid_, [&]<class Ask>(Ask, auto features) {
      const Solves solves{grid_, tile.box, 0};
      if (tile.landscape) {
        fill_landscape<Ask>(solves, features, data);
        return;
      }
      solve<Ask>(solves, features, with_plans(data.outputs(Layer::point), tile.box));
      if (grid_.draw_count > 0) solve_draws<Ask>(data);
    });
    stream_.download(on_host_.get(), data.bytes, layout_.bytes(tile));
    stream_.wait();
    return {layout_, tile, on_host_.get()};
  }

 private:
  void upload_columns(const Tile& tile) {
    for (int number = 0; number < kernels::Columns::count; ++number) {
      if (tile.columns.of[number] == nullptr) continue;
      double* on_device = buffers_.columns.get() + (buffers_.scenarios * static_cast<std::size_t>(number));
      stream_.upload(on_device, tile.columns.of[number], tile.box.scenarios() * sizeof(double));
      grid_.columns.of[number] = on_device;
    }
  }

  [[nodiscard]] Slots slots_of(std::uint32_t pieces) const {
    const auto fitting = static_cast<std::uint32_t>(buffers_.slots.size() / grid_.search.program.slots);
    return {buffers_.slots.get(), std::min(pieces, fitting)};
  }

  [[nodiscard]] Outputs with_plans(Outputs outputs, const Box& box) const {
    if (grid_.draw_count > 0) outputs.keep_plans(buffers_.plans.get(), box.scenarios());
    return outputs;
  }

  template <class Ask, class AnyFeatures>
  void fill_landscape(const Solves& solves, AnyFeatures features, const TileData& data) {
    if (grid_.is_searched()) {
      const Slots slots = slots_of(static_cast<std::uint32_t>(data.size()));
      launch(stream_, slots.threads, SearchedCellBody{solves, data.cells(), slots});
      return;
    }
    // Enough to spread the cost of setting up a scenario.
    constexpr std::uint32_t cells_per_thread = 16;
    const std::uint32_t width = solves.box.count[Box::size_axis];
    const std::uint32_t parts = (width + cells_per_thread - 1) / cells_per_thread;
    launch(stream_, width, SizeBody{solves, buffers_.sizes.get()});
    launch(stream_, solves.count() * parts,
           LandscapeBody<Ask, AnyFeatures>{solves, features, parts, buffers_.sizes.get(), data.cells()});
  }

  template <class Ask, class AnyFeatures>
  void solve(const Solves& solves, AnyFeatures features, const Outputs& outputs) {
    const std::uint32_t count = solves.count();
    if (grid_.is_searched()) {
      const Slots slots = slots_of(count);
      launch(stream_, slots.threads, FullBody<kernels::SearchSolver<double>>{solves, outputs, slots});
      return;
    }
    if (kernels::takes_full_answer(grid_, outputs)) {
      launch(stream_, count, FullBody<kernels::ConvexSolver<double>>{solves, outputs, {nullptr, count}});
      return;
    }
    if (grid_.refine) {
      launch(stream_, count, AnswerBody<Ask, true>{solves, outputs, nullptr, 0});
      return;
    }
    // With too few solves to fill the GPU, several threads share each one's sizes.
    constexpr std::uint32_t fewest_sizes_per_thread = 32;
    std::uint32_t parts =
        std::max(1U, std::min(filling_threads_ / count, grid_.size_count / fewest_sizes_per_thread));
    Key* minima = parts > 1 ? buffers_.partial_minima.get() : buffers_.winners.get();
    launch(stream_, count * parts, ScanBody<Ask, AnyFeatures>{solves, features, parts, minima});
    // A reduction gives each solve a whole block, which would idle over a few minima.
    constexpr std::uint32_t most_minima_per_thread = 32;
    if (parts > most_minima_per_thread) {
      reducer_.least(minima, {count, parts}, buffers_.winners.get());
      minima = buffers_.winners.get();
      parts = 1;
    }
    launch(stream_, count, AnswerBody<Ask, false>{solves, outputs, minima, parts});
  }

  template <class Ask>
  void solve_draws(const TileData& data) {
    const Solves solves{grid_, data.tile.box, grid_.draw_count};
    const std::uint32_t count = solves.count();
    const Runs runs{solves.box.scenarios(), solves.draws};
    Outputs draws = with_plans({}, solves.box);
    draws.status = buffers_.draw_statuses.get();
    std::size_t column = 0;
    for (const Field field : draw_fields(layout_.study()))
      draws.columns[static_cast<int>(field)] = buffers_.draw_values.get() + (count * column++);
    solve<Ask>(solves, grid_.features, draws);

    reducer_.feasible_shares(draws.status, runs, data.outputs(Layer::point)[Field::feasible_share]);
    const Outputs kept = data.outputs(Layer::draw);
    if (kept.status != nullptr)
      launch(stream_, count, TransposeBody<std::int8_t>{draws.status, kept.status, runs.count, runs.length});
    for (const Field field : draw_fields(layout_.study())) {
      if (kept.status != nullptr)
        launch(stream_, count, TransposeBody<float>{draws[field], kept[field], runs.count, runs.length});
      if (grid_.quantile_count == 0) continue;
      launch_blocks(stream_, runs.count,
                    QuantileBody{reinterpret_cast<const std::uint32_t*>(draws[field]),
                                 buffers_.spare_draws.get(), runs.count, runs.length, grid_.quantiles,
                                 grid_.quantile_count, data.outputs(Layer::quantile)[field]});
    }
  }

  const Layout& layout_;
  Grid grid_;
  std::uint32_t filling_threads_;
  Stream stream_;
  Reducer reducer_{stream_};
  Buffers<DeviceArray> buffers_;
  PinnedBytes on_host_;
};

}  // namespace

std::unique_ptr<Worker> make_cuda_worker(const Layout& layout, const Grid& grid, const Gpu& gpu,
                                         const Tile& largest) {
  return std::make_unique<CudaWorker>(layout, grid, gpu, largest);
}

std::uint64_t cuda_worker_bytes(const Layout& layout, const Gpu& gpu, const Tile& largest) {
  const Buffers<Footprint> of(layout, gpu, largest);
  return of.tile.bytes + of.columns.bytes + of.sizes.bytes + of.winners.bytes + of.partial_minima.bytes +
         of.plans.bytes + of.slots.bytes + of.draw_values.bytes + of.draw_statuses.bytes +
         of.spare_draws.bytes;
}

void launch_probe(const Stream& stream, std::uint32_t* number) { launch(stream, 1, ProbeBody{number}); }

GpuCode compiled_gpu_code() { return {ISOFLOP_GPU_CODE}; }

}  // namespace isoflop
