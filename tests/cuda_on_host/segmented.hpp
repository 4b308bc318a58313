#pragma once

// The algorithm of CUB that the backend calls, by its documented behaviour.

#include <algorithm>
#include <numeric>

#include "cuda_on_host/box.hpp"

namespace cub {

struct DeviceSegmentedReduce {
  /// Without scratch, it only says how much it needs.
  template <class Input, class Output, class Offsets, class Operator, class T>
  static cudaError_t Reduce(void* scratch, std::size_t& bytes, Input values, Output results, int segments,
                            Offsets begins, Offsets ends, Operator combine, T identity, cudaStream_t stream) {
    bytes = 64;
    if (scratch == nullptr) return cudaSuccess;
    return isoflop::stand_in::enqueue(stream, [=](isoflop::stand_in::Fault) {
      std::fill_n(static_cast<char*>(scratch), 64, 0);
      for (int segment = 0; segment < segments; ++segment)
        results[segment] =
            std::accumulate(values + begins[segment], values + ends[segment], identity, combine);
    });
  }
};

}  // namespace cub
