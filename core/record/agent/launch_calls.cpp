#include "record/agent/launch_calls.hpp"

#include <span>
#include <stdexcept>

namespace warpsweep::agent {
namespace {

// `extra` has keys and values in turn, and among them one buffer of all arguments.
std::string_view packed_arguments(void** extra) {
  const char* bytes = nullptr;
  std::size_t count = 0;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) bytes = static_cast<const char*>(extra[1]);
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) count = *static_cast<const std::size_t*>(extra[1]);
  }
  return {bytes, bytes != nullptr ? count : 0};
}

}  // namespace

std::vector<CUpti_CallbackId> LaunchCall::calls() {
  return {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
          CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
          CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
          CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
          CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
          CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz};
}

template <class Parameters>
LaunchCall LaunchCall::with_extents(const Parameters& given) {
  LaunchCall call;
  call.shape_ = {.grid = {given.gridDimX, given.gridDimY, given.gridDimZ},
                 .block = {given.blockDimX, given.blockDimY, given.blockDimZ},
                 .shared_bytes = given.sharedMemBytes};
  if constexpr (requires { given.f; }) call.handle_ = given.f, call.pointers_ = given.kernelParams;
  if constexpr (requires { given.extra; }) call.extra_ = given.extra;
  return call;
}

LaunchCall LaunchCall::with_attributes(const cuLaunchKernelEx_params& given) {
  LaunchCall call = with_extents(*given.config);
  call.handle_ = given.f;
  call.pointers_ = given.kernelParams;
  call.extra_ = given.extra;
  for (const CUlaunchAttribute& attribute : std::span(given.config->attrs, given.config->numAttrs)) {
    const CUlaunchAttributeValue& value = attribute.value;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      call.shape_.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) call.shape_.is_cooperative = value.cooperative != 0;
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
      call.shape_.is_dependent = value.programmaticStreamSerializationAllowed != 0;
  }
  return call;
}

std::optional<LaunchCall> LaunchCall::of(CUpti_CallbackId id, const void* parameters) {
  switch (id) {
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz:
      return with_extents(*static_cast<const cuLaunchKernel_params*>(parameters));
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz: {
      const auto& given = *static_cast<const cuLaunchKernelEx_params*>(parameters);
      return given.config != nullptr ? std::optional(with_attributes(given)) : std::nullopt;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel:
    case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz: {
      LaunchCall call = with_extents(*static_cast<const cuLaunchCooperativeKernel_params*>(parameters));
      call.shape_.is_cooperative = true;
      return call;
    }
    default: return std::nullopt;
  }
}

// The runtime passes a CUkernel in the place of a function.
CUfunction LaunchCall::function() const {
  CUfunction loaded = nullptr;
  const CUresult result =
      FUNCTION_IN(driver, cuKernelGetFunction)(&loaded, reinterpret_cast<CUkernel>(handle_));
  return result == CUDA_SUCCESS ? loaded : handle_;
}

const char* LaunchCall::symbol() const {
  using GetName = CUresult(const char**, CUfunction);  // Older headers lack it.
  const char* name = nullptr;
  const CUresult result = reinterpret_cast<GetName*>(in_driver("cuFuncGetName"))(&name, function());
  return result == CUDA_SUCCESS ? name : "";
}

std::vector<std::string> LaunchCall::arguments() const {
  // Older headers lack it.
  using ParameterInfo = CUresult(CUfunction, std::size_t, std::size_t*, std::size_t*);
  const auto parameter_info = reinterpret_cast<ParameterInfo*>(in_driver("cuFuncGetParamInfo"));
  const std::string_view packed = packed_arguments(extra_);
  CUfunction loaded = function();
  std::vector<std::string> all;
  for (std::size_t offset = 0, bytes = 0;
       parameter_info(loaded, all.size(), &offset, &bytes) == CUDA_SUCCESS;) {
    if (pointers_ != nullptr) {
      all.emplace_back(static_cast<const char*>(pointers_[all.size()]), bytes);
    } else {
      all.emplace_back(packed.substr(std::min(offset, packed.size()), bytes)).resize(bytes);
    }
  }
  return all;
}

}  // namespace warpsweep::agent
