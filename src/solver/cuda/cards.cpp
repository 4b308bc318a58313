#include "solver/cuda/cards.hpp"

#include "base/text.hpp"
#include "base/threads.hpp"
#include "gpu/memory.hpp"
#include "solver/cuda/worker.hpp"

namespace isoflop {
namespace {

using kernels::gpu::check;

std::string why_none(cudaError_t result) {
  if (result != cudaErrorInsufficientDriver) return std::string("CUDA says: ") + cudaGetErrorString(result);
  // A missing driver and an old one give the same error.
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "no NVIDIA driver is installed";
  return formatted("the driver supports CUDA {} but this build needs {}", driver / 1000,
                   CUDART_VERSION / 1000);
}

std::string why_unusable(const Gpu& gpu, const kernels::gpu::CudaError& error) {
  const std::string rebuild =
      formatted("rebuild on this machine, or with -DCMAKE_CUDA_ARCHITECTURES={}{}", gpu.major, gpu.minor);
  int mode = cudaComputeModeDefault;
  switch (error.code) {
    case cudaErrorDevicesUnavailable:
      static_cast<void>(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, gpu.ordinal));
      if (mode == cudaComputeModeProhibited) return "its compute mode is prohibited";
      return mode == cudaComputeModeDefault ? "it is busy" : "another process holds it in exclusive mode";
    case cudaErrorMemoryAllocation: return "its memory is full";
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction: return formatted("this build has no code for it ({})", rebuild);
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorInvalidPtx:
    case cudaErrorJitCompilerNotFound:
    case cudaErrorJitCompilationDisabled:
      return formatted("this build has only PTX for it, which the driver cannot compile ({})", rebuild);
    default: return error.what();
  }
}

void try_gpu(Gpu& gpu) try {
  if ((gpu.major * 10) + gpu.minor < 75) gpu.problem = "it is older than compute capability 7.5";
  if (!gpu.problem.empty()) return;
  check(cudaSetDevice(gpu.ordinal), "selecting the GPU");
  const kernels::gpu::Stream stream;
  const kernels::gpu::DeviceArray<std::uint32_t> on_card(1);
  std::uint32_t number = 1;
  stream.upload(on_card.get(), &number, sizeof number);
  launch_probe(stream, on_card.get());
  stream.download(&number, on_card.get(), sizeof number);
  stream.wait();
  if (number != 2) gpu.problem = "a trial kernel gave the wrong result";
  std::size_t available = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&available, &total), "asking for the free memory");
  gpu.free_memory = available;
} catch (const kernels::gpu::CudaError& error) {
  gpu.problem = why_unusable(gpu, error);
}

}  // namespace

Gpus visible_gpus() {
  Gpus gpus;
  gpus.code = compiled_gpu_code();
  int count = 0;
  if (const cudaError_t result = cudaGetDeviceCount(&count); result != cudaSuccess) {
    gpus.problem = why_none(result);
    return gpus;
  }
  if (count == 0) gpus.problem = "CUDA sees no GPU";
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp card{};
    const cudaError_t result = cudaGetDeviceProperties(&card, ordinal);
    gpus.usable.push_back({card.name, card.totalGlobalMem, card.multiProcessorCount, card.major, card.minor,
                           ordinal, 0, result == cudaSuccess ? "" : why_none(result)});
  }
  return gpus;
}

void on_new_threads(std::size_t count, const std::function<void(std::size_t)>& work) {
  run_workers(static_cast<unsigned>(count), count, Caller::waits, [&](unsigned /*worker*/) { return work; });
}

void try_gpus(std::span<Gpu> gpus) {
  on_new_threads(gpus.size(), [&](std::size_t number) { try_gpu(gpus[number]); });
}

Gpus find_gpus() {
  Gpus gpus = visible_gpus();
  try_gpus(gpus.usable);
  for (const Gpu& gpu : gpus.usable) {
    if (!gpu.problem.empty()) gpus.unusable.push_back(gpu);
  }
  std::erase_if(gpus.usable, [](const Gpu& gpu) { return !gpu.problem.empty(); });
  if (gpus.usable.empty() && !gpus.unusable.empty()) gpus.problem = problems_of(gpus.unusable);
  return gpus;
}

}  // namespace isoflop
