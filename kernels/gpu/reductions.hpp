#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include "gpu/bodies.hpp"

namespace isoflop::kernels::gpu {

struct RunOf {
  std::uint32_t length;
  ISOFLOP_FN std::uint32_t operator()(std::uint32_t position) const { return position / length; }
};
struct Same {
  ISOFLOP_FN bool operator()(std::uint32_t a, std::uint32_t b) const { return a == b; }
};
struct Lesser {
  ISOFLOP_FN Key operator()(Key a, Key b) const { return a < b ? a : b; }
};
struct IsFeasible {
  ISOFLOP_FN std::uint32_t operator()(std::int8_t bits) const { return bits == status::infeasible ? 0 : 1; }
};
struct ShareOf {
  std::uint32_t whole;
  ISOFLOP_FN float operator()(std::uint32_t part) const {
    return static_cast<float>(part) / static_cast<float>(whole);
  }
};

inline auto run_numbers(std::uint32_t length) {
  return thrust::make_transform_iterator(thrust::counting_iterator<std::uint32_t>(0), RunOf{length});
}

/// Thrust's algorithms on one stream.
class Reducer {
 public:
  explicit Reducer(const Stream& stream) : stream_(stream) {}

  /// The least key of each run of `length`. Integer minima are exact, so the order of reduction cannot
  /// matter.
  void least_of_runs(DevicePointer<Key> keys, std::uint32_t runs, std::uint32_t length,
                     DevicePointer<Key> least) {
    const auto run_of = run_numbers(length);
    thrust::reduce_by_key(stream_.thrust_policy(scratch_), run_of, run_of + (std::ptrdiff_t{runs} * length),
                          keys.get(), thrust::make_discard_iterator(), least.get(), Same{}, Lesser{});
  }

  /// The share of each run of `length` statuses that is feasible.
  void feasible_shares(const std::int8_t* statuses, std::uint32_t runs, std::uint32_t length, float* shares) {
    const auto run_of = run_numbers(length);
    thrust::reduce_by_key(stream_.thrust_policy(scratch_), run_of, run_of + (std::ptrdiff_t{runs} * length),
                          thrust::make_transform_iterator(statuses, IsFeasible{}),
                          thrust::make_discard_iterator(),
                          thrust::make_transform_output_iterator(shares, ShareOf{length}));
  }

  void sort(DevicePointer<Key> keys, std::uint32_t count) {
    thrust::sort(stream_.thrust_policy(scratch_), keys.get(), keys.get() + count);
  }

 private:
  const Stream& stream_;
  ScratchAllocator scratch_;
};

}  // namespace isoflop::kernels::gpu
