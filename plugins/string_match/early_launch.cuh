// Programmatic dependent launch. From sm_90 on, a kernel may start while the one before it is still running,
// which hides a few microseconds between the two. On older GPUs, early_launch() is a plain launch, and the
// two device functions do nothing.
#pragma once

#include <warpsweep/plugin.hpp>

namespace string_match {

// The next kernel may start once all blocks of this one have come here.
__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Waits until the kernel before has ended, and its writes can be seen.
__device__ inline void wait_for_kernel_before() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

struct LaunchShape {
  dim3 grid, block;
  std::size_t shared_bytes;
};

// A launch of a kernel that calls wait_for_kernel_before() before it depends on that one.
template <class... Parameters>
warpsweep::Launch early_launch(void (*kernel)(Parameters...), LaunchShape shape, cudaStream_t stream,
                               Parameters... arguments) {
  cudaFuncAttributes compiled{};
  warpsweep::check(cudaFuncGetAttributes(&compiled, kernel));
  return [=, is_able_to_wait = compiled.ptxVersion >= 90] {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{shape.grid, shape.block, shape.shared_bytes,
                                    stream,     &early,      is_able_to_wait ? 1U : 0U};
    warpsweep::check(cudaLaunchKernelEx(&config, kernel, arguments...));
  };
}

}  // namespace string_match
