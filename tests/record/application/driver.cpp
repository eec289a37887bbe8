// Stands in for the driver and for CUPTI, as far as the application and the agent use them. Device memory is
// the heap's, and kernels run on the CPU. Like the driver, it loads the agent and calls it round each call.
#include <cupti.h>
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <set>
#include <sstream>

#include "record/application/on_host.hpp"

namespace {

using NamedKernel = std::pair<const std::string, warpsweep::test::HostKernel>;

struct Function {
  const NamedKernel* kernel;
  CUmodule module;
};

struct alignas(256) Granule {
  std::array<std::byte, 256> bytes;
};

CUpti_CallbackFunc subscriber = nullptr;
std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> enabled;
CUpti_BuffersCallbackRequestFunc request_buffer = nullptr;
CUpti_BuffersCallbackCompleteFunc complete_buffer = nullptr;
std::mutex gpu, heap;
std::map<CUdeviceptr, std::vector<Granule>> allocations;  // An application may leave them to the driver.
std::vector<CUpti_ActivityKernel9> activities;
bool is_capturing = false, is_capture_spoilt = false;

void* pointer_to(CUdeviceptr address) { return std::bit_cast<void*>(address); }
const Function& function_of(CUfunction handle) { return *reinterpret_cast<const Function*>(handle); }

CUresult traced(CUpti_CallbackId id, const auto& parameters, const auto& work, const char* symbol = nullptr) {
  CUresult result = CUDA_SUCCESS;
  CUpti_CallbackData call{
      .functionParams = &parameters, .functionReturnValue = &result, .symbolName = symbol};
  for (const CUpti_ApiCallbackSite site : {CUPTI_API_ENTER, CUPTI_API_EXIT}) {
    if (site == CUPTI_API_EXIT) work();
    call.callbackSite = site;
    if (enabled.contains({CUPTI_CB_DOMAIN_DRIVER_API, id}))
      subscriber(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
  }
  return result;
}

#define TRACED(name, work, ...) \
  traced(CUPTI_DRIVER_TRACE_CBID_##name, name##_params{__VA_ARGS__}, [&] { work; })

// A gap follows each block, so that none ends where another starts.
CUdeviceptr allocate(std::size_t bytes) {
  std::vector<Granule> block(bytes / sizeof(Granule) + 2);
  const auto address = reinterpret_cast<CUdeviceptr>(block.data());
  const std::scoped_lock lock(heap);
  allocations[address] = std::move(block);
  return address;
}

void release(CUdeviceptr address) {
  const std::scoped_lock lock(heap);
  allocations.erase(address);
}

// Each thread takes a nanosecond.
void run(const Function& function, unsigned blocks, unsigned threads, void** arguments, void** extra) {
  const auto& [symbol, kernel] = *function.kernel;
  std::vector<void*> unpacked;
  for (const auto& [offset, bytes] : kernel.parameters) {
    if (extra != nullptr) unpacked.push_back(static_cast<char*>(extra[1]) + offset);
  }
  const std::scoped_lock lock(gpu);
  if (is_capturing) return;
  kernel.run(blocks, threads, extra != nullptr ? unpacked.data() : arguments,
             warpsweep::test::BlockOrder::rising);
  CUpti_ActivityKernel9& record = activities.emplace_back();
  record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  record.name = symbol.c_str();
  record.start = 1;
  record.end = 1 + std::uint64_t{blocks} * threads;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuInit(unsigned /*flags*/) {
  if (const char* path = std::getenv("CUDA_INJECTION64_PATH"))
    reinterpret_cast<int (*)()>(dlsym(dlopen(path, RTLD_NOW), "InitializeInjection"))();
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* /*context*/, CUdevice /*device*/) { return CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext /*context*/) { return CUDA_SUCCESS; }
CUresult cuStreamCreate(CUstream* /*stream*/, unsigned /*flags*/) { return CUDA_SUCCESS; }
CUresult cuKernelGetFunction(CUfunction* /*function*/, CUkernel /*kernel*/) {
  return CUDA_ERROR_INVALID_HANDLE;
}
CUresult cuGetErrorName(CUresult /*error*/, const char** name) { return *name = "AN_ERROR", CUDA_SUCCESS; }

CUresult cuCtxSynchronize() {
  const std::scoped_lock lock(gpu);
  is_capture_spoilt = is_capturing;
  return is_capturing ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode) {
  return TRACED(cuStreamBeginCapture_v2, is_capturing = true, stream, mode);
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  TRACED(cuStreamEndCapture, is_capturing = false, stream, graph);
  return is_capture_spoilt ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* kind, const CUDA_RESOURCE_VIEW_DESC* view) {
  return TRACED(cuTexObjectCreate, *texture = 1, texture, resource, kind, view);
}

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  static std::array<char, 16> handles;
  static std::uint32_t count = 0;
  const auto load = [&] {
    const std::string image = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    *module = reinterpret_cast<CUmodule>(&handles.at(++count));
    CUpti_ModuleResourceData loaded{count, image.size(), image.data()};
    const CUpti_ResourceData resource{.resourceDescriptor = &loaded};
    if (enabled.contains({CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED}))
      subscriber(nullptr, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, &resource);
  };
  return TRACED(cuModuleLoad, load(), module, path);
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* symbol) {
  static std::map<std::pair<CUmodule, std::string>, Function> functions;
  const std::scoped_lock lock(gpu);
  *function = reinterpret_cast<CUfunction>(
      &(functions[{module, symbol}] = {&*warpsweep::test::host_kernels().find(symbol), module}));
  return CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return *module = function_of(function).module, CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return *name = function_of(function).kernel->first.c_str(), CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, std::size_t index, std::size_t* offset, std::size_t* bytes) {
  const auto& parameters = function_of(function).kernel->second.parameters;
  if (index >= parameters.size()) return CUDA_ERROR_INVALID_VALUE;
  std::tie(*offset, *bytes) = parameters[index];
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr* address, std::size_t* bytes, CUmodule /*module*/,
                              const char* symbol) {
  const std::span<std::byte> variable = warpsweep::test::host_variables().at(symbol);
  *address = reinterpret_cast<CUdeviceptr>(variable.data());
  *bytes = variable.size();
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, std::size_t bytes) {
  return TRACED(cuMemAlloc_v2, *address = allocate(bytes), address, bytes);
}

CUresult cuMemAllocManaged(CUdeviceptr* address, std::size_t bytes, unsigned flags) {
  return TRACED(cuMemAllocManaged, *address = allocate(bytes), address, bytes, flags);
}

CUresult cuMemFree_v2(CUdeviceptr address) { return TRACED(cuMemFree_v2, release(address), address); }

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, std::size_t bytes) {
  return TRACED(cuMemcpyHtoD_v2, std::memcpy(pointer_to(to), from, bytes), to, from, bytes);
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, std::size_t bytes) {
  return std::memcpy(to, pointer_to(from), bytes), CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                        unsigned threads, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void** arguments, void** extra) {
  return traced(
      CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
      cuLaunchKernel_params{function, blocks, grid_y, grid_z, threads, block_y, block_z, shared, stream,
                            arguments, extra},
      [&] { run(function_of(function), blocks, threads, arguments, extra); },
      function_of(function).kernel->first.c_str());
}

// This one leaves the agent to ask for the kernel's name.
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
  return traced(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                cuLaunchKernelEx_params{config, function, arguments, extra},
                [&] { run(function_of(function), config->gridDimX, config->blockDimX, arguments, extra); });
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc callback, void* /*data*/) {
  if (std::getenv("CUPTI_IS_TAKEN") != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  return subscriber = callback, CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t /*on*/, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  return enabled.emplace(domain, id), CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  return request_buffer = request, complete_buffer = complete, CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain /*domain*/, std::uint32_t id, const char** name) {
  return *name = id == CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2 ? "cuMemcpyHtoD_v2" : "another", CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute /*attribute*/, std::size_t* /*bytes*/,
                                      void* /*value*/) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind /*kind*/) { return CUPTI_SUCCESS; }

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/,
                                              std::size_t* dropped) {
  return *dropped = 0, CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t /*flag*/) {
  const std::scoped_lock lock(gpu);
  std::uint8_t* buffer = nullptr;
  std::size_t room = 0, most = 0;
  request_buffer(&buffer, &room, &most);
  const std::size_t bytes = std::min(room, std::span(activities).size_bytes());
  std::copy_n(reinterpret_cast<const std::uint8_t*>(activities.data()), bytes, buffer);
  activities.clear();
  complete_buffer(nullptr, 0, buffer, room, bytes);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t bytes, CUpti_Activity** record) {
  std::uint8_t* next =
      *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + sizeof(CUpti_ActivityKernel9);
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return next < buffer + bytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
