#include "worker/gpu/cuda.hpp"

#include "support/sandbox.hpp"

namespace warpsweep::test {

TEST_CASE("cuda: a failed call of the harness names itself and its place, and is the machine's fault") {
  try {
    CUDA_CHECK(cudaSetDevice(-1));
    FAIL("the call succeeded");
  } catch (const Error& error) {
    CHECK(error.status() == ExitStatus::machine);
    CHECK_CONTAINS(error.what(), "cudaSetDevice(-1) failed at cuda_test.cpp:9 with cudaError");
  }
}

TEST_CASE("cuda: a build that does not suit the GPU or the driver says how to make one that does") {
  CHECK_THROWS_WITH(CUDA_CHECK(cudaErrorNoKernelImageForDevice),
                    doctest::Contains("CMAKE_CUDA_ARCHITECTURES"));
  CHECK_THROWS_WITH(CUDA_CHECK(cudaErrorUnsupportedPtxVersion),
                    doctest::Contains("no newer than the driver"));
}

}  // namespace warpsweep::test
