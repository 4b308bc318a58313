#pragma once

#include <functional>

#include "sweep/backend.hpp"

namespace isoflop {

/// Takes finished tiles, in any order and from several threads at once.
using Sink = std::function<void(const TileData&)>;

/// Cuts a study into tiles, and has a backend's workers compute, check and hand on each.
class Pipeline {
 public:
  Pipeline(const Layout& layout, const SweepOptions& options);

  [[nodiscard]] Tile largest_tile(bool landscape) const { return {0, landscape, tiling(landscape)[0]}; }
  /// What is known before the run: the backend, its device, and the study's size.
  [[nodiscard]] const SweepSummary& summary() const { return summary_; }
  SweepSummary run(const Sink& sink);

 private:
  [[nodiscard]] Tiling tiling(bool landscape) const {
    return {layout_.whole(landscape), capacity_[landscape ? 1 : 0]};
  }
  [[nodiscard]] std::uint64_t capacity(bool landscape) const;

  const Layout& layout_;
  const SweepOptions& options_;
  std::unique_ptr<Backend> backend_;
  Appetite appetite_{};
  std::array<std::uint64_t, 2> capacity_{};
  SweepSummary summary_;
};

}  // namespace isoflop
