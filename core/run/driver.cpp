#include "run/driver.hpp"

#include <csignal>

#include "model/error.hpp"

namespace warpsweep {
namespace {

constexpr int device_attempts = 3;
// A worker never unloads a library, and each holds a CUDA runtime of its own.
constexpr std::size_t most_loaded = 128;

std::string variant_key(const Point& point) {
  return fmt::format("{} {}", point["plugin"], point["variant"]);
}

}  // namespace

Driver::Driver(const Plan& plan, Worker& worker, Builds& builds, std::optional<int> gpu)
    : plan_(&plan), worker_(&worker), builds_(&builds), gpu_(gpu) {}

Outcome Driver::measure(std::size_t index, const Point& point, const std::string& problem, Purpose purpose,
                        const fs::path& save_buffers) {
  if (const std::string& reason = plan_->problem_of(index).skip_reason; !reason.empty()) {
    return untimed(Status::skipped, reason);
  }
  const Sweep& sweep = plan_->sweep_of(index);
  MeasureRequest request{.library = builds_->library(sweep.source, defines_of(point)),
                         .planned_from = builds_->library(sweep.source, {}),
                         .folder = plan_->folder,
                         .point = point,
                         .problem = problem,
                         .settings = sweep.settings,
                         .purpose = purpose,
                         .gpu = gpu_,
                         .may_capture = !cannot_capture_.contains(variant_key(point)),
                         .save_buffers = save_buffers};
  if (loaded_.insert(request.library).second && loaded_.size() > most_loaded) {
    worker_->replace();
    loaded_ = {request.library};
  }
  return persist(request);
}

// A point gets another try only where its own code is not to blame.
Outcome Driver::persist(MeasureRequest& request) {
  bool killed_before = false;
  for (int device_faults = 0;;) {
    std::string fault;
    try {
      Measurement measured = std::get<Measurement>(worker_->ask(request, request.settings));
      ceilings_.merge(measured.ceilings);
      if (measured.worker_is_spent) worker_->replace();
      return std::move(measured.outcome);
    } catch (const MachineError& error) {
      worker_->replace();
      fault = error.what();
    } catch (const WorkerLost& lost) {
      if (lost.phase == Phase::capture && request.may_capture) {
        // Code that exits on any CUDA error, say, meets errors there that a launch never would.
        request.may_capture = false;
        cannot_capture_.insert(variant_key(request.point));
        continue;
      }
      // A scheduler that kills a job may reach the worker first. That is an interruption, not a failure.
      if (!lost.timed_out && lost.ending.signal == SIGKILL && !std::exchange(killed_before, true)) continue;
      if (lost.phase != Phase::start && lost.phase != Phase::open_gpu) {
        return untimed(lost.timed_out ? Status::timeout : Status::failed, lost.message);
      }
      fault = printable(lost.message);
    }
    if (++device_faults == device_attempts) throw MachineError("{} (tried {} times)", fault, device_attempts);
  }
}

}  // namespace warpsweep
