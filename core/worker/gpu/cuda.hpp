// Checked calls to CUDA, and an owner for each of its handles.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string>
#include <type_traits>

namespace warpsweep {

inline std::string describe(cudaError_t error) {
  return std::string(cudaGetErrorName(error)) + ": " + cudaGetErrorString(error);
}

// "CUDA 12.4" for 12040.
std::string cuda_version(int number);

bool may_pass(cudaError_t error);  // Whether the fault may pass by itself.
// Throws a CudaError unless the call has succeeded.
void check_cuda(cudaError_t error, const char* call, const char* file, int line);

#define CUDA_CHECK(call) ::warpsweep::check_cuda(call, #call, __FILE_NAME__, __LINE__)

template <auto destroy>
struct Destroy {
  void operator()(auto handle) const { destroy(handle); }
};

template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<destroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;
using Graph = Owned<cudaGraph_t, cudaGraphDestroy>;
using GraphExec = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;

// By default it is a blocking stream: work on the default stream, ours or a plugin's, is ordered with it.
inline Stream make_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream = nullptr;
  CUDA_CHECK(cudaStreamCreateWithFlags(&stream, flags));
  return Stream(stream);
}

// The one stream for all of the harness's work and the variants'. With work on a second one, the times of
// short kernels jump by about 0.15 us now and then.
inline cudaStream_t worker_stream() {
  static cudaStream_t stream = make_stream().release();
  return stream;
}

inline Event make_event(unsigned flags = cudaEventDefault) {
  cudaEvent_t event = nullptr;
  CUDA_CHECK(cudaEventCreateWithFlags(&event, flags));
  return Event(event);
}

// Makes what is queued on `follower` from now on wait for what `leader` has so far.
inline void follow(cudaStream_t leader, cudaStream_t follower, const Event& event) {
  CUDA_CHECK(cudaEventRecord(event.get(), leader));
  CUDA_CHECK(cudaStreamWaitEvent(follower, event.get()));
}

}  // namespace warpsweep
