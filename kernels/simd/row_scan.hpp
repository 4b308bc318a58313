#pragma once

// The scan for long size axes, with a size in each lane. Scenarios that differ only in max_epochs form a
// family: wherever the cap does not bind their cells are the same, so that row is computed once.

#include <span>

#include "formulas/walk.hpp"
#include "simd/lanes.hpp"

namespace isoflop::kernels::ISOFLOP_SIMD {

/// The least objective that each lane has met, and in which block of `lanes` sizes. Blocks are offered
/// from the largest down, so that the smaller size wins a tie.
class RowMinimum {
 public:
  /// Offers blocks end − 1 down to begin.
  template <class ObjectiveOf>
  void offer(std::uint32_t begin, std::uint32_t end, ObjectiveOf objective_of) {
    Floats block(static_cast<std::int32_t>(end));
    for (std::size_t number = end; number-- > begin;) {
      block = block - Floats(1);
      const Floats objective = objective_of(number * lanes);
      block_ = select(objective <= objective_, block, block_);
      objective_ = lesser(objective_, objective);
    }
  }

  [[nodiscard]] Least<float> least() const {
    // Objectives are not negative, so they order as their bits do, and integer minima vectorise.
    std::uint32_t objectives[lanes];
    std::memcpy(objectives, &objective_, sizeof objectives);
    std::int32_t blocks[lanes];
    block_.store_as(blocks);
    std::uint32_t least = ~0U;
#pragma GCC unroll 1
    for (const std::uint32_t objective : objectives) least = objective < least ? objective : least;
    std::uint32_t first = ~0U;
#pragma GCC unroll 1
    for (std::uint32_t lane = 0; lane < lanes; ++lane) {
      const std::uint32_t index = ((static_cast<std::uint32_t>(blocks[lane]) * lanes) + lane) |
                                  (objectives[lane] == least ? 0U : ~0U);
      first = index < first ? index : first;
    }
    return {std::bit_cast<float>(least), static_cast<float>(static_cast<std::int32_t>(first))};
  }

 private:
  Floats objective_{infinity};
  Floats block_{0};
};

/// A pack of families, scanned over one window of sizes after another.
template <class Ask, class AnyFeatures>
class FamilyScan {
 public:
  static constexpr std::uint32_t most_caps = 16;

  /// Without `epochs`, each family is one scenario, with its own cap.
  FamilyScan(const Grid& grid, AnyFeatures features, const Scenarios& pack, const double* epochs,
             std::uint32_t cap_count)
      : features_(features), tables_(grid.tables), size_count_(grid.size_count), cap_count_(cap_count) {
    ScenarioOf<Doubles> scenarios = pack.values;
    problems_ = narrow_own(grid, pack, problems_of<Ask>(grid, pack));
    problems_.cap = Floats(infinity);
    for (std::uint32_t number = 0; number < cap_count; ++number) {
      if (epochs != nullptr) scenarios.max_epochs = Doubles(epochs[number]);
      Cap& cap = caps_[number];
      cap.tokens = narrow(token_cap(scenarios));
      cap.data = data_of(problems_, cap.tokens);
      cap.data.term = select(cap.tokens >= Floats(1), cap.data.term, Floats(infinity));
      Floats(infinity).store(cap.objective);
      Floats(0).store(cap.index);
    }
  }

  void run(std::uint32_t families) {
    for (std::uint32_t start = 0; start < size_count_; start += window) {
      const std::uint32_t sizes = size_count_ - start < window ? size_count_ - start : window;
      find_regimes(start, (sizes + lanes - 1) / lanes);
      for (std::uint32_t family = 0; family < families; ++family) {
        compute_row(start, family);
        reduce_row(start, family);
      }
    }
  }

  [[nodiscard]] Least<float> winner(std::uint32_t family, std::uint32_t cap) const {
    return {caps_[cap].objective[family], caps_[cap].index[family]};
  }

