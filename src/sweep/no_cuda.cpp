// Stands in for cuda_backend.cu in a build without nvcc.

#include <stdexcept>

#include "sweep/backend.hpp"

namespace isoflop {

Gpus find_gpus() { return {{}, "this build has no CUDA support"}; }

std::unique_ptr<Backend> make_cuda_backend(const Layout& /*layout*/, unsigned /*threads*/, unsigned /*gpu*/) {
  throw std::runtime_error(find_gpus().problem);
}

}  // namespace isoflop
