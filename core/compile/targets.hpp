// nvcc's flags may name code for many GPUs, of which the driver later picks one. A module has a single cubin,
// so the same choice is made here beforehand.
#pragma once

#include "model/text.hpp"

namespace warpsweep {

// What the flags say, each as it was typed.
struct Targets {
  std::string architecture, code;  // The values of -arch and -code.
  Strings pairs;                   // Those of -gencode.

  bool empty() const { return architecture.empty() && code.empty() && pairs.empty(); }
  Strings options() const;
};

// Two architectures as compilers spell them: "80" or "90a".
struct CodeTarget {
  std::string source;   // The one that __CUDA_ARCH__ and the PTX have.
  std::string machine;  // The one that the machine code is for.

  std::string option() const { return "-gencode=arch=compute_" + source + ",code=sm_" + machine; }
};

// The code that would run on a GPU of this architecture, which is zero without one. PTX for an earlier GPU is
// assembled for this one, as the driver would do. Throws InputError if nothing would run.
CodeTarget target_for(const Targets& targets, int architecture);

}  // namespace warpsweep