 private:
  static constexpr bool is_budget = Ask::question == Question::budget;
  static constexpr std::uint32_t window = 2048;
  /// Registers spill at this width, but that costs less than waiting on the formulas' long chains.
  static constexpr std::uint32_t wide_lanes = (register_lanes == 16 ? 3 : 4) * lanes;
  static_assert(wide_lanes + lanes <= simd_padding);
  using Wide = Pack<float, Arch, wide_lanes>;

  struct Cap {
    Floats tokens;
    Data<Floats> data;
    std::int32_t blocks[lanes];  ///< How many of the window's blocks are capped throughout.
    float objective[lanes];
    float index[lanes];
  };

  template <class Real>
  [[nodiscard]] Size<Real> sizes_from(std::size_t index) const {
    return tables_.size(features_, [&](const float* column) { return Real::load(column + index); });
  }

  /// Counts blocks by regime for all families at once, so that the loops over a row have known lengths.
  void find_regimes(std::uint32_t start, std::uint32_t blocks) {
    const auto tokens_in = [&](std::uint32_t block) {
      const std::uint32_t last = start + (block * lanes) + lanes - 1;
      return Ask::tokens_for(problems_, features_, tables_.size(features_, [&](const float* column) {
        return Floats(column[last]);
      }));
    };
    // A regime reaches into the block after the last one that ends in it.
    const auto for_each_regime = [&](auto visit) {
      visit(1, repeating_, [&](const Floats& last) { return last > problems_.repeats.fresh; });
      visit(is_budget ? 1 : window, feasible_, [](const Floats& last) { return last >= Floats(1); });
      for (Cap& cap : std::span(caps_, cap_count_))
        visit(0, cap.blocks, [&](const Floats& last) { return Ask::is_capped(last, cap.tokens); });
    };
    // Along a very long axis, most windows lie within one regime.
    Floats tokens[window / lanes];
    tokens[0] = tokens_in(0);
    const Floats at_end = tokens_in(blocks - 1);
    bool is_uniform = true;
    for_each_regime([&](int /*extra*/, std::int32_t* /*counts*/, auto holds) {
      is_uniform = is_uniform && all(holds(at_end) || !holds(tokens[0]));
    });
    const std::uint32_t looked_at = is_uniform ? 1 : blocks;
    for (std::uint32_t block = 1; block < looked_at; ++block) tokens[block] = tokens_in(block);
    const Floats each(is_uniform ? blocks : 1);
    for_each_regime([&](int extra, std::int32_t* counts, auto holds) {
      Floats sum(extra);
      for (std::uint32_t block = 0; block < looked_at; ++block)
        sum = sum + select(holds(tokens[block]), each, Floats(0));
      lesser(sum, Floats(blocks)).store_as(counts);
    });
  }

  /// The cells of a family with no cap, from where its largest cap stops binding.
  void compute_row(std::uint32_t start, std::uint32_t family) {
    const Problem<Wide> p = in_every_lane<Wide>(problems_, family);
    const auto keep = [&](std::size_t offset, const Cell<Wide>& cells) {
      if (!is_budget) cells.tokens.store(tokens_ + offset);
      cells.objective.store(objectives_ + offset);
    };
    const std::size_t end = std::size_t{lanes} * feasible_[family];
    const std::size_t repeating =
        std::size_t{lanes} *
        (repeating_[family] < feasible_[family] ? repeating_[family] : feasible_[family]);
    std::size_t offset = std::size_t{lanes} * caps_[cap_count_ - 1].blocks[family];
    for (; offset < repeating; offset += wide_lanes)
      keep(offset, Ask::template cell<true>(p, features_, sizes_from<Wide>(start + offset)));
    for (; offset < end; offset += wide_lanes)
      keep(offset, Ask::template cell<false>(p, features_, sizes_from<Wide>(start + offset)));
  }

