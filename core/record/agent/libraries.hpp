// Calls to the driver and to CUPTI. Each throws std::runtime_error if the function is missing.
#pragma once

#include <cupti.h>

#include <string>

namespace warpsweep::agent {

void* in_driver(const char* name);
void* in_cupti(const char* name);

#define FUNCTION_IN(library, function) reinterpret_cast<decltype(&(function))>(in_##library(#function))

// These throw std::runtime_error unless the call has succeeded.
void require(CUresult result, const char* call);
void require(CUptiResult result, const char* call);

// For a call of the application's that is returning.
inline bool has_succeeded(const CUpti_CallbackData& call) {
  return *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS;
}

#define REQUIRE_CALL(library, function, ...) require(FUNCTION_IN(library, function)(__VA_ARGS__), #function)

}  // namespace warpsweep::agent
