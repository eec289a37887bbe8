// Where an application's time on the GPU goes.
#pragma once

#include "record/application.hpp"

namespace warpsweep {

struct KernelListing {
  struct Entry {
    std::string name;  // As --kernel takes it.
    KernelTotal time;
  };

  std::vector<Entry> kernels;  // Over all processes, with the longest time first.
  std::uint64_t lost = 0;      // Launches that have no time.
  ProcessExit ending;
};

// Runs the application. Throws InputError and MachineError.
KernelListing list_kernels(const Strings& command);

}  // namespace warpsweep
