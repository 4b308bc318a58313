#pragma once

// All that the CUDA backend asks of the runtime. The tests put a header of the same name in its place,
// which runs the same kernels on the host.

#include <cuda_runtime.h>
#include <thrust/system/cuda/execution_policy.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "isoflop/sweep.hpp"

namespace isoflop::kernels::gpu {

inline void check(cudaError_t result, const char* doing) {
  if (result != cudaSuccess)
    throw std::runtime_error(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(result));
}

/// Every card that CUDA can see, in CUDA's order.
inline Gpus visible_gpus() {
  int count = 0;
  if (const cudaError_t result = cudaGetDeviceCount(&count); result != cudaSuccess) {
    if (result != cudaErrorInsufficientDriver)
      return {{}, std::string("CUDA says: ") + cudaGetErrorString(result)};
    // A missing driver and an old one give the same error.
    int driver = 0;
    check(cudaDriverGetVersion(&driver), "asking for the driver's version");
    if (driver == 0) return {{}, "no NVIDIA driver is installed"};
    return {{},
            "the driver supports CUDA " + std::to_string(driver / 1000) + " but this build needs " +
                std::to_string(CUDART_VERSION / 1000)};
  }
  Gpus gpus{{}, count == 0 ? "CUDA sees no GPU" : ""};
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp card{};
    check(cudaGetDeviceProperties(&card, ordinal), "describing a GPU");
    gpus.usable.push_back(
        {card.name, card.totalGlobalMem, card.multiProcessorCount, card.major, card.minor, ordinal});
  }
  return gpus;
}

/// The current device is a setting of each host thread.
inline void use_device(int ordinal) { check(cudaSetDevice(ordinal), "selecting the GPU"); }

inline void* allocate_device(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocating device memory");
  return memory;
}
inline void* allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "allocating pinned memory");
  return memory;
}
// These run in destructors. They fail only after an earlier error, which is the one that gets reported.
inline void free_device(void* memory) noexcept { static_cast<void>(cudaFree(memory)); }
inline void free_pinned(void* memory) noexcept { static_cast<void>(cudaFreeHost(memory)); }

inline constexpr unsigned block_threads = 128;

template <class Body>
__global__ void __launch_bounds__(block_threads)
    run_body(const __grid_constant__ Body body, std::uint32_t count) {
  const std::uint32_t thread = (blockIdx.x * block_threads) + threadIdx.x;
  if (thread < count) body(thread);
}

class Stream {
 public:
  Stream() { check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream"); }
  ~Stream() { static_cast<void>(cudaStreamDestroy(stream_)); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  /// Runs body(0) to body(count − 1). `count` is from 1 to 2^31.
  template <class Body>
  void launch(std::uint32_t count, const Body& body) const {
    run_body<<<(count + block_threads - 1) / block_threads, block_threads, 0, stream_>>>(body, count);
    check(cudaGetLastError(), "launching a kernel");
  }

  void upload(void* device, const void* host, std::size_t bytes) const {
    check(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream_), "copying to the GPU");
  }
  void download(void* host, const void* device, std::size_t bytes) const {
    check(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream_), "copying from the GPU");
  }
  void wait() const { check(cudaStreamSynchronize(stream_), "computing"); }

  /// Runs Thrust on this stream, with scratch memory from `allocator`.
  template <class Allocator>
  [[nodiscard]] auto thrust_policy(Allocator& allocator) const {
    return thrust::cuda::par_nosync(allocator).on(stream_);
  }

 private:
  cudaStream_t stream_ = nullptr;
};

/// Lets the compiler fetch four table entries with one load.
__host__ __device__ inline const float* aligned_to_16(const float* pointer) {
  return static_cast<const float*>(__builtin_assume_aligned(pointer, 16));
}

}  // namespace isoflop::kernels::gpu
