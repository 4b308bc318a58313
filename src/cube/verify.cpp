#include "isoflop/verify.hpp"

#include <algorithm>
#include <mutex>

#include "base/threads.hpp"
#include "cube/reader.hpp"
#include "sweep/check.hpp"

namespace isoflop {
namespace {

/// A sample is this many runs of neighbouring values from all over the cube, and its corners.
constexpr std::uint64_t sampled_runs = 256;
constexpr std::uint64_t sampled_run_length = 16;
/// The draws of about this many solves are sampled.
constexpr std::uint64_t sampled_draw_solves = 100'000;

class CubeChecker {
 public:
  CubeChecker(const CubeReader& cube, unsigned threads)
      : cube_(cube), layout_(cube.layout()), threads_(threads) {}

  void check_all(std::size_t law, bool landscape) {
    const Box whole = layout_.whole(landscape);
    const std::uint64_t solves = landscape ? 1 : 1 + layout_.study().draw_count();
    const Tiling tiles(whole, std::min((landscape ? 1 << 18 : 1 << 16) / solves,
                                       volume(whole) / (std::uint64_t{4} * threads_)));
    check(tiles.count(), 1, [&](std::uint64_t number) { return Tile{law, landscape, tiles[number]}; });
  }

  void check_sample(std::size_t law, bool landscape) {
    const Tile whole{law, landscape, layout_.whole(landscape)};
    const Tiling runs(whole.box, sampled_run_length);
    const std::uint64_t draws = landscape ? 0 : layout_.study().draw_count();
    if (volume(whole.box) <= sampled_runs * sampled_run_length &&
        volume(whole.box) * draws <= sampled_draw_solves) {
      check_all(law, landscape);
      return;
    }
    const std::vector<Index> corners = corners_in(layout_, whole);
    const std::uint64_t count = std::min(sampled_runs, runs.count());
    const std::uint64_t stretch = runs.count() / count;
    const std::uint64_t draw_period =
        (std::min(volume(whole.box), count * sampled_run_length) * draws / sampled_draw_solves) | 1U;
    check(count + corners.size(), draw_period, [&](std::uint64_t number) {
      if (number >= count) return Tile{law, landscape, box_at(corners[number - count])};
      const std::uint64_t first = (number * stretch) + (number * (runs.count() % count) / count);
      return Tile{law, landscape, runs[first + (sampled_position(whole, number) % stretch)]};
    });
  }

  [[nodiscard]] const Verdict& verdict() const { return verdict_; }

 private:
  /// Checks every value of `count` tiles, and the draws of one in `draw_period`.
  template <class TileAt>
  void check(std::uint64_t count, std::uint64_t draw_period, TileAt tile_at) {
    run_tasks(threads_, count, [&] {
      return [&, storage = std::vector<std::byte>()](std::uint64_t number) mutable {
        const TileData data = cube_.read(tile_at(number), storage);
        Verdict part;
        for (std::size_t position = 0; position < data.size(); ++position) {
          check_value(data, position, ((number * sampled_run_length) + position) % draw_period == 0, part);
        }
        const std::scoped_lock lock(mutex_);
        verdict_.merge(part);
      };
    });
  }

  const CubeReader& cube_;
  const Layout& layout_;
  unsigned threads_;
  std::mutex mutex_;
  Verdict verdict_;
};

}  // namespace

Verdict verify(const std::filesystem::path& cube, const VerifyOptions& options) {
  const CubeReader reader(cube);
  reader.check_coordinates();
  const Study& study = reader.layout().study();
  CubeChecker checker(reader, thread_count(options.threads));
  for (std::size_t law = 0; law < study.laws.size(); ++law) {
    for (const bool landscape : {false, true}) {
      if (landscape && !study.landscape) continue;
      if (options.all) {
        checker.check_all(law, landscape);
      } else {
        checker.check_sample(law, landscape);
      }
    }
  }
  return checker.verdict();
}

}  // namespace isoflop
