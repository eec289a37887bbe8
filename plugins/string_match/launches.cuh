// The tuned search launches kernels in two special ways. This file has both.
//
// An early launch starts a kernel while the one before it is still running, which hides a few microseconds.
// Before sm_90 it is a plain launch. The other way lets all blocks wait for each other. It makes them one
// cluster if it can, which is quicker, and otherwise it is a cooperative launch.
#pragma once

#include <warpsweep/plugin.hpp>

// The blocks of a cluster exchange their counts by st.async, which came with CUDA 12.1.
#define STRING_MATCH_HAS_CLUSTERS (CUDART_VERSION >= 12010)

namespace string_match {

constexpr unsigned most_cluster_blocks = 16;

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

template <class... Parameters>
class KernelLaunch {
 public:
  using Kernel = void (*)(Parameters...);

  KernelLaunch(Kernel kernel, dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream)
      : kernel_(kernel), config_{grid, block, shared_bytes, stream, nullptr, 0} {
    cudaFuncAttributes compiled{};
    warpsweep::check(cudaFuncGetAttributes(&compiled, kernel));
    is_for_sm_90_ = compiled.ptxVersion >= 90;
  }

  // For a kernel that calls wait_for_kernel_before() before it depends on that one.
  warpsweep::Launch early(Parameters... arguments) const {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    return with(early, is_for_sm_90_, arguments...);
  }

  bool fits_at_once(unsigned multiprocessors) const {
    return config_.gridDim.x <= blocks_on_a_multiprocessor() * multiprocessors;
  }

  bool fits_cluster() const {
    if (!is_for_sm_90_ || !STRING_MATCH_HAS_CLUSTERS || blocks_on_a_multiprocessor() == 0) return false;
    if (config_.gridDim.x > most_cluster_blocks) return false;
    int blocks = 0;
    warpsweep::check(cudaFuncSetAttribute(kernel_, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    warpsweep::check(cudaOccupancyMaxPotentialClusterSize(&blocks, kernel_, &config_));
    return config_.gridDim.x <= static_cast<unsigned>(blocks);
  }

  // For a kernel whose blocks wait for each other, and fit at once.
  warpsweep::Launch together(Parameters... arguments) const {
    const unsigned blocks = config_.gridDim.x;
    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
    if (fits_cluster()) {
      attribute.id = cudaLaunchAttributeClusterDimension;
      attribute.val.clusterDim = {blocks, 1, 1};
    }
    return with(attribute, blocks > 1, arguments...);
  }

 private:
  unsigned blocks_on_a_multiprocessor() const {
    int blocks = 0;
    warpsweep::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &blocks, kernel_, static_cast<int>(config_.blockDim.x), config_.dynamicSmemBytes));
    return blocks;
  }

  warpsweep::Launch with(cudaLaunchAttribute attribute, bool applies, Parameters... arguments) const {
    return [=, kernel = kernel_, plain = config_] {
      cudaLaunchAttribute own = attribute;
      cudaLaunchConfig_t config = plain;
      config.attrs = &own;
      config.numAttrs = applies ? 1 : 0;
      warpsweep::check(cudaLaunchKernelEx(&config, kernel, arguments...));
    };
  }

  Kernel kernel_;
  cudaLaunchConfig_t config_;
  bool is_for_sm_90_;
};

}  // namespace string_match
