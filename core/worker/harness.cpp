#include "worker/harness.hpp"

#include <new>

#include "model/clock.hpp"
#include "worker/gpu/pages.hpp"
#include "worker/probes/probing.hpp"
#include "worker/problem/digests.hpp"
#include "worker/problem/hints.hpp"
#include "worker/problem/tolerances.hpp"
#include "worker/problem/weak_check.hpp"

namespace warpsweep {
namespace {

// An in-place buffer is saved twice: as the launch left it, and as <name>.in.npy.
void save_buffers(const Workspace& workspace, const fs::path& folder) {
  make_folders(folder);
  const Problem& problem = workspace.problem();
  for (std::size_t i = 0; i < workspace.size(); ++i) {
    const Buffer& buffer = problem.buffers()[i];
    const auto save = [&](const char* ending, Region region) {
      write_npy(folder / (buffer.name + ending), buffer, {region.data, region.bytes});
    };
    if (is_read(problem.role(i))) save(problem.role(i) == Role::input ? ".npy" : ".in.npy", problem.input(i));
    if (is_written(problem.role(i)))
      save(".npy", clone(workspace.working(i).region(), Place::pageable).region());
  }
}

void launch_and_save(Trial& trial) {
  const MeasureRequest& request = trial.request();
  trial.launch_once();
  trial.heartbeat().enter(Phase::check);
  if (!request.save_buffers.empty())
    save_buffers(trial.workspace(), fs::path(request.save_buffers) / request.point.hash());
}

// What may decide which attributes a point gives its kernels: all of it but the block, the memory and the
// problem.
std::string configuration_of(const Point& point, const Descriptor& plugin) {
  std::string text(point["variant"]);
  for (const Parameter& parameter : plugin.parameters) {
    if (parameter.tuning) text.append("\n").append(point[parameter.column()]);
  }
  return text;
}

// The sweep was planned from the plugin's default build, so another build may differ only in its types.
void require_same_declarations(const Descriptor& planned, Descriptor built, bool may_change_types) {
  bool types_differ = false;
  for (std::size_t i = 0; i < std::min(planned.buffers.size(), built.buffers.size()); ++i) {
    Buffer& buffer = built.buffers[i];
    types_differ = types_differ || buffer.type_name() != planned.buffers[i].type_name();
    buffer.element = planned.buffers[i].element;
    buffer.lanes = planned.buffers[i].lanes;
    if (may_change_types) buffer.tolerance = planned.buffers[i].tolerance;
  }
  if (types_differ && !may_change_types)
    end_point(Status::failed,
              "these defines change the type of a buffer; declare them with plugin.define_changes_problem()");
  if (built != planned)
    end_point(Status::failed,
              "with these defines the plugin declares other parameters, buffers or variants than without");
}

}  // namespace

// An audit's harsh inputs may have damaged the problem. So it is made anew before a point is timed, and
// before anything else is blamed on a variant.
Measurement Harness::measure(const MeasureRequest& request) {
  const auto may_be_damaged = [this] {
    return shared_ && shared_->other_inputs && shared_->other_inputs->has_left_the_range();
  };
  if (takes_a_time(request.purpose) && may_be_damaged()) shared_.reset();
  const bool is_suspect = may_be_damaged() && shared_->problem.hash() == request.problem;
  Measurement result = measure_once(request);
  if (!is_suspect || !is_bad(result.outcome.status) || result.worker_is_unusable) return result;
  shared_.reset();
  return measure_once(request);
}

Measurement Harness::measure_once(const MeasureRequest& request) {
  Measurement result;
  digests_.clear();
  try {
    serve(request, result);
  } catch (const ReferenceOverran& overran) {
    result.outcome = Outcome{overran.status, overran.message};
    result.worker_is_unusable = true;
  } catch (const PointEnded& ended) {
    result.outcome = Outcome{ended.status, ended.message};
  } catch (const CudaError& error) {
    // A kernel's fault shows in whichever call comes next. Any other error is not the point's result.
    if (!instruments_ || instruments_->gpu.context_is_intact()) throw;
    result.outcome = Outcome{Status::failed, error.cause};
  } catch (const InputError& error) {
    result.outcome = Outcome{Status::failed, error.what()};
  } catch (const std::bad_alloc&) {
    result.outcome = Outcome{Status::skipped, "ran out of host memory"};
  }
  result.ended_in = heartbeat_->phase();
  heartbeat_->enter(Phase::check);
  result.outcome.cells.merge(digests_);
  clean_up(request, result);
  return result;
}

void Harness::clean_up(const MeasureRequest& request, Measurement& measurement) {
  Outcome& outcome = measurement.outcome;
  if (instruments_) {
    measurement.ceilings = instruments_->ceilings.measured();
    instruments_->preferences.note_reported(take_preferences_of_libraries(), request.point.hash());
    const cudaError_t state = cudaDeviceSynchronize();
    // No kernel can cause these, so they are no point's result.
    if (state == cudaErrorECCUncorrectable || state == cudaErrorNvlinkUncorrectable ||
        state == cudaErrorDevicesUnavailable) {
      throw MachineError("the GPU has a fault: {}", describe(state)).passing_if(may_pass(state));
    }
    const bool is_wild_access = state == cudaErrorIllegalAddress || state == cudaErrorInvalidAddressSpace ||
                                state == cudaErrorMisalignedAddress;
    if (is_wild_access && shared_ && !is_audit_step(request.purpose))
      outcome.message += hint_at_unfilled_integers(shared_->problem);
    measurement.worker_is_unusable = measurement.worker_is_unusable ||
                                     !instruments_->gpu.context_is_intact() || !instruments_->context.reset();
  }
  if (is_timed(outcome.status) || measurement.worker_is_unusable || !shared_) return;
  // A variant that went wrong may have written anywhere in its buffers, or in the copies beside them.
  if (is_bad(outcome.status) || is_audit_step(request.purpose)) shared_->workspace.reset();
  // A library may have kept something of the last inputs that it made, which were the audit's.
  if (is_audit_step(request.purpose) && !request.code.library.empty()) shared_.reset();
}

Ceilings Harness::measure_ceilings(int gpu) {
  CeilingMeter& meter = open(gpu).ceilings;
  try {
    meter.measure_all();
  } catch (const PointEnded& ended) {
    throw MachineError("cannot measure the ceilings of GPU {}: {}", gpu, ended.message);
  }
  return meter.measured();
}

void Harness::open_ahead(const OpenRequest& request) {
  const double spare = static_cast<double>(free_bytes(Place::pageable)) / 8;
  const double wanted = 1.1 * request.host_bytes;  // With guards and rounding, and the stage for uploads.
  reserve_pages_during(static_cast<std::size_t>(std::min(wanted, spare)), [&] { open(request.gpu); });
}

Harness::Instruments& Harness::open(int gpu) {
  heartbeat_->enter(Phase::open_gpu);
  try {
    if (!instruments_) instruments_ = std::make_unique<Instruments>(gpu, *heartbeat_);
  } catch (const PointEnded& ended) {
    throw MachineError("cannot use GPU {}: {}", gpu, ended.message);
  } catch (const CudaError& error) {
    throw MachineError("cannot use GPU {}: {}", gpu, error.what()).passing_if(error.may_pass);
  }
  return *instruments_;
}

void Harness::set_up(const MeasureRequest& request) {
  heartbeat_->enter(Phase::load);
  plugin_ = open_plugin(std::make_shared<PluginCode>(request.code), request.point, request.folder);
  if (request.code.planned_library != request.code.library)
    require_same_declarations(load_library(request.code.planned_library).descriptor(), plugin_->descriptor(),
                              request.may_change_types);
  const std::optional<MeasureRequest> other = request_of_other_problem(request);
  const MeasureRequest& stating = other ? *other : request;
  const auto stater =
      other ? open_plugin(std::make_shared<PluginCode>(other->code), other->point, other->folder) : plugin_;
  const bool on_gpu = request.variant.on_gpu;
  gpu_ = request.gpu && (on_gpu || stater->has(Step::gpu_reference)) ? &open(*request.gpu).gpu : nullptr;
  if (on_gpu && gpu_ == nullptr) throw MachineError("variant {} needs a GPU", request.variant.name);
  if (on_gpu) require_block_fits(request.point.block());
  require_divisible(plugin_->descriptor(), request.point);

  heartbeat_->enter(Phase::resolve);
  if (other && !has_same_buffers(*plugin_, request, *stater, *other))
    end_point(Status::wrong, "its buffers have other names, types or lengths");
  const Plugin& maker = *maker_of_problem(*stater, stating);
  if (!shared_ || !shared_->seconds || !shared_->problem.serves(maker, stating)) make_problem(maker, stating);
  if (shared_->other_inputs && !is_audit_step(request.purpose)) shared_->other_inputs->make_room();
  if (request.purpose != Purpose::time) return;
  if (!shared_->digest) shared_->digest = digest_expected(shared_->problem);
  digests_["expected"] = *shared_->digest;
}

void Harness::make_problem(const Plugin& maker, const MeasureRequest& request) {
  shared_.reset();  // The two may not fit at once.
  const auto start = std::chrono::steady_clock::now();
  shared_.reset(new Shared{Problem(maker, request)});  // NOLINT(modernize-make-unique): it cannot move.
  heartbeat_->enter(Phase::fill);
  shared_->problem.fill(request.point.seed());
  if (request.purpose != Purpose::profile) solve(shared_->problem, gpu_, request.may_nudge, *heartbeat_);
  shared_->seconds = seconds_since(start);
}

Workspace& Harness::arranged_workspace(const MeasureRequest& request) {
  heartbeat_->enter(Phase::fill);
  if (!shared_->workspace) shared_->workspace = std::make_unique<Workspace>(shared_->problem);
  shared_->workspace->arrange(request, request.variant.on_gpu);
  return *shared_->workspace;
}

Trial Harness::new_trial(const MeasureRequest& request) {
  return {*plugin_, request, arranged_workspace(request), request.variant.on_gpu ? gpu_ : nullptr,
          *heartbeat_};
}

void Harness::serve(const MeasureRequest& request, Measurement& measurement) {
  set_up(request);
  if (is_audit_step(request.purpose)) {
    audit(request, measurement);
  } else if (takes_a_time(request.purpose)) {
    measurement = time(request);
  } else if (request.purpose == Purpose::check) {
    measurement.outcome = check(request);
  } else {
    measurement.outcome = {Status::unchecked};
    Trial trial = new_trial(request);
    request.purpose == Purpose::probe ? probe(trial, measurement) : launch_and_save(trial);
  }
}

// This launch also loads the kernels, which cannot happen behind the gate.
Outcome Harness::launch_and_verify(Trial& trial) {
  Problem& problem = shared_->problem;
  launch_and_save(trial);
  CheckResult first;
  try {
    first = trial.verify();
  } catch (const WrongOutput& wrong) {
    // Other variants may have the same outputs, which would put the reference in doubt.
    if (wrong.is_a_result && trial.request().purpose == Purpose::time) {
      digests_["actual"] = digest_outputs(problem, used_parts(trial.workspace()));
      digests_["reference"] = trial.request().code.declaration.reference;
    }
    throw;
  }
  Outcome outcome{first.checked && !trial.repeats_reference() ? Status::ok : Status::unchecked};
  if (trial.repeats_reference() && trial.request().purpose == Purpose::time)
    outcome.add_message(fmt::format("{}, so comparing the two proves nothing", repeats_the_reference));
  if (!first.checked && !problem.why_no_reference().empty())
    outcome.add_message("the reference did not run: " + problem.why_no_reference());
  outcome.set("answer", problem.answer(used_parts(trial.workspace()), first.max_error == 0.0));
  return outcome;
}

Outcome Harness::check(const MeasureRequest& request) {
  Trial trial = new_trial(request);
  Outcome outcome = launch_and_verify(trial);
  const std::vector<Region> used = used_parts(trial.workspace());
  trial.launch_once();
  trial.verify();
  if (request.variant.on_gpu) {
    TrialSubject subject(trial, used, &instruments_->timers);
    const std::vector<StreamName> streams = find_streams(subject, subject.capture());
    if (request.point.is_pipelined()) Pipeline(trial, used, is_ordered(streams)).check();
  }
  return outcome;
}

Measurement Harness::time(const MeasureRequest& request) {
  Timers* timers = request.variant.on_gpu ? &instruments_->timers : nullptr;
  Measurement measurement;
  Outcome& outcome = measurement.outcome;
  std::vector<Region> used;
  Sampled single;
  KernelTime kernel;
  {
    Trial trial = new_trial(request);
    outcome = launch_and_verify(trial);
    if (!trial.note().empty()) outcome.add_message(trial.note());
    used = used_parts(trial.workspace());
    if (!shared_->weakness) shared_->weakness = why_check_is_weak(shared_->problem, used);
    if (!shared_->weakness->empty()) outcome.add_caveat(Caveat::weak_check, *shared_->weakness);

    TrialSubject subject(trial, used, timers);
    single = add_single_time(outcome, subject, timers);
    measurement.needs_fresh_worker =
        timers != nullptr && may_feel_earlier_points(request, subject, single.timing);
    if (measurement.needs_fresh_worker) return measurement;
    if (request.point.is_pipelined()) add_pipeline(outcome, trial, used, single.is_ordered, *timers);
    kernel = timers != nullptr
                 ? time_as_requested(trial, subject, used, *timers, single.timing, single.needs_poison)
                 : KernelTime{single.timing};
    add_kernel_time(outcome, trial, kernel, timers);
  }
  heartbeat_->enter(Phase::check);
  if (request.purpose == Purpose::time)
    add_totals_and_rates(outcome, request, used, single.timing, kernel.timing.median);
  measurement.timed = {single.timing.median, single.timing.sm_mhz, single.is_ordered};
  return measurement;
}

bool Harness::may_feel_earlier_points(const MeasureRequest& request, const TrialSubject& subject,
                                      const Timing& single) {
  constexpr double short_kernel_us = 130;  // For a longer one, the driver's delay is less than a tie.
  const Capture& kernels = subject.kernels();
  const bool has_short_kernels = single.median < short_kernel_us * static_cast<double>(kernels.nodes);
  KernelPreferences& preferences = instruments_->preferences;
  const std::string point = request.point.hash();
  preferences.note_reported(take_preferences_of_libraries(), point);
  return preferences.is_left_by_another(point, subject.is_all_captured() ? &kernels.functions : nullptr) ||
         preferences.has_outlasted_configuration(kernels.functions,
                                                 configuration_of(request.point, plugin_->descriptor())) ||
         (gpu_->may_slow_graphs() && subject.is_one_chain() && has_short_kernels &&
          request.settings.timing != TimeKind::single);
}

// The variant has been released by now.
void Harness::add_totals_and_rates(Outcome& outcome, const MeasureRequest& request,
                                   const std::vector<Region>& used, const Timing& single, double kernel_us) {
  const bool on_gpu = request.variant.on_gpu;
  if (on_gpu) instruments_->context.reset();  // The transfers and the ceilings use the same stream.
  outcome.set("alloc_us", shared_->workspace->alloc_us());
  if (request.settings.transfers && !request.point.is_pipelined())
    add_transfers(outcome, *shared_->workspace, used, request.settings, single,
                  on_gpu ? &instruments_->transfers : nullptr);
  if (kernel_us > 0) add_rates(outcome, shared_->problem, used, kernel_us);
  if (kernel_us > 0 && on_gpu)
    add_shares_of_ceilings(outcome, shared_->problem, used, kernel_us, request.point.cache(),
                           instruments_->ceilings, gpu_->l2_bytes());
}

void Harness::audit(const MeasureRequest& request, Measurement& measurement) {
  Workspace& workspace = arranged_workspace(request);
  std::optional<OtherInputs>& others = shared_->other_inputs;
  if (!others) others.emplace(shared_->problem, *shared_->seconds, gpu_, *heartbeat_);
  Audit(*plugin_, request, workspace, *others, request.variant.on_gpu ? gpu_ : nullptr, *heartbeat_)
      .make_step(measurement);
}

}  // namespace warpsweep
