#pragma once

#include "syntax/cpp.hpp"

namespace warpsweep {

// What a kernel's body shows of how it is launched. It understands the usual ways to compute an index and to
// guard it, and leaves anything else empty.
struct KernelUse {
  struct Pointer {
    bool is_read = false, is_written = false;
    std::string atomic;    // The atomic function that it is given to, if any.
    bool escapes = false;  // It is passed on, or another pointer is made of it.
    Strings shape;         // Each extent is a parameter, a macro or a number.
  };

  std::map<std::string, Pointer> pointers;
  Strings items;  // In x, y and z.
  // The extents that the code relies on. One that is empty may have any value. There are none if that cannot
  // be told.
  Strings block;
  bool has_dynamic_shared = false;
};

// `constants` are the names that have one value for a whole launch.
KernelUse use_of(const SourceKernel& kernel, const Strings& constants);

}  // namespace warpsweep
