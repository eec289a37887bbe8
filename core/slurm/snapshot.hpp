#pragma once

#include "compile/builds.hpp"
#include "plan/plan.hpp"

namespace warpsweep {

// Copies of the program and of a plan's plugins, which later edits and rebuilds cannot reach. Each file lies
// under the root at its own absolute path, so that what it finds relative to itself stays in reach.
class Snapshot {
 public:
  explicit Snapshot(fs::path root) : root_(std::move(root)) {}

  // Where the copies of an installation's files are, or will be.
  fs::path program() const;
  fs::path job_script() const;

  // Points the plan at the copies, and makes its other paths absolute.
  void take(Plan& plan, Builds& builds) const;

 private:
  void add(const fs::path& file) const;
  void add_program() const;

  fs::path root_;
};

}  // namespace warpsweep
