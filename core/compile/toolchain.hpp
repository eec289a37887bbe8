#pragma once

#include <vector>

#include "system/files.hpp"

namespace warpsweep {

// The CUDA Toolkit that compiles plugins and kernels.
struct Toolchain {
  fs::path nvcc;         // Empty if the toolkit has NVRTC alone.
  fs::path nvrtc;        // libnvrtc.so, or empty if the toolkit lacks it.
  std::string version;   // "13.0.88"
  std::string identity;  // What tells it from another: versions, and nvcc's variables.
  std::vector<fs::path> include_folders;
  std::vector<fs::path> library_folders;  // Where cuBLAS and the like are.
  std::vector<fs::path> toolkit_headers;  // The folders of the toolkit's own headers.
  std::vector<fs::path> system_headers;   // Those of the host compiler and the system's packages.
  std::string why_no_nvcc;

  void require_nvcc() const;  // Throws MachineError.

  // These take a canonical path.
  bool is_in_toolkit(const fs::path& header) const;
  bool is_the_machines(const fs::path& header) const;
};

// Takes CUDACXX, or else looks at PATH, CUDA_HOME and /usr/local/cuda for CUDA 12 or later. It prefers one
// that knows the GPU of this architecture. If there is no such nvcc, NVRTC alone will do, such as that of
// NVIDIA's wheels in WARPSWEEP_TOOLKIT. Throws MachineError.
Toolchain find_toolchain(int architecture = 0);

// A folder for temporary files whose path is safe in the shell commands that nvcc puts it into.
fs::path plain_temporary_root();

}  // namespace warpsweep
