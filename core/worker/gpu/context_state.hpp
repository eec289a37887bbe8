// Keeps what one point sets in the CUDA context from reaching the next. Stream attributes belong to
// the point, and are simply reset. Limits and cache preferences cannot be, since a
// plugin or a library may have set them once and rely on them from then on. Only a new process is as clean as
// the first point found it.
#pragma once

#include <map>
#include <vector>

#include "worker/gpu/cuda.hpp"

namespace warpsweep {

class ContextState {
 public:
  ContextState();  // Notes the state of a context that no plugin has used yet.

  // Call this after each point. Returns false if the context has settings that only a new worker is rid of.
  bool reset();

 private:
  std::vector<std::size_t> settings_;
  std::map<cudaLimit, std::size_t> restored_limits_;
  bool is_as_found_ = true;
  Stream untouched_ = make_stream();  // Never given any work. It has the default attributes to copy.
};

}  // namespace warpsweep
