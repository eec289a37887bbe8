#include "run/executor.hpp"

#include <csignal>

#include "system/host.hpp"

namespace warpsweep {
namespace {

constexpr int device_attempts = 3;
// A worker never unloads a library, and each holds a CUDA runtime of its own.
constexpr std::size_t max_loaded_libraries = 128;

std::string variant_key(const Point& point) {
  return fmt::format("{} {}", point["plugin"], point["variant"]);
}

}  // namespace

void Executor::compile_ahead(std::span<const Job> upcoming) {
  if (!upcoming[0].sweep->source.is_compiled_on_demand()) return;
  std::vector<Build> builds;
  std::set<std::string> seen;
  for (const Job& job : upcoming) {
    Build build = build_of(job);
    if (job.skip_reason.empty() && seen.insert(builds_->hash(build)).second && !builds_->is_settled(build))
      builds.push_back(std::move(build));
    if (builds.empty()) return;
    if (builds.size() == std::size_t{8} * usable_cores()) break;
  }
  builds_->compile(builds);
}

Outcome Executor::execute(const Job& job, const Stamp& stamp) {
  if (!job.skip_reason.empty()) return {Status::skipped, job.skip_reason};
  fs::path library;
  try {
    library = builds_->library(build_of(job));
  } catch (const CompileError& error) {
    return {Status::failed, split(error.what(), '\n').at(0)};
  }
  MeasureRequest request{.library = library,
                         .planned_from = builds_->library({&job.sweep->source, {}}),
                         .folder = job.sweep->source.folder,
                         .point = job.point,
                         .problem = stamp.problem,
                         .settings = job.sweep->settings,
                         .purpose = job.purpose,
                         .gpu = gpu_,
                         .may_capture = !cannot_capture_.contains(variant_key(job.point)),
                         .may_vary_inputs = !cannot_vary_inputs_.contains(variant_key(job.point)),
                         .save_buffers = save_buffers_};
  if (loaded_.size() >= max_loaded_libraries && !loaded_.contains(request.library)) worker_->replace();
  Outcome outcome = measure_with_retries(request);

  // A library may be rebuilt while a worker runs the copy that it has loaded. But a new worker loads the new
  // one, and overwriting a library in place changes the loaded copy too, which then crashes.
  if (std::exchange(generation_, worker_->generation()) != worker_->generation()) loaded_.clear();
  if (loaded_.insert(request.library).second || is_bad(outcome.status))
    builds_->require_unchanged(job.sweep->source);
  return outcome;
}

// A point gets another try only where its own code is not to blame.
Outcome Executor::measure_with_retries(MeasureRequest& request) {
  bool killed_before = false;
  for (int device_faults = 0;;) {
    std::string fault;
    try {
      Measurement measured = std::get<Measurement>(worker_->ask(request, request.settings));
      for (const auto& [path, rate] : measured.ceilings) ceilings_[path] = rate;
      if (measured.worker_is_unusable || measured.needs_fresh_worker) worker_->replace();
      if (measured.needs_fresh_worker) continue;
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
      if (lost.experimenting && request.may_vary_inputs) {
        request.may_vary_inputs = false;
        cannot_vary_inputs_.insert(variant_key(request.point));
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
