// Checked calls to CUPTI. Its range profiler came with version 12.6.80, and a build without it has no
// counters.
#pragma once

#include "system/wheels.hpp"
#include "worker/probes/library.hpp"

#if __has_include(<cupti_range_profiler.h>)
#define WARPSWEEP_HAS_CUPTI
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

namespace warpsweep {

inline const OptionalLibrary& cupti() {
  static const OptionalLibrary library(ready_cupti(fmt::format("libcupti.so.{}", CUDA_VERSION / 1000)),
                                       "install CUPTI 12.6.80 or later, which conda calls cuda-cupti, "
                                       "and add its folder to LD_LIBRARY_PATH");
  return library;
}

inline void check_cupti(CUptiResult result, const char* function) {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)
    throw ProbeUnavailable(
        "the driver lets only administrators read counters; ask one to load the nvidia module with "
        "NVreg_RestrictProfilingToAdminUsers=0, or in a container to grant CAP_SYS_ADMIN");
  if (result == CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES)
    throw ProbeUnavailable(
        "profiling is switched off for this virtual GPU; ask the administrator of its host to enable it");
  if (result == CUPTI_ERROR_HARDWARE_BUSY || result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    throw ProbeUnavailable(
        "another tool is using the counters; run without Nsight, or have DCGM paused with `dcgmi profile "
        "--pause`");
  if (result == CUPTI_ERROR_NOT_INITIALIZED)
    throw ProbeUnavailable(
        "CUPTI cannot start; add the folder of its libnvperf_host.so to LD_LIBRARY_PATH, or else install the "
        "CUPTI of the CUDA version that nvidia-smi shows");
  const char* name = "an unknown error";
  cupti().find<decltype(cuptiGetResultString)>("cuptiGetResultString")(result, &name);
  throw ProbeUnavailable(fmt::format(
      "{} failed with {}; see whether Nsight Compute can profile on this GPU and driver", function, name));
}

template <class Function, class Parameters>
Parameters call_cupti(const char* function, Parameters parameters) {
  check_cupti(cupti().find<Function>(function)(&parameters), function);
  return parameters;
}

// Each function takes one struct, which starts with its own size and also holds the results. This fills in
// the given fields, and evaluates to the struct after the call.
#define CUPTI_CALL(function, Parameters, ...) \
  call_cupti<decltype(function)>(#function, Parameters{.structSize = Parameters##_STRUCT_SIZE, __VA_ARGS__})

}  // namespace warpsweep
#endif
