#include "record/application/on_host.hpp"

#include <chrono>
#include <utility>

namespace warpsweep::test {
namespace on_host {

struct {
  unsigned x = 0;
} blockIdx, blockDim, threadIdx;

using cudaTextureObject_t = unsigned long long;

template <class T>
T tex1Dfetch(cudaTextureObject_t /*texture*/, int /*index*/) {
  return 1;
}

int atomicAdd(int* sum, int more) {
  return std::exchange(*sum, *sum + more);
}  // NOLINT(readability-identifier-naming)

long long clock64() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-suspicious-include)
#pragma push_macro("__global__")
#pragma push_macro("__device__")
#pragma push_macro("__constant__")
#undef __global__
#undef __device__
#undef __constant__
#define __global__
#define __device__
#define __constant__
#include "record/application/kernels.cu"
#pragma pop_macro("__global__")
#pragma pop_macro("__device__")
#pragma pop_macro("__constant__")
// NOLINTEND(bugprone-reserved-identifier,bugprone-suspicious-include)

template <class... Parameters>
HostKernel wrap(void (*kernel)(Parameters...)) {
  HostKernel wrapped;
  std::size_t end = 0;
  for (const auto& [bytes, alignment] : {std::pair(sizeof(Parameters), alignof(Parameters))...})
    end = wrapped.parameters.emplace_back((end + alignment - 1) / alignment * alignment, bytes).first + bytes;
  const auto call = [kernel]<std::size_t... I>(void** arguments, std::index_sequence<I...>) {
    kernel(*static_cast<Parameters*>(arguments[I])...);
  };
  wrapped.run = [call](unsigned blocks, unsigned threads, void** arguments, BlockOrder order) {
    blockDim.x = threads;
    for (unsigned turn = 0; turn < blocks; ++turn) {
      blockIdx.x = order == BlockOrder::rising ? turn : blocks - 1 - turn;
      for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x)
        call(arguments, std::index_sequence_for<Parameters...>());
    }
  };
  return wrapped;
}

std::span<std::byte> bytes_of(auto& variable) { return std::as_writable_bytes(std::span(&variable, 1)); }

}  // namespace on_host

const std::map<std::string, HostKernel>& host_kernels() {
  using namespace on_host;
  // CUPTI is flushed at exit, and its records point to these names.
  static const auto& all = *new std::map<std::string, HostKernel>{
      {"_Z5scaleIfLi3EEvPKT_PS0_iS0_", wrap(scale<float, 3>)},
      {"_Z5scaleIdLi2EEvPKT_PS0_iS0_", wrap(scale<double, 2>)},
      {"_Z3addPKfPfi", wrap(add)},
      {"_Z8add_leftPKfPfi", wrap(add_left)},
      {"_Z6negateILi1EEvPKfPfi", wrap(negate<1>)},
      {"_Z6negateILi4EEvPKfPfi", wrap(negate<4>)},
      {"_Z8sum_rows4Rows", wrap(sum_rows)},
      {"_Z12add_to_totalf", wrap(add_to_total)},
      {"_Z5splitPKfPfS1_i", wrap(split)},
      {"_Z10clear_lastPPfiS_", wrap(clear_last)},
      {"_Z8list_oddPKfPiS1_i", wrap(list_odd)},
      {"_Z5stampPKfPfPx", wrap(stamp)},
      {"_Z5drainPKfPiPf", wrap(drain)},
      {"_Z15count_positivesPKfibPx", wrap(count_positives)},
      {"plain", wrap(plain)},
      {"sample", wrap(sample)},
      {"idle", wrap(idle)},
  };
  return all;
}

const std::map<std::string, std::span<std::byte>>& host_variables() {
  static const std::map<std::string, std::span<std::byte>> all{
      {"taps", on_host::bytes_of(on_host::taps)},
      {"spare_total", on_host::bytes_of(on_host::spare_total)},
      {"total", on_host::bytes_of(on_host::total)},
      {"positives", on_host::bytes_of(on_host::positives)},
      {"last_counted", on_host::bytes_of(on_host::last_counted)},
      {"bias", on_host::bytes_of(on_host::bias)},
      {"first_row", on_host::bytes_of(on_host::first_row)}};
  return all;
}

}  // namespace warpsweep::test
