#include "sweep/pipeline.hpp"

#include <algorithm>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "base/threads.hpp"
#include "model/study_json.hpp"
#include "sweep/check.hpp"

namespace isoflop {
namespace {

/// All workers' tiles together stay under this, however many there are.
constexpr std::uint64_t most_tile_bytes = 64 << 20;

/// Checks the grid's corners and a few other places in each tile. Throws if any is wrong.
std::uint64_t check_sample(const TileData& data, std::uint64_t number, std::uint64_t tiles) {
  // About 32 places in all. Draws are checked in up to four tiles, and in every 2e7 solves after that.
  const std::uint64_t places = std::min<std::uint64_t>(data.size(), 1 + (31 / tiles));
  const std::uint64_t solves = std::max<std::uint64_t>(1, data.size() * data.layout.study().draw_count());
  const bool with_draws = number % std::clamp<std::uint64_t>(20'000'000 / solves, 1, (tiles + 3) / 4) == 0;

  Verdict verdict;
  std::set<std::size_t> positions;
  for (const Index& corner : corners_in(data.layout, data.tile))
    positions.insert(position_in(data.tile.box, corner));
  for (std::uint64_t i = 0; i < places; ++i) positions.insert(sampled_position(data.tile, i));
  for (const std::size_t position : positions)
    check_value(data, position, with_draws && position == sampled_position(data.tile, 0), verdict);
  if (!verdict.passed())
    throw std::runtime_error("the results disagree with the reference, so none are kept: " +
                             verdict.first_wrong);
  return verdict.checked;
}

Tally tally(const TileData& data) {
  Tally summary{data.tile, {}, 0, 0, 0, 0};
  if (data.tile.landscape) return summary;
  const kernels::Outputs outputs = data.outputs(Layer::point);
  const std::size_t size = data.size();
  // Counting in bytes lets the compiler take a whole register of scenarios at a time.
  constexpr std::size_t block = 240;
  for (std::size_t begin = 0; begin < size; begin += block) {
    const std::span<const std::int8_t> statuses(outputs.status + begin, std::min(block, size - begin));
    for (std::size_t bit = 0; bit < summary.status_counts.size(); ++bit) {
      const auto mask = static_cast<std::int8_t>(1 << bit);
      std::uint8_t count = 0;
      for (const std::int8_t status : statuses) count += (status & mask) != 0 ? 1 : 0;
      summary.status_counts[bit] += count;
    }
  }
  if (const float* compute = outputs[Field::total_compute]) {
    float largest = 0;
    for (const float value : std::span(compute, size)) largest = value > largest ? value : largest;
    summary.largest_compute = largest;
  }
  return summary;
}

void add(SweepSummary& total, const Tally& part) {
  for (std::size_t bit = 0; bit < total.status_counts.size(); ++bit)
    total.status_counts[bit] += part.status_counts[bit];
  total.largest_compute = std::max(total.largest_compute, part.largest_compute);
  total.checked += part.checked;
  total.solving_seconds += part.solving_seconds;
  total.selecting_seconds += part.selecting_seconds;
}

}  // namespace

Pipeline::Pipeline(const Layout& layout, SweepOptions options)
    : layout_(layout), options_(std::move(options)) {
  const Team::Place local = options_.team != nullptr ? options_.team->on_this_machine : Team::Place{};
  // Ranks that the launcher has not pinned share out their machine's cores.
  if (options_.threads == 0 && local.size > 1 && thread_count() == std::thread::hardware_concurrency())
    options_.threads = std::max(1U, thread_count() / local.size);
  if (options_.team != nullptr) place_ = options_.team->everywhere;
  auto [backend, reason] = choose_backend(layout, options_, local.rank);
  backend_ = std::move(backend);
  appetite_ = backend_->appetite();
  // Compression is done by the workers, and wants every core even when a GPU computes.
  if (options_.compress)
    appetite_ = {std::max(appetite_.workers, thread_count(options_.threads)), 1 << 20, appetite_.solves,
                 appetite_.cells};
  capacity_ = {capacity(false), capacity(true)};
  if (options_.team != nullptr) agree_with_team();

  summary_.backend = backend_->name();
  summary_.device = backend_->device();
  if (place_.size > 1) summary_.device += ", on " + std::to_string(place_.size) + " ranks";
  summary_.reason = reason;
  summary_.scenarios = layout.scenarios();
  summary_.bytes = static_cast<std::uint64_t>(layout.total_bytes());
  if (layout.study().question == Question::budget) summary_.largest_compute = layout.study().goal.back();
}

std::uint64_t Pipeline::capacity(bool landscape) const {
  const std::uint64_t element = std::max<std::size_t>(1, layout_.element_bytes(landscape));
  const std::uint64_t fitting = most_tile_bytes / appetite_.workers / element;
  const std::uint64_t solves = landscape ? 1 : 1 + layout_.study().draw_count();
  // The limit on solves bounds a GPU's scratch memory, so it holds for any tile size that is asked for.
  const std::uint64_t most = landscape ? fitting : std::min(fitting, appetite_.solves / solves);
  if (options_.tile_size > 0) return std::min<std::uint64_t>(options_.tile_size, most);

  std::uint64_t capacity = std::min(most, appetite_.bytes / element);
  if (landscape) return capacity;
  capacity = std::min(capacity, appetite_.cells / (solves * layout_.study().params.size()));
  // Small studies are still shared out, down to tiles that are a sixty-fourth of the usual work.
  const std::uint64_t share =
      volume(layout_.whole(false)) / (std::uint64_t{4} * appetite_.workers * place_.size);
  return std::clamp(share, capacity / 64, capacity);
}

void Pipeline::agree_with_team() {
  const std::uint64_t own_study = std::hash<std::string>{}(study_to_json(layout_.study()));
  std::array<std::uint64_t, 3> agreed{capacity_[0], capacity_[1], own_study};
  options_.team->broadcast(std::as_writable_bytes(std::span(agreed)));
  if (agreed[2] != own_study)
    throw std::runtime_error(
        "this rank was given another study than rank 0; check that every machine sees the same files");
  capacity_ = {agreed[0], agreed[1]};
  // No file is made until every rank is ready.
  options_.team->meet();
}

void Pipeline::compute_own_tiles(const Deliver& deliver) {
  const Study& study = layout_.study();
  for (std::size_t law = 0; law < study.laws.size(); ++law) {
    backend_->load(law);
    for (const bool landscape : {false, true}) {
      if (landscape && !study.landscape) continue;
      const Tiling tiles = tiling(landscape);
      run_tasks(appetite_.workers, (tiles.count() + place_.size - 1 - place_.rank) / place_.size, [&] {
        return [&, worker =
                       std::shared_ptr(backend_->make_worker(largest_tile(landscape)))](std::uint64_t turn) {
          if (failed_) return;
          const std::uint64_t number = (turn * place_.size) + place_.rank;
          const TileData data = worker->compute({law, landscape, tiles[number]});
          Tally part = tally(data);
          part.checked = check_sample(data, number, tiles.count());
          part.solving_seconds = std::exchange(worker->solving_seconds, 0);
          part.selecting_seconds = std::exchange(worker->selecting_seconds, 0);
          deliver(data, part);
        };
      });
    }
  }
}

void Pipeline::receive_other_tiles(const Deliver& deliver) {
  const auto of_others = [&](bool landscape) {
    return tiling(landscape).count() - ((tiling(landscape).count() + place_.size - 1) / place_.size);
  };
  std::uint64_t awaited =
      layout_.study().laws.size() * (of_others(false) + (layout_.study().landscape ? of_others(true) : 0));
  std::vector<std::byte> bytes;
  Tally part{};
  while (awaited > 0 && !failed_) {
    if (options_.team->try_receive(std::as_writable_bytes(std::span(&part, 1)), bytes)) {
      deliver({layout_, part.tile, bytes.data()}, part);
      --awaited;
    } else {
      // A blocking receive would spin on a core that this rank's own workers need.
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
}

SweepSummary Pipeline::run(const Sink& sink) {
  if (!is_writer()) {
    compute_own_tiles([&](const TileData& data, const Tally& part) {
      options_.team->send(std::as_bytes(std::span(&part, 1)), {data.bytes, layout_.bytes(data.tile)});
    });
    return summary_;
  }

  // Rough costs of a scenario and of a stored cell, so that progress runs evenly.
  const Study& study = layout_.study();
  const auto sizes = static_cast<double>(study.params.size());
  const double optimum_cost = static_cast<double>(1 + study.draw_count()) * (20 + sizes / 20);
  const double total_cost =
      static_cast<double>(layout_.scenarios()) * (optimum_cost + (study.landscape ? sizes : 0));
  SweepSummary total = summary_;
  double done_cost = 0;
  std::mutex mutex;
  const Deliver deliver = [&](const TileData& data, const Tally& part) {
    sink(data);
    const std::scoped_lock lock(mutex);
    add(total, part);
    done_cost += static_cast<double>(data.size()) * (data.tile.landscape ? 1 : optimum_cost);
    if (options_.progress) options_.progress(std::min(1.0, done_cost / total_cost));
  };

  run_tasks(2, place_.size > 1 ? 2 : 1, [&] {
    return [&](std::uint64_t duty) {
      try {
        duty == 0 ? compute_own_tiles(deliver) : receive_other_tiles(deliver);
      } catch (...) {
        failed_ = true;
        throw;
      }
    };
  });
  return total;
}

}  // namespace isoflop
