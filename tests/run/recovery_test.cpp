#include "run/device_choice.hpp"
#include "support/sandbox.hpp"
#include "worker/gpu/cuda.hpp"

namespace warpsweep::test {

TEST_CASE("recovery: a busy GPU or MPS server is given a minute, and any other fault no time") {
  for (const cudaError_t error :
       {cudaErrorMpsServerNotReady, cudaErrorMpsRpcFailure, cudaErrorDevicesUnavailable}) {
    std::chrono::seconds waited{};
    for (int attempts = 1; const auto pause = time_to_recover(may_pass(error), attempts); ++attempts)
      waited += *pause;
    CHECK(waited.count() == 63);
  }
  CHECK_FALSE(time_to_recover(may_pass(cudaErrorNoDevice), 1));
}

}  // namespace warpsweep::test
