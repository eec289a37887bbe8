// Keeps what one point sets in the CUDA context from reaching the next. Stream attributes belong to
// the point, and are simply reset. Limits and cache preferences cannot be, since a
// plugin or a library may have set them once and rely on them from then on. Only a new process is as clean as
// the first point found it.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "worker/gpu/cuda.hpp"
#include "worker/gpu/driver.hpp"

namespace warpsweep {

class ContextState {
 public:
  ContextState();  // Notes the state of a context that no plugin has used yet.

  // Call this after each point. Returns false if the context has settings that only a new worker is rid of.
  bool reset();

  // A kernel's carve-out and its cache configuration outlast the point that set them, and nothing tells who
  // did. This returns true if one of these kernels still has what another configuration left it with, and
  // notes what they have.
  bool may_have_inherited(const std::set<CUfunction>& kernels, const std::string& configuration);

 private:
  std::vector<std::size_t> settings_;
  std::map<cudaLimit, std::size_t> restored_limits_;
  bool is_as_found_ = true;
  Stream untouched_ = make_stream();  // Never given any work. It has the default attributes to copy.
  // Each with the configuration that it came from.
  std::map<CUfunction, std::pair<int, std::string>> preferences_;
};

}  // namespace warpsweep
