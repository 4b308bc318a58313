#pragma once

// Reductions of equal runs, fed by Thrust's iterators. CUB's never wait for the stream, as
// thrust::reduce_by_key does.

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include "gpu/bodies.hpp"
#include "gpu/memory.hpp"

namespace isoflop::kernels::gpu {

struct StartOfRun {
  int length;
  ISOFLOP_FN int operator()(int run) const { return run * length; }
};
struct Lesser {
  ISOFLOP_FN Key operator()(Key a, Key b) const { return a < b ? a : b; }
};
struct Plus {
  ISOFLOP_FN std::uint32_t operator()(std::uint32_t a, std::uint32_t b) const { return a + b; }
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

struct Runs {
  std::uint32_t count;
  std::uint32_t length;

  [[nodiscard]] auto starts() const {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0),
                                           StartOfRun{static_cast<int>(length)});
  }
};

class Reducer {
 public:
  explicit Reducer(const Stream& stream) : stream_(stream) {}

  /// Integer minima are exact, so the order of reduction cannot matter.
  void least(const Key* keys, Runs runs, Key* least) { reduce(keys, runs, least, Lesser{}, ~Key{0}); }

  void feasible_shares(const std::int8_t* statuses, Runs runs, float* shares) {
    reduce(thrust::make_transform_iterator(statuses, IsFeasible{}), runs,
           thrust::make_transform_output_iterator(shares, ShareOf{runs.length}), Plus{}, std::uint32_t{0});
  }

 private:
  /// The scratch is kept between calls, because cudaMalloc and cudaFree stall every stream.
  template <class Input, class Output, class Operator, class T>
  void reduce(Input values, Runs runs, Output results, Operator combine, T identity) {
    std::size_t bytes = 0;
    const auto with = [&](void* scratch) {
      return cub::DeviceSegmentedReduce::Reduce(scratch, bytes, values, results, static_cast<int>(runs.count),
                                                runs.starts(), runs.starts() + 1, combine, identity,
                                                stream_.get());
    };
    check(with(nullptr), "sizing a reduction");
    if (bytes >= scratch_.size()) scratch_ = DeviceArray<std::byte>(bytes + 1);
    check(with(scratch_.get()), "launching a reduction");
  }

  const Stream& stream_;
  DeviceArray<std::byte> scratch_;
};

}  // namespace isoflop::kernels::gpu
