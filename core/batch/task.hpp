#pragma once

#include <string>

#include "model/plan.hpp"
#include "system/files.hpp"

namespace warpsweep {

// All that one task of a batch is told. It plans nothing, so it starts at once whatever the sweep's size.
struct Task {
  Plan plan;
  std::string fingerprint;  // Of the inputs and the code that its points had at submission.
  std::string sweep_file;
  Strings command;
  std::string device, save_buffers;
  bool fail_fast = false, quiet = false;
};

// Only the copy of the program that wrote a task reads it, so the form is free to change.
void write_task(const fs::path& path, const Task& task);
Task read_task(const fs::path& path);

}  // namespace warpsweep
