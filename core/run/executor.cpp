#include "run/executor.hpp"

#include <csignal>

#include "run/audit.hpp"

namespace warpsweep {
namespace {

constexpr int device_attempts = 3, graph_attempts = 3;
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
  session_->builds.start(builds_of(upcoming));
  if (!upcoming.empty() && !std::exchange(has_started_, true)) open_gpu_meanwhile(upcoming);
  return upcoming.size();
}

// A context takes about as long as a build, or as touching some gigabytes of pages. Any trouble with it is
// left for the first point to meet.
void Executor::open_gpu_meanwhile(std::span<const Job> upcoming) {
  const Job& job = upcoming[0];
  if (!gpu_ || !job.sweep->plugin.variant(job.point["variant"]).on_gpu) return;
  std::set<double> sizes;
  for (const Job& each : upcoming) sizes.insert(each.bytes);
  const int sets_of_inputs = job.sweep->settings.audit ? 2 : 1;
  const double host_bytes = sets_of_inputs * std::accumulate(sizes.begin(), sizes.end(), 0.0);
  try {
    session_->worker.ask(OpenRequest{*gpu_, host_bytes}, job.sweep->settings);
  } catch (const MachineError&) {
    session_->worker.replace();
  } catch (const WorkerLost&) {
    session_->worker.replace();
  }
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
  std::optional<OtherProblem> other_problem;
  std::optional<Outcome> unbuilt;
  try {
    code = session_->builds.code(build);
    if (const Job* other = job.problem_of)
      other_problem = {session_->builds.code(build_of(*other)), other->point};
  } catch (const CompileError& error) {
    unbuilt = {error.exceeds_limit ? Status::skipped : Status::failed, error.first_line()};
  } catch (const InputError& error) {
    unbuilt = {Status::failed, error.what()};
  }
  seconds_waited_ += seconds_since(start);
  if (unbuilt) return *unbuilt;

  // The files are checked whenever a worker first gets this key. The kind is a part of it, since the worker
  // may import a module only when it first calls a function.
  const std::string library = code.library + (code.python.empty() ? "" : code.python + code.variant.kind);
  const std::string why_single = failed_graphs_[variant_key(job.point)] >= graph_attempts
                                     ? "the variant has not worked in a graph of launches at earlier points"
                                     : "";
  const MeasureRequest request{.code = std::move(code),
                               .variant = job.sweep->plugin.variant(job.point["variant"]),
                               .folder = job.sweep->source.folder,
                               .point = job.point,
                               .problem = stamp.problem,
                               .other_problem = std::move(other_problem),
                               .settings = job.sweep->settings,
                               .purpose = job.purpose,
                               .cutoff_us = job.cutoff_us,
                               .gpu = gpu_,
                               .may_capture = !cannot_capture_.contains(variant_key(job.point)),
                               .why_single = why_single,
                               .may_nudge = !cannot_nudge_.contains(stamp.problem),
                               .may_change_types = !build.problem_defines.empty(),
                               .save_buffers = save_buffers_};
  if (loaded_.size() >= max_loaded_libraries && !loaded_.contains(library)) session_->worker.replace();
  constexpr int max_attempts = 4;
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    Outcome outcome = measure_with_sequels(request, needs_energy);
    if (!may_have_read_other_files(job, library, outcome.status)) return outcome;
    session_->worker.replace();
  }
  throw MachineError("an input file or a library of {} is written again and again during the run",
                     job.point.label());
}

// A file that was edited and restored has its old hash, but the worker may have read it in between.
bool Executor::may_have_read_other_files(const Job& job, const std::string& library, Status status) {
  // A library may be rebuilt while a worker runs the copy that it has loaded. But a new worker loads the new
  // one, and overwriting a library in place changes the loaded copy too, which then crashes.
  if (std::exchange(generation_, session_->worker.generation()) != session_->worker.generation())
    loaded_.clear();
  const bool has_loaded = loaded_.insert(library).second || is_bad(status);
  const bool library_was_written = has_loaded && session_->builds.require_unchanged(job.sweep->source);
  return stamps_->require_same_inputs(job) || library_was_written;
}

Measurement Executor::ask_worker(MeasureRequest& request) {
  BuildQueue& queue = session_->builds.queue();
  request.compilers_are_running = queue.unfinished() != 0;
  try {
    auto measured = std::get<Measurement>(session_->worker.ask(
        request, request.settings, [&](HostUse use) { queue.set_paused(use.must_be_quiet); }));
    for (const auto& [path, rate] : measured.ceilings) ceilings_[path] = rate;
    return measured;
  } catch (...) {
    queue.set_paused(false);
    throw;
  }
}

void Executor::say_once(std::string_view probe, const std::string& why_missing) {
  if (!why_missing.empty() && said_.insert(why_missing).second)
    session_->notice("warning: the rows keep their times, but lack {}: {}", probe, why_missing);
}

