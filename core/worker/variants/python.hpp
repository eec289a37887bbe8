// The worker's way into Python. A worker that runs Python functions is a library inside the user's own
// interpreter, which hands it two callbacks.
#pragma once

#include "worker/variants/call.hpp"

namespace warpsweep {

// Each returns JSON that lasts until the next call. That has a "status" and a "message" if the point is to
// end.
struct PythonCallbacks {
  // Takes JSON, whose "step" says what is wanted.
  const char* (*ask)(const char* request) = nullptr;
  // Calls the function that was prepared under this key, and returns null if that succeeds. `results` gets
  // the address of each returned output, or null for one that is in its buffer already.
  const char* (*launch)(const void* key, void** results) = nullptr;
};

inline PythonCallbacks python_callbacks;

class Scope;

// Has the buffer's `fill: {function}` make its values. Throws PointEnded.
void fill_by_function(const DeclaredBuffer& buffer, const fs::path& module, const Call& call, Scope& scope,
                      std::uint64_t key);

}  // namespace warpsweep
