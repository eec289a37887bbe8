#pragma once

#include <string>
#include <vector>

#include "system/files.hpp"

namespace warpsweep {

// The CUDA Toolkit that compiles plugins and kernels.
struct Toolchain {
  fs::path nvcc;
  fs::path nvrtc;        // libnvrtc.so, or empty if the toolkit lacks it.
  std::string version;   // "13.0.88"
  std::string identity;  // What tells it from another: versions, and nvcc's variables.
  std::vector<fs::path> include_folders;
  std::vector<fs::path> library_folders;  // Where cuBLAS and the like are.
};

// Takes CUDACXX, or else looks at PATH, CUDA_HOME and /usr/local/cuda for CUDA 12 or later. Throws
// MachineError.
Toolchain find_toolchain();

// A folder for temporary files whose path is safe in the shell commands that nvcc puts it into.
fs::path plain_temporary_root();

}  // namespace warpsweep
