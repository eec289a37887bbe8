#include "worker/gpu/capture.hpp"

namespace warpsweep {
namespace {

CUfunction function_of(const CUDA_KERNEL_NODE_PARAMS& kernel) {
  CUfunction function = kernel.func;
  if (function == nullptr) DRIVER_CHECK(cuKernelGetFunction, &function, kernel.kern);
  return function;
}

int kernel_attribute(const CUDA_KERNEL_NODE_PARAMS& kernel, CUfunction_attribute which) {
  return function_attribute(function_of(kernel), which);
}

LaunchFacts facts_of(const CUDA_KERNEL_NODE_PARAMS& kernel, const Gpu& gpu) {
  const auto attribute = [&](CUfunction_attribute which) {
    return static_cast<std::uint64_t>(kernel_attribute(kernel, which));
  };
  LaunchFacts facts{.grid = {kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ},
                    .block = {kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ},
                    .registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
                    .shared_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + kernel.sharedMemBytes};
  const auto threads = static_cast<int>(facts.block.count());
  int resident_blocks = 0;
  DRIVER_CHECK(cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident_blocks, function_of(kernel), threads,
               std::size_t{kernel.sharedMemBytes});
  const int whole_warps = (threads + 31) / 32 * 32;
  facts.occupancy =
      1.0 * resident_blocks * whole_warps / gpu.attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  facts.waves = static_cast<double>(facts.grid.count()) / std::max(resident_blocks, 1) /
                gpu.attribute(cudaDevAttrMultiProcessorCount);
  return facts;
}

double threads_of(const CUDA_KERNEL_NODE_PARAMS& kernel) {
  return 1.0 * kernel.gridDimX * kernel.gridDimY * kernel.gridDimZ * kernel.blockDimX * kernel.blockDimY *
         kernel.blockDimZ;
}

Capture read_graph(cudaGraph_t graph, const Gpu& gpu) {
  std::size_t count = 0;
  CUDA_CHECK(cudaGraphGetNodes(graph, nullptr, &count));
  Capture captured{.contained = true, .has_work = count != 0};
  if (count == 0) return captured;
  std::vector<cudaGraphNode_t> nodes(count);
  CUDA_CHECK(cudaGraphGetNodes(graph, nodes.data(), &count));

  CUDA_KERNEL_NODE_PARAMS largest{};
  for (cudaGraphNode_t node : nodes) {
    cudaGraphNodeType type{};
    CUDA_CHECK(cudaGraphNodeGetType(node, &type));
    if (type != cudaGraphNodeTypeKernel) continue;
    CUDA_KERNEL_NODE_PARAMS kernel{};
    DRIVER_CHECK(cuGraphKernelNodeGetParams_v2, node, &kernel);
    captured.local_bytes =
        std::max(captured.local_bytes,
                 static_cast<std::uint64_t>(kernel_attribute(kernel, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)));
    const int carveout = kernel_attribute(kernel, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
    if (carveout != CU_SHAREDMEM_CARVEOUT_DEFAULT) captured.carveouts[function_of(kernel)] = carveout;
    if (threads_of(kernel) > threads_of(largest)) largest = kernel;
  }
  if (threads_of(largest) > 0) captured.largest_kernel = facts_of(largest, gpu);
  return captured;
}

}  // namespace

Capture capture(const Gpu& gpu, const std::function<void()>& launch) {
  CUDA_CHECK(cudaStreamBeginCapture(worker_stream(), cudaStreamCaptureModeGlobal));
  bool launched = true;
  try {
    launch();
  } catch (const PointEnded&) {
    launched = false;  // It has run well outside the capture, so the capture is the cause.
  }
  cudaGraph_t raw = nullptr;
  const cudaError_t error = cudaStreamEndCapture(worker_stream(), &raw);
  const Graph graph(raw);
  cudaGetLastError();
  if (launched && error == cudaSuccess) return read_graph(graph.get(), gpu);
  return {.unjoined = launched && error == cudaErrorStreamCaptureUnjoined};
}

}  // namespace warpsweep
