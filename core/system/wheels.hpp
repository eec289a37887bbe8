// The parts of the CUDA Toolkit that pip has installed. The recorder's agent includes this file too, so it
// uses no other part of core.
#pragma once

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace warpsweep {

// The folder with their `lib` and `include`, or empty. The command that pip installs sets the variable.
inline std::string toolkit_of_wheels() {
  const char* folder = secure_getenv("WARPSWEEP_TOOLKIT");
  return folder != nullptr ? folder : "";
}

// What to give dlopen() for CUPTI. That opens the library of its metrics by name alone, and the loader does
// not search the wheels. So theirs is loaded here first.
inline std::string ready_cupti(const std::string& name) {
  const std::string toolkit = toolkit_of_wheels();
  std::string path = toolkit + "/lib/" + name;
  if (toolkit.empty() || access(path.c_str(), R_OK) != 0) return name;
  dlopen((toolkit + "/lib/libnvperf_host.so").c_str(), RTLD_NOW);
  return path;
}

}  // namespace warpsweep
