#include <algorithm>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "gpu/memory.hpp"
#include "solver/cuda/cards.hpp"
#include "solver/cuda/worker.hpp"
#include "solver/host_grid.hpp"

namespace isoflop {
namespace {

using kernels::gpu::check;

/// A copy of a HostGrid in device memory.
class DeviceGrid {
 public:
  explicit DeviceGrid(const HostGrid& host) {
    const kernels::gpu::Stream stream;
    grid_ = host.copied([&]<class T>(const T* values, std::size_t count) {
      std::byte* copy = arrays_.emplace_back(count * sizeof(T)).get();
      stream.upload(copy, values, count * sizeof(T));
      return reinterpret_cast<const T*>(copy);
    });
    stream.wait();
  }

  [[nodiscard]] const kernels::Grid& grid() const { return grid_; }

 private:
  std::vector<kernels::gpu::DeviceArray<std::byte>> arrays_;
  kernels::Grid grid_{};
};

struct Card {
  Gpu gpu;
  unsigned workers;
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(const Layout& layout, unsigned threads, std::vector<Card> cards, const Appetite& appetite)
      : layout_(layout),
        threads_(threads),
        cards_(std::move(cards)),
        appetite_(appetite),
        grids_(cards_.size()) {
    // In rounds, so that a study of few tiles is spread over the cards.
    for (unsigned round = 0; round < appetite.workers; ++round) {
      for (std::size_t card = 0; card < cards_.size(); ++card) {
        if (round < cards_[card].workers) card_of_worker_.push_back(card);
      }
    }
    appetite_.workers = static_cast<unsigned>(card_of_worker_.size());
    appetite_.caller = Caller::waits;
  }

  ~CudaBackend() override {
    on_new_threads(cards_.size(), [&](std::size_t card) {
      static_cast<void>(cudaSetDevice(cards_[card].gpu.ordinal));
      grids_[card].reset();
    });
  }
  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;

  [[nodiscard]] std::string name() const override { return "cuda"; }
  [[nodiscard]] std::vector<std::string> devices() const override {
    std::vector<std::string> names(cards_.size());
    std::ranges::transform(cards_, names.begin(), [](const Card& card) { return name_of(card.gpu); });
    return names;
  }
  [[nodiscard]] std::size_t device_of(unsigned worker) const override { return card_of_worker_[worker]; }
  [[nodiscard]] Appetite appetite() const override { return appetite_; }

  void load(std::size_t law) override {
    const HostGrid host(layout_, law, threads_);
    on_new_threads(cards_.size(), [&](std::size_t card) {
      on_device(name_of(cards_[card].gpu), [&] {
        select(card);
        grids_[card].reset();
        grids_[card] = std::make_unique<DeviceGrid>(host);
      });
    });
  }

  [[nodiscard]] std::unique_ptr<Worker> make_worker(unsigned number, const Tile& largest) const override {
    const std::size_t card = device_of(number);
    select(card);
    return make_cuda_worker(layout_, grids_[card]->grid(), cards_[card].gpu, largest);
  }

 private:
  void select(std::size_t card) const { check(cudaSetDevice(cards_[card].gpu.ordinal), "selecting the GPU"); }

