#include "measure/cuda.hpp"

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

}  // namespace warpsweep::test
