#include "run/executor.hpp"

#include <csignal>

#include "model/clock.hpp"
#include "run/recovery.hpp"

namespace warpsweep {
namespace {

constexpr int device_attempts = 3;
// A worker never unloads a library, and each holds a CUDA runtime of its own.
constexpr std::size_t max_loaded_libraries = 128;

std::string variant_key(const Point& point) {
  return fmt::format("{} {}", point["plugin"], point["variant"]);
}

}  // namespace

// Working out a job's builds takes some microseconds, so a long batch is gone through a part at a time.
std::size_t Executor::compile_ahead(std::span<const Job> upcoming) {
  constexpr std::size_t jobs_at_a_time = 512;
  upcoming = upcoming.first(std::min(upcoming.size(), jobs_at_a_time));
  for (const Job& job : upcoming) {
    if (job.skip_reason.empty()) builds_->start(build_of(job));
  }
  return upcoming.size();
}

Outcome Executor::execute(const Job& job, const Stamp& stamp) {
  if (!job.skip_reason.empty()) return {Status::skipped, job.skip_reason};
  const bool needs_energy =
      job.purpose == Purpose::time && job.sweep->search && job.sweep->search->by == By::energy;
  if (needs_energy && !gpu_)
    throw InputError("a search by energy needs GPU variants, since a CPU's energy is not measured");
  const auto start = std::chrono::steady_clock::now();
  const Build build = build_of(job);
  PluginCode code;
  std::optional<Outcome> unbuilt;
  try {
    code = builds_->code(build);
  } catch (const CompileError& error) {
    unbuilt = {error.exceeds_limit ? Status::skipped : Status::failed, split(error.what(), '\n').at(0)};
  } catch (const InputError& error) {
    unbuilt = {Status::failed, error.what()};
  }
  seconds_waited_ += seconds_since(start);
  if (unbuilt) return *unbuilt;

  const std::string library = code.library;
  MeasureRequest request{.code = std::move(code),
                         .variant = job.sweep->plugin.variant(job.point["variant"]),
                         .folder = job.sweep->source.folder,
                         .point = job.point,
                         .problem = stamp.problem,
                         .settings = job.sweep->settings,
                         .purpose = job.purpose,
                         .cutoff_us = job.cutoff_us,
                         .gpu = gpu_,
                         .may_capture = !cannot_capture_.contains(variant_key(job.point)),
                         .may_experiment = job.purpose != Purpose::check ||
                                           !cannot_vary_inputs_.contains(variant_key(job.point)),
                         .may_change_types = !build.problem_defines.empty(),
                         .save_buffers = save_buffers_};
  if (loaded_.size() >= max_loaded_libraries && !loaded_.contains(library)) worker_->replace();
  constexpr int max_attempts = 4;
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    Outcome outcome = measure_with_retries(request, needs_energy);
    if (!may_have_read_other_files(job, library, outcome.status)) return outcome;
    worker_->replace();
  }
  throw MachineError("an input file or a library of {} is written again and again during the run",
                     job.point.label());
}

// A file that was edited and restored has its old hash, but the worker may have read it in between.
bool Executor::may_have_read_other_files(const Job& job, const std::string& library, Status status) {
  // A library may be rebuilt while a worker runs the copy that it has loaded. But a new worker loads the new
  // one, and overwriting a library in place changes the loaded copy too, which then crashes.
  if (std::exchange(generation_, worker_->generation()) != worker_->generation()) loaded_.clear();
  const bool has_loaded = loaded_.insert(library).second || is_bad(status);
  const bool library_was_written = has_loaded && builds_->require_unchanged(job.sweep->source);
  return stamps_->require_same_inputs(job) || library_was_written;
}

Measurement Executor::ask_worker(MeasureRequest& request) {
  BuildQueue& queue = builds_->queue();
  request.compilers_are_running = queue.unfinished() != 0;
  try {
    return std::get<Measurement>(
        worker_->ask(request, request.settings, [&](HostUse use) { queue.set_paused(use.must_be_quiet); }));
  } catch (...) {
    queue.set_paused(false);
    throw;
  }
}

void Executor::say_once(std::string_view probe, const std::string& why_missing) {
  if (!why_missing.empty() && said_.insert(why_missing).second)
    notice_(fmt::format("warning: the rows keep their times, but lack {}: {}", probe, why_missing));
}

// A point gets another try only where its own code is not to blame.
Outcome Executor::measure_with_retries(MeasureRequest& request, bool needs_energy) {
  bool killed_before = false;
  for (int device_faults = 0;;) {
    std::string fault;
    try {
      Measurement measured = ask_worker(request);
      for (const auto& [path, rate] : measured.ceilings) ceilings_[path] = rate;
      if (measured.worker_is_unusable || measured.needs_fresh_worker) worker_->replace();
      if (measured.needs_fresh_worker) continue;
      // This throws a plain Error, because the handler below would retry a MachineError.
      if (needs_energy && !measured.why_no_energy.empty())
        throw Error(ExitStatus::machine, "cannot search by energy: {}", measured.why_no_energy);
      say_once("counters", measured.why_no_counters);
      say_once("energy", measured.why_no_energy);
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
      if (lost.experimenting && request.may_experiment) {
        request.may_experiment = false;
        // Each point gets its own try at the probes, since a search by energy cannot do without them.
        if (request.purpose == Purpose::check) {
          cannot_vary_inputs_.insert(variant_key(request.point));
        } else {
          notice_(fmt::format("warning: {} keeps its time, but lacks counters and energy: {}",
                              request.point.label(), printable(lost.message)));
        }
        continue;
      }
      // A scheduler that kills a job may reach the worker first. That is an interruption, not a failure.
      if (!lost.timed_out && lost.ending.signal == SIGKILL && !std::exchange(killed_before, true)) continue;
      if (lost.phase != Phase::start && lost.phase != Phase::open_gpu) {
        return Outcome{lost.timed_out ? Status::timeout : Status::failed, lost.message};
      }
      fault = printable(lost.message);
    }
    ++device_faults;
    if (!await_recovery(fault, device_faults) && device_faults >= device_attempts)
      throw MachineError("{} (tried {} times)", fault, device_faults);
  }
}

}  // namespace warpsweep
