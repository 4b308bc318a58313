#include "solver/selection.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "formulas/quantile.hpp"

namespace isoflop {

void QuantileSelector::select(std::span<const float> values, std::span<const double> quantiles,
                              float* results, std::size_t stride) {
  // Wider registers make counting cheaper, and do nothing for a histogram.
  if (quantiles.size() <= simd_.register_lanes / 2) {
    simd_.count_quantiles(values.data(), static_cast<std::uint32_t>(values.size()), quantiles.data(),
                          static_cast<std::uint32_t>(quantiles.size()), results, stride);
    return;
  }
  keys_.resize(values.size());
  std::ranges::transform(values, keys_.begin(),
                         [](float value) { return std::bit_cast<std::uint32_t>(value); });
  std::uint32_t low = ~0U;
  std::uint32_t high = 0;
  const auto find_range = [&] {
    high = 0;
    for (const std::uint32_t key : keys_) {
      low = std::min(low, key);
      high = std::max(high, key);
    }
  };
  find_range();
  if (high > kernels::infinity_bits) {
    std::erase_if(keys_, [](std::uint32_t key) { return key > kernels::infinity_bits; });
    find_range();
  }
  const auto count = static_cast<std::uint32_t>(keys_.size());
  if (count == 0 || low == high) {
    for (std::size_t q = 0; q < quantiles.size(); ++q)
      results[q * stride] = count == 0 ? static_cast<float>(not_a_number) : std::bit_cast<float>(low);
    return;
  }

  // About eight values to a bucket. starts_[b] becomes the rank of the first value in bucket b.
  const auto buckets = kernels::Buckets::spanning(low, high, static_cast<int>(std::bit_width(count / 8)));
  starts_.assign(buckets.of(high) + 2, 0);
  for (const std::uint32_t key : keys_) ++starts_[buckets.of(key) + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  const auto bucket_at = [&](std::uint32_t rank) {
    return static_cast<std::size_t>(std::ranges::upper_bound(starts_, rank) - starts_.begin() - 1);
  };

  // The values of the buckets that hold a wanted rank go to where a full sort would put those buckets.
  constexpr std::uint32_t unwanted = ~0U;
  places_.assign(starts_.size(), unwanted);
  for (const double quantile : quantiles) {
    const auto ranks = kernels::Ranks::of(quantile, count);
    for (const std::size_t bucket : {bucket_at(ranks.below), bucket_at(ranks.above)})
      places_[bucket] = starts_[bucket];
  }
  gathered_.resize(count);
  for (const std::uint32_t key : keys_) {
    if (std::uint32_t& place = places_[buckets.of(key)]; place != unwanted) gathered_[place++] = key;
  }

  const auto value_at = [&](std::uint32_t rank) {
    const std::size_t bucket = bucket_at(rank);
    const std::span<std::uint32_t> held(&gathered_[starts_[bucket]], starts_[bucket + 1] - starts_[bucket]);
    if (!std::ranges::is_sorted(held))
      std::ranges::nth_element(held, held.begin() + (rank - starts_[bucket]));
    return std::bit_cast<float>(gathered_[rank]);
  };
  for (std::size_t q = 0; q < quantiles.size(); ++q) {
    const auto ranks = kernels::Ranks::of(quantiles[q], count);
    const float below = value_at(ranks.below);
    results[q * stride] = ranks.interpolate(below, value_at(ranks.above));
  }
}

}  // namespace isoflop
