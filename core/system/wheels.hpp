// The parts of the CUDA Toolkit that pip has installed. The recorder's agent includes this file too, so it
// uses no other part of core.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string>

namespace warpsweep {

// The folder with their `lib` and `include`, or empty. The command that pip installs sets the variable.
inline std::string toolkit_of_wheels() {
  const char* folder = secure_getenv("WARPSWEEP_TOOLKIT");
  return folder != nullptr ? folder : "";
}

// What to give dlopen() for one of the toolkit's libraries.
inline std::string from_wheels_if_there(const std::string& library) {
  const std::string toolkit = toolkit_of_wheels(), path = toolkit + "/lib/" + library;
  return !toolkit.empty() && access(path.c_str(), R_OK) == 0 ? path : library;
}

}  // namespace warpsweep
