#include "run/driver.hpp"

#include <csignal>

#include "model/error.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

constexpr int device_attempts = 3;
constexpr double min_compile_timeout = 60;  // A short timeout is meant for kernels.
// A worker never unloads a library, and each holds a CUDA runtime of its own.
constexpr std::size_t max_loaded_libraries = 128;

std::string variant_key(const Point& point) {
  return fmt::format("{} {}", point["plugin"], point["variant"]);
}

}  // namespace

Driver::Driver(const Plan& plan, Worker& worker, Builds& builds, std::optional<int> gpu)
    : plan_(&plan), worker_(&worker), builds_(&builds), gpu_(gpu) {}

Build Driver::build_of(std::size_t index, const Point& point) const {
  const Sweep& sweep = plan_->sweep_of(index);
  return {&sweep.source, defines_of(point), std::max(sweep.settings.long_timeout(), min_compile_timeout)};
}

void Driver::compile_ahead(std::span<const std::size_t> upcoming) {
  constexpr std::size_t furthest = 20'000;
  if (!plan_->sweep_of(upcoming[0]).source.is_compiled_on_demand()) return;
  std::vector<Build> builds;
  std::set<std::string> seen;
  for (const std::size_t index : upcoming.first(std::min(upcoming.size(), furthest))) {
    Build build = build_of(index, plan_->point(index));
    const bool runs = plan_->problem_of(index).skip_reason.empty();
    if (runs && seen.insert(builds_->hash(build)).second && !builds_->is_settled(build))
      builds.push_back(std::move(build));
    if (builds.empty()) return;
    if (builds.size() == std::size_t{8} * usable_cores()) break;
  }
  builds_->compile(builds);
}

Outcome Driver::measure(std::size_t index, const Point& point, const std::string& problem, Purpose purpose,
                        const fs::path& save_buffers) {
  if (const std::string& reason = plan_->problem_of(index).skip_reason; !reason.empty()) {
    return Outcome{Status::skipped, reason};
  }
  const Sweep& sweep = plan_->sweep_of(index);
  fs::path library;
  try {
    library = builds_->library(build_of(index, point));
  } catch (const CompileError& error) {
    return Outcome{Status::failed, split(error.what(), '\n').at(0)};
  }
  MeasureRequest request{.library = library,
                         .planned_from = builds_->library({&sweep.source, {}}),
                         .folder = plan_->folder,
                         .point = point,
                         .problem = problem,
                         .settings = sweep.settings,
                         .purpose = purpose,
                         .gpu = gpu_,
                         .may_capture = !cannot_capture_.contains(variant_key(point)),
                         .save_buffers = save_buffers};
  if (loaded_.insert(request.library).second && loaded_.size() > max_loaded_libraries) {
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
      if (measured.worker_is_unusable) worker_->replace();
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
        return Outcome{lost.timed_out ? Status::timeout : Status::failed, lost.message};
      }
      fault = printable(lost.message);
    }
    if (++device_faults == device_attempts) throw MachineError("{} (tried {} times)", fault, device_attempts);
  }
}

}  // namespace warpsweep
