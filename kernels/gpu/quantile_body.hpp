#pragma once

// Quantiles without a full sort: a block of threads groups one scenario's draws into buckets, and each
// quantile is then sought in its own bucket.

#include "formulas/quantile.hpp"
#include "gpu/bodies.hpp"

namespace isoflop::kernels::gpu {

struct QuantileBody {
  static constexpr int bucket_bits = 10;
  static constexpr std::uint32_t buckets = 1U << bucket_bits;
  static constexpr std::uint32_t buckets_per_thread = buckets / block_threads;

  struct Shared {
    std::uint32_t low;  ///< Of the feasible keys.
    std::uint32_t high;
    std::uint32_t sums[block_threads];
    std::uint32_t places[buckets];  ///< Each bucket's count, then its start, and at last its end.

    [[nodiscard]] ISOFLOP_FN Buckets ranges() const { return Buckets::spanning(low, high, bucket_bits); }
  };

  const std::uint32_t* keys;  ///< The bits of the draws' values: [scenario][draw]
  std::uint32_t* grouped;     ///< Room for as many.
  std::uint32_t scenarios;
  std::uint32_t draws;
  const double* quantiles;
  std::uint32_t quantile_count;
  float* results;  ///< [quantile][scenario]

  ISOFLOP_IN_BLOCK void operator()(std::uint32_t scenario, Shared& shared) const {
    const std::uint32_t* own = keys + (std::size_t{scenario} * draws);
    std::uint32_t* held = grouped + (std::size_t{scenario} * draws);
    find_range(own, shared);
    const Buckets ranges = shared.ranges();
    in_each_thread([&](std::uint32_t thread) {
      for_each_feasible(own, thread, [&](std::uint32_t key) { count_up(shared.places[ranges.of(key)]); });
    });
    turn_counts_into_starts(shared);
    in_each_thread([&](std::uint32_t thread) {
      for_each_feasible(own, thread,
                        [&](std::uint32_t key) { held[count_up(shared.places[ranges.of(key)])] = key; });
    });
    in_each_thread([&](std::uint32_t thread) {
      for (std::uint32_t number = thread; number < quantile_count; number += block_threads)
        results[(std::size_t{number} * scenarios) + scenario] = quantile_of(held, shared, quantiles[number]);
    });
  }

 private:
  template <class Visit>
  ISOFLOP_IN_BLOCK void for_each_feasible(const std::uint32_t* own, std::uint32_t thread, Visit visit) const {
    // Loaded a few at a time, so that their waits overlap.
    constexpr std::uint32_t together = 8;
    for (std::uint32_t first = thread; first < draws; first += together * block_threads) {
      std::uint32_t loaded[together];
      for (std::uint32_t i = 0; i < together; ++i)
        loaded[i] = first + (i * block_threads) < draws ? own[first + (i * block_threads)] : ~0U;
      for (const std::uint32_t key : loaded) {
        if (key <= infinity_bits) visit(key);
      }
    }
  }

  ISOFLOP_IN_BLOCK void find_range(const std::uint32_t* own, Shared& shared) const {
    in_each_thread([&](std::uint32_t thread) {
      for (std::uint32_t bucket = thread; bucket < buckets; bucket += block_threads)
        shared.places[bucket] = 0;
      if (thread > 0) return;
      shared.low = ~0U;
      shared.high = 0;
    });
    in_each_thread([&](std::uint32_t thread) {
      std::uint32_t low = ~0U;
      std::uint32_t high = 0;
      for_each_feasible(own, thread, [&](std::uint32_t key) {
        low = key < low ? key : low;
        high = key > high ? key : high;
      });
      lower_to(shared.low, low);
      raise_to(shared.high, high);
    });
  }

  ISOFLOP_IN_BLOCK static void turn_counts_into_starts(Shared& shared) {
    in_each_thread([&](std::uint32_t thread) {
      std::uint32_t sum = 0;
      for (std::uint32_t i = 0; i < buckets_per_thread; ++i)
        sum += shared.places[(thread * buckets_per_thread) + i];
      shared.sums[thread] = sum;
    });
    in_each_thread([&](std::uint32_t thread) {
      std::uint32_t start = 0;
      for (std::uint32_t before = 0; before < thread; ++before) start += shared.sums[before];
      for (std::uint32_t i = 0; i < buckets_per_thread; ++i) {
        std::uint32_t& place = shared.places[(thread * buckets_per_thread) + i];
        const std::uint32_t count = place;
        place = start;
        start += count;
      }
    });
  }

  ISOFLOP_IN_BLOCK static float quantile_of(const std::uint32_t* held, const Shared& shared,
                                            double quantile) {
    const std::uint32_t feasible = shared.places[buckets - 1];
    if (feasible == 0) return narrow(not_a_number);
    if (shared.low == shared.high) return float_of(shared.low);
    const Ranks ranks = Ranks::of(quantile, feasible);
    return ranks.interpolate(value_at(held, shared, ranks.below), value_at(held, shared, ranks.above));
  }

  ISOFLOP_IN_BLOCK static float value_at(const std::uint32_t* held, const Shared& shared,
                                         std::uint32_t rank) {
    std::uint32_t bucket = 0;
    for (std::uint32_t step = buckets / 2; step > 0; step /= 2)
      bucket += shared.places[bucket + step - 1] <= rank ? step : 0;
    const Buckets ranges = shared.ranges();
    const std::uint32_t begin = bucket == 0 ? 0 : shared.places[bucket - 1];

    // Each halving moves a bound on to a key that is there, so ties end the search at once.
    std::uint32_t low = ranges.first_in(bucket);
    std::uint32_t high = ranges.first_in(bucket + 1) - 1;
    for (std::uint32_t middle = held[rank]; low < high; middle = low + ((high - low) / 2)) {
      std::uint32_t smaller = begin;
      std::uint32_t no_larger = begin;
      std::uint32_t below = low;
      std::uint32_t above = high;
      for (std::uint32_t at = begin; at < shared.places[bucket]; ++at) {
        const std::uint32_t key = held[at];
        smaller += key < middle ? 1 : 0;
        no_larger += key <= middle ? 1 : 0;
        below = key < middle && key > below ? key : below;
        above = key > middle && key < above ? key : above;
      }
      if (smaller <= rank && rank < no_larger) return float_of(middle);
      low = rank < smaller ? low : above;
      high = rank < smaller ? below : high;
    }
    return float_of(low);
  }
};

}  // namespace isoflop::kernels::gpu
