#pragma once

// Finds values by their rank without moving any: it counts how many lie under a bound, and moves the bound.

#include "formulas/quantile.hpp"
#include "simd/lanes.hpp"

namespace isoflop::kernels::ISOFLOP_SIMD {

class CountedRanks {
 public:
  /// `values` are not negative, and NaN ones are left out.
  CountedRanks(const float* values, std::uint32_t count) {
    // Loads that straddle cache lines would take twice as long.
    const auto unaligned =
        static_cast<std::uint32_t>(-reinterpret_cast<std::uintptr_t>(values) % alignof(Wide) / sizeof(float));
    const std::uint32_t head = unaligned < count ? unaligned : count;
    aligned_ = values + head;
    whole_ = (count - head) / width * width;
    Wide(not_a_number).store(rest_);
    Wide(not_a_number).store(rest_ + width);
    std::memcpy(rest_, values, head * sizeof(float));
    std::memcpy(rest_ + head, aligned_ + whole_, (count - head - whole_) * sizeof(float));
    count_ = count_up_to(infinity_bits);
    least_ = least_from(0);
    most_ = most_up_to(infinity_bits);
  }

  [[nodiscard]] float quantile(double share) const {
    if (count_ == 0) return static_cast<float>(not_a_number);
    const Ranks ranks = Ranks::of(share, count_);
    // The wanted key is from low to high. `under` values lie below low, and `within` up to high.
    std::uint32_t low = least_;
    std::uint32_t high = most_;
    std::uint32_t under = 0;
    std::uint32_t within = count_;
    for (int round = 0; low < high && within > ranks.below + 1; ++round) {
      const double part = round % 3 == 2 ? 0.5 : (ranks.below + 1.0 - under) / (within - under);
      const std::uint32_t middle = low + static_cast<std::uint32_t>(part * (high - low));
      const std::uint32_t counted = count_up_to(middle);
      const bool enough = counted > ranks.below;
      (enough ? within : under) = counted;
      high = enough ? middle : high;
      low = enough ? low : middle + 1;
      // No bound can part ties, so the ends are moved on to values now and then.
      if (round % 8 == 7) {
        low = least_from(low);
        high = most_up_to(high);
      }
    }
    const std::uint32_t below = low == high ? low : most_up_to(high);
    const std::uint32_t above = within > ranks.above ? below : least_from(high + 1);
    return ranks.interpolate(std::bit_cast<float>(below), std::bit_cast<float>(above));
  }

 private:
  static constexpr std::uint32_t width = 2 * lanes;
  using Wide = Pack<float, Arch, width>;

  template <class Step>
  [[nodiscard]] Wide folded(Wide result, Step step) const {
    for (std::uint32_t at = 0; at < whole_; at += width) result = step(result, Wide::load(aligned_ + at));
    return step(step(result, Wide::load(rest_)), Wide::load(rest_ + width));
  }

  /// Combines the lanes' bits, as integer reductions vectorise.
  template <class Combine>
  static std::uint32_t across_lanes(const Wide& pack, std::uint32_t result, Combine combine) {
    std::uint32_t words[width];
    std::memcpy(words, &pack, sizeof words);
#pragma GCC unroll 1
    for (const std::uint32_t word : words) result = combine(result, word);
    return result;
  }

  [[nodiscard]] std::uint32_t count_up_to(std::uint32_t key) const {
    const Wide bound(std::bit_cast<float>(key));
    // Past 2^23 a float's low bits are the whole number that was added.
    const Wide start(bits::wholes<float>);
    const Wide counts =
        folded(start, [&](const Wide& sum, const Wide& x) { return select(x <= bound, sum + Wide(1), sum); });
    return across_lanes(counts, 0,
                        [](std::uint32_t sum, std::uint32_t word) { return sum + (word & 0x7FFFFF); });
  }

  [[nodiscard]] std::uint32_t least_from(std::uint32_t key) const {
    const Wide bound(std::bit_cast<float>(key));
    const Wide least = folded(Wide(infinity), [&](const Wide& kept, const Wide& x) {
      return lesser(kept, select(x >= bound, x, Wide(infinity)));
    });
    return across_lanes(least, ~0U, [](std::uint32_t a, std::uint32_t b) { return a < b ? a : b; });
  }

  [[nodiscard]] std::uint32_t most_up_to(std::uint32_t key) const {
    const Wide bound(std::bit_cast<float>(key));
    const Wide most = folded(Wide(0), [&](const Wide& kept, const Wide& x) {
      return greater(kept, select(x <= bound, x, Wide(0)));
    });
    return across_lanes(most, 0, [](std::uint32_t a, std::uint32_t b) { return a > b ? a : b; });
  }

  const float* aligned_;
  std::uint32_t whole_;
  std::uint32_t count_;
  std::uint32_t least_;
  std::uint32_t most_;
  alignas(Wide) float rest_[2 * width];  ///< What lies before and after the whole packs, and then NaN.
};

}  // namespace isoflop::kernels::ISOFLOP_SIMD
