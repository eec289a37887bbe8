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
  const int resident_blocks = blocks_a_multiprocessor(function_of(kernel), threads, kernel.sharedMemBytes);
  const int whole_warps = (threads + 31) / 32 * 32;
  facts.occupancy =
      1.0 * resident_blocks * whole_warps / gpu.attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  facts.waves =
      static_cast<double>(facts.grid.count()) / std::max(resident_blocks, 1) / gpu.multiprocessors();
  return facts;
}

double threads_of(const CUDA_KERNEL_NODE_PARAMS& kernel) {
  return 1.0 * kernel.gridDimX * kernel.gridDimY * kernel.gridDimZ * kernel.blockDimX * kernel.blockDimY *
         kernel.blockDimZ;
}

// The driver tells the sizes of a kernel's parameters from CUDA 12.4 on. A library such as cuBLAS passes them
// all as one buffer, in `extra`.
std::optional<std::string> arguments_of(const CUDA_KERNEL_NODE_PARAMS& kernel) {
  if (kernel.kernelParams == nullptr) {
    std::map<void*, void*> extra;
    for (void** at = kernel.extra; at != nullptr && *at != CU_LAUNCH_PARAM_END; at += 2) extra[at[0]] = at[1];
    const auto* size = static_cast<const std::size_t*>(extra[CU_LAUNCH_PARAM_BUFFER_SIZE]);
    return size == nullptr
               ? ""
               : std::string(static_cast<const char*>(extra[CU_LAUNCH_PARAM_BUFFER_POINTER]), *size);
  }
  int driver = 0;
  CUDA_CHECK(cudaDriverGetVersion(&driver));
  if (driver < 12'040) return std::nullopt;
  static const auto parameter_info =
      reinterpret_cast<CUresult (*)(CUfunction, std::size_t, std::size_t*, std::size_t*)>(
          find_in_driver("cuFuncGetParamInfo"));
  std::string bytes;
  std::size_t offset = 0, size = 0;
  for (std::size_t i = 0; parameter_info(function_of(kernel), i, &offset, &size) == CUDA_SUCCESS; ++i)
    bytes.append(static_cast<const char*>(kernel.kernelParams[i]), size);
  return bytes;
}

std::vector<cudaGraphNode_t> nodes_of(cudaGraph_t graph) {
  std::size_t count = 0;
  CUDA_CHECK(cudaGraphGetNodes(graph, nullptr, &count));
  std::vector<cudaGraphNode_t> nodes(count);
  if (count != 0) CUDA_CHECK(cudaGraphGetNodes(graph, nodes.data(), &count));
  return nodes;
}

cudaGraphNodeType type_of(cudaGraphNode_t node) {
  cudaGraphNodeType type{};
  CUDA_CHECK(cudaGraphNodeGetType(node, &type));
  return type;
}

CUDA_KERNEL_NODE_PARAMS kernel_of(cudaGraphNode_t node) {
  CUDA_KERNEL_NODE_PARAMS kernel{};
  DRIVER_CHECK(cuGraphKernelNodeGetParams_v2, node, &kernel);
  return kernel;
}

std::optional<std::string> arguments_of(cudaGraphNode_t node) {
  if (type_of(node) == cudaGraphNodeTypeKernel) return arguments_of(kernel_of(node));
  if (type_of(node) != cudaGraphNodeTypeMemset) return std::nullopt;
  cudaMemsetParams memset{};
  CUDA_CHECK(cudaGraphMemsetNodeGetParams(node, &memset));
  return fmt::format("{} {}", memset.dst, memset.value);
}

// CUDA 13's headers give this function another parameter, and every driver has its first form.
bool has_several_dependents(cudaGraphNode_t node) {
  static const auto dependents_of = reinterpret_cast<CUresult (*)(CUgraphNode, CUgraphNode*, std::size_t*)>(
      find_in_driver("cuGraphNodeGetDependentNodes"));
  std::size_t count = 0;
  return dependents_of(node, nullptr, &count) != CUDA_SUCCESS || count > 1;
}

Capture read_graph(cudaGraph_t graph, const Gpu& gpu) {
  const std::vector<cudaGraphNode_t> nodes = nodes_of(graph);
  std::size_t roots = 0;
  CUDA_CHECK(cudaGraphGetRootNodes(graph, nullptr, &roots));
  Capture captured{.contained = true,
                   .has_work = !nodes.empty(),
                   .has_branches = roots > 1 || std::ranges::any_of(nodes, has_several_dependents),
                   .nodes = nodes.size()};
  CUDA_KERNEL_NODE_PARAMS largest{};
  for (cudaGraphNode_t node : nodes) {
    if (type_of(node) != cudaGraphNodeTypeKernel) continue;
    const CUDA_KERNEL_NODE_PARAMS kernel = kernel_of(node);
    captured.local_bytes =
        std::max(captured.local_bytes,
                 static_cast<std::uint64_t>(kernel_attribute(kernel, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)));
    captured.functions.insert(function_of(kernel));
    if (threads_of(kernel) > threads_of(largest)) largest = kernel;
  }
  if (threads_of(largest) > 0) captured.largest_kernel = facts_of(largest, gpu);
  return captured;
}

struct Recording {
  Graph graph;  // Null if the capture has failed.
  bool is_unjoined = false;
};

Recording record(const std::function<void()>& launch) {
  CUDA_CHECK(cudaStreamBeginCapture(worker_stream(), cudaStreamCaptureModeGlobal));
  bool launched = true;
  try {
    launch();
  } catch (const PointEnded&) {
    launched = false;  // It has run well outside the capture, so the capture is the cause.
  } catch (const CudaError&) {
    launched = false;  // Work of the harness's own has met the capture that a launch had spoilt.
  }
  cudaGraph_t raw = nullptr;
  const cudaError_t error = cudaStreamEndCapture(worker_stream(), &raw);
  Graph graph(raw);
  cudaGetLastError();
  if (!launched || error != cudaSuccess) graph.reset();
  return {std::move(graph), launched && error == cudaErrorStreamCaptureUnjoined};
}

}  // namespace

Capture capture(const Gpu& gpu, const std::function<void()>& launch) {
  const auto [graph, is_unjoined] = record(launch);
  return graph ? read_graph(graph.get(), gpu) : Capture{.unjoined = is_unjoined};
}

std::optional<std::string> captured_arguments(const std::function<void()>& launch) {
  const Graph graph = record(launch).graph;
  if (!graph) return std::nullopt;
  std::string all;
  for (cudaGraphNode_t node : nodes_of(graph.get())) {
    const std::optional<std::string> own = arguments_of(node);
    if (!own) return std::nullopt;
    all += *own;
  }
  return all;
}

GraphExec make_graph(const std::function<void()>& launches) {
  const Graph graph = record(launches).graph;
  cudaGraphExec_t raw = nullptr;
  const bool is_made = graph && cudaGraphInstantiateWithFlags(&raw, graph.get(), 0) == cudaSuccess;
  GraphExec ready(is_made ? raw : nullptr);
  if (ready && cudaGraphUpload(raw, worker_stream()) != cudaSuccess) ready.reset();
  cudaGetLastError();
  return ready;
}

}  // namespace warpsweep
