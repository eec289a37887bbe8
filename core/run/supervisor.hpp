// Drives a worker through a plan, into a results file.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "model/row.hpp"
#include "results/metadata.hpp"
#include "run/driver.hpp"

namespace warpsweep {

struct RunOptions {
  fs::path output;
  std::optional<Target> target;
  bool fresh = false;
  bool retry_failed = false;
  bool fail_fast = false;
  bool any_machine = false;  // Rows from another device, driver or compiler hold too, as for a requeued task.
  fs::path save_buffers;
  RunRecord record;  // The sweep and the command; the supervisor fills in the rest.
};

// Hears how a run goes.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  virtual void notice(const std::string& text) = 0;
  virtual void reused(const Row& row) = 0;
  virtual void begin(std::size_t points) = 0;
  // A point that keeps its row was launched to save its buffers.
  virtual void relaunched(const Point& point, const Outcome& outcome) = 0;
  // `share_done` is of the estimated work.
  virtual void measured(const Row& row, double share_done) = 0;
};

// Measures the points that have no row yet. Whatever it throws, finished rows are in the file.
void run_plan(const Plan& plan, const RunOptions& options, Worker& worker, Builds& builds,
              Observer& observer);

}  // namespace warpsweep
