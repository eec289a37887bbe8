#include "record/agent/libraries.hpp"

#include <dlfcn.h>

#include <stdexcept>

#include "system/wheels.hpp"

namespace warpsweep::agent {
namespace {

// Two versions of CUPTI cannot work in one process, so one that the application has loaded comes first.
void* open_cupti() {
  for (const char* name : {"libcupti.so.13", "libcupti.so.12"}) {
    if (void* library = dlopen(name, RTLD_NOW | RTLD_NOLOAD)) return library;
  }
  const std::string own = "libcupti.so." + std::to_string(CUDA_VERSION / 1000);
  if (void* library = dlopen(ready_cupti(own).c_str(), RTLD_NOW)) return library;
  throw std::runtime_error("CUPTI is missing; install " + own +
                           ", which conda calls cuda-cupti, and add its folder to LD_LIBRARY_PATH");
}

void* find_in(void* library, const char* name, const char* remedy) {
  if (void* function = library != nullptr ? dlsym(library, name) : nullptr) return function;
  throw std::runtime_error(std::string(name) + " is missing; " + remedy);
}

}  // namespace

void* in_driver(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  return find_in(library, name, "recording needs the driver of CUDA 12.4 or later");
}

void* in_cupti(const char* name) {
  static void* const library = open_cupti();
  return find_in(library, name, "recording needs CUPTI from CUDA 12 or later");
}

void require(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  const char* name = nullptr;
  FUNCTION_IN(driver, cuGetErrorName)(result, &name);
  throw std::runtime_error(std::string(call) + " failed with " +
                           (name != nullptr ? name : "an unknown error"));
}

void require(CUptiResult result, const char* call) {
  if (result == CUPTI_SUCCESS) return;
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    throw std::runtime_error("CUPTI is in use by another tool; run the application without its profiler");
  const char* name = "an unknown error";
  FUNCTION_IN(cupti, cuptiGetResultString)(result, &name);
  throw std::runtime_error(std::string(call) + " failed with " + name);
}

}  // namespace warpsweep::agent