  const Layout& layout_;
  unsigned threads_;
  std::vector<Card> cards_;
  Appetite appetite_;
  std::vector<std::size_t> card_of_worker_;
  std::vector<std::unique_ptr<DeviceGrid>> grids_;
};

/// The cards that were asked for, or this rank's share of them. It is taken before any card is tried, as
/// trying one in exclusive mode would take it from its own rank.
std::vector<Gpu> own_gpus(const std::vector<Gpu>& visible, const SweepOptions& options, Team::Place local) {
  std::vector<Gpu> asked = options.devices.empty() ? visible : std::vector<Gpu>{};
  for (const int ordinal : options.devices) {
    if (ordinal < 0 || ordinal >= std::ssize(visible))
      reject("<devices>: there is no GPU {}; CUDA sees {}, numbered from 0", ordinal, visible.size());
    if (std::ranges::find(asked, ordinal, &Gpu::ordinal) == asked.end()) asked.push_back(visible[ordinal]);
  }
  std::vector<Gpu> own;
  for (std::size_t index = local.rank % asked.size(); index < asked.size(); index += local.size)
    own.push_back(asked[index]);
  return own;
}

/// For one card. Each worker has a stream, so while one writes, others compute and copy. A core checks and
/// stores a few GB/s, a tenth of what a card can send, and compresses far less. More workers share the same
/// memory, except for a search's slots.
Appetite card_appetite(const Layout& layout, const SweepOptions& options, std::size_t cards) {
  const auto cores = static_cast<unsigned>((thread_count(options.threads) + cards - 1) / cards);
  unsigned most = options.compress ? cores : 16;
  if (layout.most_slots() > 0) most = 8;
  const unsigned workers = std::max(4U, std::min(cores, most));
  return {.workers = workers,
          .bytes = 16 << 20,
          .most_bytes = most_tile_bytes / workers,
          .solves = (1U << 24) / workers,
          .core_seconds = 3.5};
}

/// As many workers as fit in half of the card's free memory, and at least one. Otherwise it has a problem.
Card with_workers(Gpu gpu, const Layout& layout, const Appetite& appetite) {
  if (!gpu.problem.empty()) return {std::move(gpu), 0};
  // The driver loads kernels when they are first launched.
  constexpr std::uint64_t for_the_driver = 64 << 20;
  const std::uint64_t shared = HostGrid::most_bytes(layout) + for_the_driver;
  std::uint64_t each = 0;
  for (const bool landscape : {false, layout.study().landscape}) {
    const Tiling tiles(layout.whole(landscape), appetite.most_in_a_tile(layout, landscape));
    each = std::max(each, cuda_worker_bytes(layout, gpu, {0, landscape, tiles[0]}));
  }
  if (gpu.free_memory < shared + each) {
    gpu.problem = formatted("its memory is full: {} is free, and this study needs {}",
                            format_bytes(static_cast<double>(gpu.free_memory)),
                            format_bytes(static_cast<double>(shared + each)));
    return {std::move(gpu), 0};
  }
  const std::uint64_t fitting = (gpu.free_memory - shared) / 2 / each;
  return {std::move(gpu), static_cast<unsigned>(std::clamp<std::uint64_t>(fitting, 1, appetite.workers))};
}

}  // namespace

ChosenBackend make_cuda_backend(const Layout& layout, const SweepOptions& options, Team::Place local,
                                bool one_is_enough) {
  const Gpus visible = visible_gpus();
  if (visible.usable.empty()) return {nullptr, visible.problem, {}};
  std::vector<Gpu> own = own_gpus(visible.usable, options, local);
  const std::size_t wanted = one_is_enough ? 1 : own.size();
  const Appetite appetite = card_appetite(layout, options, wanted);

  std::vector<Card> cards;
  std::vector<Gpu> passed_over;
  for (std::size_t first = 0; first < own.size() && cards.empty(); first += wanted) {
    const std::span<Gpu> tried = std::span(own).subspan(first, wanted);
    try_gpus(tried);
    for (const Gpu& gpu : tried) {
      Card card = with_workers(gpu, layout, appetite);
      if (card.workers > 0) {
        cards.push_back(std::move(card));
      } else {
        passed_over.push_back(std::move(card.gpu));
      }
    }
  }

  ChosenBackend chosen;
  for (const Gpu& gpu : passed_over)
    chosen.notes.push_back(formatted("{} is passed over, as {}", name_of(gpu), gpu.problem));
  if (cards.empty()) {
    chosen.reason = problems_of(passed_over);
  } else {
    chosen.backend = std::make_unique<CudaBackend>(layout, thread_count(options.threads), cards, appetite);
  }
  return chosen;
}

}  // namespace isoflop
