#pragma once

// All that only nvcc can compile. The tests put a header of the same name in its place, which runs the same
// kernels on the host.

#include <cstdint>
#include <cub/device/device_segmented_reduce.cuh>

#include "gpu/runtime.hpp"

namespace isoflop::kernels::gpu {

inline constexpr unsigned block_threads = 128;

template <class Body>
__global__ void __launch_bounds__(block_threads)
    run_body(const __grid_constant__ Body body, std::uint32_t count) {
  const std::uint32_t thread = (blockIdx.x * block_threads) + threadIdx.x;
  if (thread < count) body(thread);
}

/// Runs body(0) to body(count − 1). `count` is from 1 to 2^31.
template <class Body>
void launch(const Stream& stream, std::uint32_t count, const Body& body) {
  run_body<<<(count + block_threads - 1) / block_threads, block_threads, 0, stream.get()>>>(body, count);
  check(cudaGetLastError(), "launching a kernel");
}

#define ISOFLOP_IN_BLOCK __device__ __forceinline__

template <class Body>
__global__ void __launch_bounds__(block_threads) run_block(const __grid_constant__ Body body) {
  __shared__ typename Body::Shared shared;
  body(blockIdx.x, shared);
}

/// Runs body(0, shared) to body(count − 1, shared), each in a block of threads. They write only within
/// in_each_thread().
template <class Body>
void launch_blocks(const Stream& stream, std::uint32_t count, const Body& body) {
  run_block<<<count, block_threads, 0, stream.get()>>>(body);
  check(cudaGetLastError(), "launching a kernel");
}

/// Every thread of the block takes the step, and then waits for the rest.
template <class Step>
ISOFLOP_IN_BLOCK void in_each_thread(const Step& step) {
  step(threadIdx.x);
  __syncthreads();
}

/// Returns the count before.
ISOFLOP_IN_BLOCK std::uint32_t count_up(std::uint32_t& count) { return atomicAdd(&count, 1); }
ISOFLOP_IN_BLOCK void lower_to(std::uint32_t& least, std::uint32_t value) { atomicMin(&least, value); }
ISOFLOP_IN_BLOCK void raise_to(std::uint32_t& most, std::uint32_t value) { atomicMax(&most, value); }

/// Four entries of a table in one load. `from` is a multiple of 16.
__host__ __device__ __forceinline__ float4 load_four(const float* from) {
#ifdef __CUDA_ARCH__
  return __ldg(reinterpret_cast<const float4*>(from));
#else
  return {from[0], from[1], from[2], from[3]};
#endif
}

}  // namespace isoflop::kernels::gpu