  /// Caps ascend, so each one leaves free every block that the one before did, and a few more.
  void reduce_row(std::uint32_t start, std::uint32_t family) {
    const Problem<Floats> p = in_every_lane<Floats>(problems_, family);
    const auto feasible = static_cast<std::uint32_t>(feasible_[family]);
    RowMinimum free;
    std::uint32_t free_from = feasible;
    for (Cap& cap : std::span(caps_, cap_count_)) {
      const auto capped = static_cast<std::uint32_t>(cap.blocks[family]);
      const Data<Floats> data{Floats(cap.data.log_worth[family]), Floats(cap.data.term[family])};
      const auto at_cap = [&](std::size_t offset) {
        return is_budget ? terms_of(p, features_, sizes_from<Floats>(start + offset), data)
                         : Floats(infinity);
      };
      const std::uint32_t past_border = capped < feasible ? capped + 1 : feasible;
      free.offer(past_border, free_from,
                 [&](std::size_t offset) { return Floats::load(objectives_ + offset); });
      free_from = past_border;

      RowMinimum all = free;
      all.offer(capped, past_border, [&](std::size_t offset) {
        // A budget's tokens are cheaper to work out again here than to store everywhere.
        const Floats tokens = is_budget ? Ask::tokens_for(p, features_, sizes_from<Floats>(start + offset))
                                        : Floats::load(tokens_ + offset);
        return select(Ask::is_capped(tokens, Floats(cap.tokens[family])), at_cap(offset),
                      Floats::load(objectives_ + offset));
      });
      if (is_budget) all.offer(0, capped, at_cap);
      const Least<float> least = all.least();
      const bool better = least.objective < cap.objective[family];
      cap.index[family] = better ? least.index + static_cast<float>(start) : cap.index[family];
      cap.objective[family] = better ? least.objective : cap.objective[family];
    }
  }

  Problem<Floats> problems_;
  Cap caps_[most_caps];
  alignas(Floats) float tokens_[window + wide_lanes];
  alignas(Floats) float objectives_[window + wide_lanes];
  std::int32_t repeating_[lanes];
  std::int32_t feasible_[lanes];
  AnyFeatures features_;
  SizeTables tables_;
  std::uint32_t size_count_;
  std::uint32_t cap_count_;
};

/// Finds the winner of every scenario of a box.
template <class Ask, class AnyFeatures>
ISOFLOP_STAGE void scan_rows(const Grid& grid, AnyFeatures features, const Box& box,
                             const Least<float*>& winners) {
  using Scan = FamilyScan<Ask, AnyFeatures>;
  constexpr int epochs_axis = offsetof(Scenario, max_epochs) / sizeof(double);
  const std::uint32_t caps = box.count[epochs_axis];
  const std::uint32_t inner = box.scenarios_from(epochs_axis + 1);
  const double* epochs = grid.axes[epochs_axis] + box.start[epochs_axis];
  const bool own_caps = grid.columns.of[epochs_axis] != nullptr;
  Box families = box;
  families.count[epochs_axis] = 1;

  for_each_pack(grid, families, [&](const Scenarios& pack) {
    for (std::uint32_t first = 0; first < caps; first += Scan::most_caps) {
      const std::uint32_t taken = caps - first < Scan::most_caps ? caps - first : Scan::most_caps;
      Scan scan(grid, features, pack, own_caps ? nullptr : epochs + first, taken);
      scan.run(pack.count);
      for (std::uint32_t family = 0; family < pack.count; ++family) {
        const std::uint32_t at = ((((pack.position + family) / inner * caps) + first) * inner) +
                                 ((pack.position + family) % inner);
        for (std::uint32_t cap = 0; cap < taken; ++cap) {
          winners.objective[at + (cap * inner)] = scan.winner(family, cap).objective;
          winners.index[at + (cap * inner)] = scan.winner(family, cap).index;
        }
      }
    }
  });
}

}  // namespace isoflop::kernels::ISOFLOP_SIMD
