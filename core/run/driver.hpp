#pragma once

#include <optional>
#include <set>
#include <string>

#include "run/stamps.hpp"
#include "run/worker.hpp"

namespace warpsweep {

// Takes a plan's points through a worker, and has an outcome for each whatever becomes of the worker.
class Driver {
 public:
  Driver(const Plan& plan, Worker& worker, Builds& builds, std::optional<int> gpu);

  // If the first of these points needs compiling, so are the next many, together. Nothing is timed meanwhile.
  void compile_ahead(std::span<const std::size_t> upcoming);
  // Throws MachineError if the device keeps failing, and Stopped.
  Outcome measure(std::size_t index, const Point& point, const std::string& problem, Purpose purpose,
                  const fs::path& save_buffers = {});
  const Ceilings& ceilings() const { return ceilings_; }

 private:
  Build build_of(std::size_t index, const Point& point) const;
  Outcome persist(MeasureRequest& request);

  const Plan* plan_;
  Worker* worker_;
  Builds* builds_;
  std::optional<int> gpu_;
  Ceilings ceilings_;
  std::set<std::string> cannot_capture_;  // Variants that a capture has killed.
  std::set<std::string> loaded_;          // By the present worker.
};

}  // namespace warpsweep
