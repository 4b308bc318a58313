#pragma once

// The sizes of a short list are far apart, so the scan's winner mostly leads by much more than float32 can be
// wrong. Its neighbours then need no second look.

#include "formulas/answer.hpp"
#include "simd/lanes.hpp"

namespace isoflop::kernels::ISOFLOP_SIMD {

/// From this many sizes up, it is faster to give each lane a size than a scenario.
inline constexpr std::uint32_t many_sizes = 6 * lanes;

class ShortList {
 public:
  static bool suits(const Grid& grid) {
    return !grid.refine && grid.size_count < many_sizes && grid.question == Question::budget &&
           grid.tabled() && !grid.limits_memory;
  }

  explicit ShortList(const Grid& grid) : grid_(grid) {
    for (std::uint32_t index = 0; index < grid.size_count; index += lanes) {
      const Size<Doubles> size =
          size_of(load_some(grid.sizes() + index, lanes_used(grid.size_count - index)), grid.features);
      size.inverse.store(inverses_ + index);
      size_term_of_log_worth(own_law(grid), size.log).store(terms_ + index);
    }
  }

  [[nodiscard]] ISOFLOP_STAGE Answer<Doubles> answer_at(const Problem<Doubles>& p, const Ends<Doubles>& ends,
                                                        const Doubles& position) const {
    Size<Doubles> size;
    size.inverse = lookup(inverses_, position);
    size.term = lookup(terms_, position);
    const Cell<Doubles> cell = Budget::cell(p, TabledFeatures{}, size);
    const Point<Doubles> best{position, lookup(grid_.sizes(), position), cell.tokens, cell.objective};
    return answer_from<Budget>(p, grid_, ends, Best<Doubles>{best, size.term, cell.objective});
  }

  /// Returns whether every lane's winner is beyond doubt.
  ISOFLOP_STAGE bool scan(const Problem<Floats>& p, Least<Floats>& least) const {
    least = {Floats(infinity), Floats(0)};
    Floats second(infinity);
    // The tokens are a difference. Where it is small beside its parts, or near the least, rounding may
    // decide.
    const Floats slack = mul_add(p.charged, Floats(5e-3), Floats(2));
    Floats nearest(infinity);
    const Floats first_tokens = Budget::tokens_for(p, TabledFeatures{}, size_at(0));
    const Floats capped = data_of(p, p.cap).term;
    for (std::uint32_t index = 0; index < grid_.size_count; ++index) {
      const Size<Floats> size = size_at(index);
      const Floats tokens = Budget::tokens_for(p, TabledFeatures{}, size);
      nearest = lesser(nearest, greater(tokens, tokens * Floats(-100)));
      if (all(tokens < Floats(1))) break;
      Floats objective = size.term + capped;
      if (!all(Budget::is_capped(tokens, p.cap))) {
        objective = any(tokens > p.repeats.fresh) ? Budget::cell<true>(p, TabledFeatures{}, size).objective
                                                  : Budget::cell<false>(p, TabledFeatures{}, size).objective;
      }
      second = lesser(second, greater(objective, least.objective));
      least.index =
          select(objective < least.objective, Floats(static_cast<std::int32_t>(index)), least.index);
      least.objective = lesser(least.objective, objective);
    }
    // Objectives that float32 cannot hold say nothing.
    const auto is_held =
        least.objective > Floats(1e-30) && (least.objective < Floats(1e30) || first_tokens < Floats(0));
    return all(nearest > slack && second >= least.objective * Floats(1 + 2e-4) && is_held);
  }

 private:
  [[nodiscard]] Size<Floats> size_at(std::uint32_t index) const {
    return grid_.tables.size(TabledFeatures{}, [&](const float* column) { return Floats(column[index]); });
  }

  const Grid& grid_;
  double inverses_[many_sizes];
  double terms_[many_sizes];
};

}  // namespace isoflop::kernels::ISOFLOP_SIMD