// A point gets another try only where its own code is not to blame.
Measurement Executor::measure_with_retries(MeasureRequest& request) {
  bool killed_before = false;
  // The plugin never agreed to nudged inputs, which may be indices in floats, say.
  const auto gives_up_nudging = [&](Phase ended_in) {
    if (ended_in != Phase::nudge) return false;
    cannot_nudge_.insert(request.problem);
    return std::exchange(request.may_nudge, false);
  };
  // Nor has it agreed to being prepared many times over, or to running without its host code.
  const auto gives_up_graphs = [&](Phase ended_in, const std::string& trouble) {
    if (ended_in != Phase::replicate || !request.why_single.empty()) return false;
    request.why_single = fmt::format("the variant does not work in a graph of launches ({})", trouble);
    ++failed_graphs_[variant_key(request.point)];
    return true;
  };
  for (int device_faults = 0;;) {
    std::optional<MachineError> fault;
    try {
      Measurement measured = ask_worker(request);
      if (!measured.needs_fresh_worker && !gives_up_nudging(measured.ended_in) &&
          !(is_bad(measured.outcome.status) && gives_up_graphs(measured.ended_in, measured.outcome.message)))
        return measured;
      session_->worker.replace();
      continue;
    } catch (const MachineError& error) {
      session_->worker.replace();
      fault = error;
    } catch (const WorkerLost& lost) {
      if (lost.phase == Phase::capture && request.may_capture) {
        // Code that exits on any CUDA error, say, meets errors there that a launch never would.
        request.may_capture = false;
        cannot_capture_.insert(variant_key(request.point));
        continue;
      }
      // A scheduler that kills a job may reach the worker first. That is an interruption, not a failure.
      if (!lost.timed_out && lost.ending.signal == SIGKILL && !std::exchange(killed_before, true)) continue;
      if (gives_up_nudging(lost.phase) || gives_up_graphs(lost.phase, lost.message)) continue;
      if (lost.phase != Phase::start && lost.phase != Phase::open_gpu)
        return {{lost.timed_out ? Status::timeout : Status::failed, lost.message}, lost.phase};
      fault = MachineError("{}", printable(lost.message));
    }
    ++device_faults;
    if (!await_recovery(fault->may_pass, device_faults) && device_faults >= device_attempts)
      throw MachineError("{} (tried {} times)", fault->what(), device_faults);
  }
}

// Wrong outputs are wrong wherever they are seen. After any other trouble, the point only lacks the probes.
Measurement Executor::probe(MeasureRequest request) {
  request.purpose = Purpose::probe;
  std::string trouble;
  try {
    Measurement measured = ask_worker(request);
    if (is_timed(measured.outcome.status) || measured.outcome.status == Status::wrong) return measured;
    trouble = measured.outcome.message;
  } catch (const MachineError& error) {
    trouble = error.what();
  } catch (const WorkerLost& lost) {
    trouble = lost.message;
  }
  session_->worker.replace();
  session_->notice("warning: {} keeps its time, but lacks counters and energy: {}", request.point.label(),
                   printable(trouble));
  return {{Status::ok,
           "it has no counters or energy, since the variant crashed, hung or failed while they were read"}};
}

// A worker whose context keeps this point's settings can still make the next step.
Outcome Executor::audit(MeasureRequest request) {
  const bool is_strict = request.purpose == Purpose::check;
  bool is_unusable = false;
  const auto make_step = [&](Purpose step) {
    if (const auto lost = lost_steps_.find({request.problem, step}); lost != lost_steps_.end())
      return lost->second;
    request.purpose = step;
    Measurement measured = measure_with_retries(request);
    is_unusable = is_unusable || measured.worker_is_unusable;
    if (!is_timed(measured.outcome.status) && std::exchange(is_unusable, false)) session_->worker.replace();
    if (is_bad(measured.outcome.status) && measured.ended_in == Phase::other_inputs)
      lost_steps_[{request.problem, step}] = measured;
    return measured;
  };
  Outcome outcome = warpsweep::audit(make_step, is_strict);
  if (is_unusable) session_->worker.replace();
  return outcome;
}

Outcome Executor::measure_with_sequels(MeasureRequest request, bool needs_energy) {
  if (request.purpose == Purpose::audit) return audit(std::move(request));
  Measurement last = measure_with_retries(request);
  Outcome outcome = last.outcome;
  request.timed = last.timed;
  bool is_unusable = last.worker_is_unusable;
  const Settings& settings = request.settings;
  if (is_timed(outcome.status) && request.purpose == Purpose::time && request.variant.on_gpu &&
      (settings.counters || settings.energy)) {
    last = probe(request);
    outcome.add_sequel(last.outcome);
    is_unusable = is_unusable || last.worker_is_unusable;
  }
  if (is_unusable) session_->worker.replace();
  if (is_timed(outcome.status) && request.purpose == Purpose::check && settings.audit &&
      request.save_buffers.empty())
    outcome.add_sequel(audit(request));
  if (needs_energy && !last.why_no_energy.empty())
    throw MachineError("cannot search by energy: {}", last.why_no_energy);
  say_once("counters", last.why_no_counters);
  say_once("energy", last.why_no_energy);
  return outcome;
}

}  // namespace warpsweep
