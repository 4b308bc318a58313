#include "cuda_on_host/faults.hpp"
#include "isoflop/verify.hpp"
#include "support.hpp"

namespace isoflop::test {
namespace {

TEST(CudaFault, LeavesTheOldCubeAndNoTemporaryFile) {
  const TemporaryFolder folder;
  const auto cube = folder.path / "cube.h5";
  SweepOptions options;
  options.backend = "cuda";
  options.force = true;
  options.tile_size = 8;
  sweep(make_study({{"compute", "1e20:1e24:5"}}), cube, options);

  for (const int launches : {0, 1, 9}) {
    kernels::gpu::launches_until_failure = launches;
    EXPECT_TRUE(fails_with<std::runtime_error>(
        "CUDA failed", [&] { sweep(make_study({{"compute", "1e20:1e28:200"}}), cube, options); }));
    kernels::gpu::launches_until_failure = -1;
    EXPECT_EQ(verify(cube).checked, 5U);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path), {}), 1);
  }
}

}  // namespace
}  // namespace isoflop::test
