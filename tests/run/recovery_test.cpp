#include "run/recovery.hpp"

#include "support/sandbox.hpp"
#include "worker/gpu/cuda.hpp"

namespace warpsweep::test {

TEST_CASE("recovery: a busy GPU or MPS server is given a minute, and any other fault no time") {
  for (const cudaError_t error :
       {cudaErrorMpsServerNotReady, cudaErrorMpsRpcFailure, cudaErrorDevicesUnavailable}) {
    std::chrono::seconds waited{};
    for (int attempts = 1; const auto pause = time_to_recover(describe(error), attempts); ++attempts)
      waited += *pause;
    CHECK(waited.count() == 63);
  }
  CHECK_FALSE(time_to_recover(describe(cudaErrorNoDevice), 1));
  CHECK_FALSE(time_to_recover("", 1));
}

}  // namespace warpsweep::test
