#include "simd/simd_kernels.hpp"

namespace isoflop::kernels {

namespace baseline {
extern const SimdKernels table;
}
#ifdef __x86_64__
namespace avx2 {
extern const SimdKernels table;
}
namespace avx512 {
extern const SimdKernels table;
}
#endif

const std::vector<const SimdKernels*>& available_simd_kernels() {
  static const std::vector<const SimdKernels*> available = [] {
    std::vector<const SimdKernels*> found;
#ifdef __x86_64__
    // Unlike xsimd 8's own detection, this also asks whether the operating system saves the registers.
    if (__builtin_cpu_supports("x86-64-v4")) found.push_back(&avx512::table);
    if (__builtin_cpu_supports("x86-64-v3")) found.push_back(&avx2::table);
#endif
    found.push_back(&baseline::table);
    return found;
  }();
  return available;
}

}  // namespace isoflop::kernels
