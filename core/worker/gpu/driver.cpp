#include "worker/gpu/driver.hpp"

#include <boost/dll/shared_library.hpp>

namespace warpsweep {

void* find_in_driver(const char* name) {
  static const boost::dll::shared_library driver("libcuda.so.1",
                                                 boost::dll::load_mode::search_system_folders);
  return reinterpret_cast<void*>(&driver.get<void()>(name));
}

std::string describe(CUresult result) {
  const char* name = "an unknown error";
  const char* text = "";
  DRIVER_FUNCTION(cuGetErrorName)(result, &name);
  DRIVER_FUNCTION(cuGetErrorString)(result, &text);
  return name == nullptr || text == nullptr ? fmt::format("CUresult {}", static_cast<int>(result))
                                            : fmt::format("{}: {}", name, text);
}

void check_driver(CUresult result, const char* call, const char* file, int line) {
  if (result != CUDA_SUCCESS) throw CudaError(call, file, line, describe(result));
}

}  // namespace warpsweep
