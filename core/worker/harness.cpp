#include "worker/harness.hpp"

#include <new>

#include "worker/probes/probing.hpp"
#include "worker/problem/digests.hpp"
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

Measurement Harness::measure(const MeasureRequest& request) {
  Measurement result;
  digest_.reset();
  try {
    result = serve(request);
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
  heartbeat_->enter(Phase::check);
  if (digest_) result.outcome.set("expected", *digest_);
  if (instruments_) {
    result.ceilings = instruments_->ceilings.measured();
    const cudaError_t state = cudaDeviceSynchronize();
    // No kernel can cause these, so they are no point's result.
    if (state == cudaErrorECCUncorrectable || state == cudaErrorNvlinkUncorrectable ||
        state == cudaErrorDevicesUnavailable) {
      throw MachineError("the GPU has a fault: {}", describe(state)).passing_if(may_pass(state));
    }
    result.worker_is_unusable = !instruments_->gpu.context_is_intact() || !instruments_->context.reset();
  }
  // A variant that went wrong may have written anywhere in its buffers, or in the copies beside them.
  if (is_bad(result.outcome.status) && !result.worker_is_unusable && shared_) shared_->workspace.reset();
  return result;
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
  const bool on_gpu = request.variant.on_gpu;
  gpu_ = request.gpu && (on_gpu || plugin_->has(Step::gpu_reference)) ? &open(*request.gpu).gpu : nullptr;
  if (on_gpu && gpu_ == nullptr) throw MachineError("variant {} needs a GPU", request.variant.name);
  if (on_gpu) require_block_fits(request.point.block());
  require_divisible(plugin_->descriptor(), request.point);

  heartbeat_->enter(Phase::resolve);
  const Plugin& maker = *maker_of_problem(*plugin_, request);
  if (!shared_ || !shared_->problem.serves(maker, request)) {
    shared_.reset();  // The two may not fit at once.
    // NOLINTNEXTLINE(modernize-make-unique): it cannot move.
    shared_.reset(new Shared{Problem(maker, request, gpu_, *heartbeat_)});
  }
  if (!shared_->digest && request.purpose == Purpose::time)
    shared_->digest = digest_expected(shared_->problem);
  digest_ = shared_->digest;
}

Trial Harness::new_trial(const MeasureRequest& request) {
  heartbeat_->enter(Phase::fill);
  if (!shared_->workspace) shared_->workspace = std::make_unique<Workspace>(shared_->problem);
  shared_->workspace->arrange(request, request.variant.on_gpu);
  return {*plugin_, request, *shared_->workspace, request.variant.on_gpu ? gpu_ : nullptr, *heartbeat_};
}

Measurement Harness::serve(const MeasureRequest& request) {
  set_up(request);
  if (request.purpose == Purpose::time) return time(request);
  if (request.purpose == Purpose::check) return check(request);
  if (request.purpose == Purpose::other_inputs || request.purpose == Purpose::negative_inputs)
    return try_other_inputs(request);
  Measurement measurement{{Status::unchecked}};
  Trial trial = new_trial(request);
  if (request.purpose == Purpose::probe) probe(trial, measurement);
  if (request.purpose == Purpose::profile) launch_and_save(trial);
  return measurement;
}

// This launch also loads the kernels, which cannot happen behind the gate.
Outcome Harness::launch_and_verify(Trial& trial) {
  Problem& problem = shared_->problem;
  launch_and_save(trial);
  const CheckResult first = trial.verify();
  Outcome outcome{first.checked && !trial.repeats_reference() ? Status::ok : Status::unchecked};
  if (trial.repeats_reference() && trial.request().purpose == Purpose::time)
    outcome.add_message(
        "this point runs the same code as the reference, so comparing the two proves nothing");
  if (!first.checked && !problem.why_no_reference().empty())
    outcome.add_message("the reference did not run: " + problem.why_no_reference());
  outcome.set("answer", problem.answer(used_parts(trial.workspace()), first.max_error == 0.0));
  return outcome;
}

Measurement Harness::check(const MeasureRequest& request) {
  Trial trial = new_trial(request);
  Measurement measurement{launch_and_verify(trial)};
  const std::vector<Region> used = used_parts(trial.workspace());
  trial.launch_once();
  trial.verify();
  if (request.variant.on_gpu) {
    TrialSubject subject(trial, used, &instruments_->timers);
    const std::vector<StreamName> streams = find_streams(subject, subject.capture());
    if (request.point.is_pipelined()) Pipeline(trial, used, is_ordered(streams)).check();
  }
  if (shared_->problem.has_reference() && request.save_buffers.empty())
    measurement.sequel = Purpose::other_inputs;
  return measurement;
}

Measurement Harness::time(const MeasureRequest& request) {
  Timers* timers = request.variant.on_gpu ? &instruments_->timers : nullptr;
  Measurement measurement;
  Outcome& outcome = measurement.outcome;
  std::vector<Region> used;
  Sampled sampled;
  {
    Trial trial = new_trial(request);
    outcome = launch_and_verify(trial);
    used = used_parts(trial.workspace());
    if (!shared_->weakness) shared_->weakness = why_check_is_weak(shared_->problem, used);
    if (!shared_->weakness->empty()) outcome.add_caveat(Caveat::weak_check, *shared_->weakness);

    TrialSubject subject(trial, used, timers);
    sampled = add_kernel_time(outcome, trial, subject, timers);
    measurement.needs_fresh_worker =
        timers != nullptr &&
        instruments_->context.may_have_inherited(subject.kernels().carveouts,
                                                 configuration_of(request.point, plugin_->descriptor()));
    if (measurement.needs_fresh_worker) return measurement;
    if (request.point.is_pipelined()) add_pipeline(outcome, trial, used, sampled.is_ordered, *timers);
  }
  add_totals_and_rates(outcome, request, used, sampled.timing);
  measurement.timed = {sampled.timing.median, sampled.timing.sm_mhz, sampled.is_ordered};
  if (timers != nullptr && (request.settings.counters || request.settings.energy))
    measurement.sequel = Purpose::probe;
  return measurement;
}

// The variant has been released by now.
void Harness::add_totals_and_rates(Outcome& outcome, const MeasureRequest& request,
                                   const std::vector<Region>& used, const Timing& kernel) {
  const bool on_gpu = request.variant.on_gpu;
  if (on_gpu) instruments_->context.reset();  // The transfers and the ceilings use the same stream.
  outcome.set("alloc_us", shared_->workspace->alloc_us());
  if (request.settings.transfers && !request.point.is_pipelined())
    add_transfers(outcome, *shared_->workspace, used, request.settings, kernel,
                  on_gpu ? &instruments_->transfers : nullptr);
  if (kernel.median > 0) add_rates(outcome, shared_->problem, used, kernel.median);
  if (kernel.median > 0 && on_gpu)
    add_shares_of_ceilings(outcome, shared_->problem, used, kernel.median, request.point.cache(),
                           instruments_->ceilings, gpu_->l2_bytes());
}

Measurement Harness::try_other_inputs(const MeasureRequest& request) {
  std::optional<OtherInputs>& others = shared_->other_inputs;
  if (!others) others.emplace(request, shared_->problem, gpu_, *heartbeat_);
  Measurement measurement{{Status::ok}};
  if (request.purpose == Purpose::negative_inputs) {
    others->check_negative_values(*plugin_, request, request.variant.on_gpu ? gpu_ : nullptr, *heartbeat_);
    return measurement;
  }
  if (others->have_another_answer_than(shared_->problem)) {
    Trial trial = new_trial(request);
    trial.launch_once();
    if (trial.passes_on_inputs_of(others->problem()))
      measurement.outcome.add_message(
          "the variant gives the old answer after its inputs have changed, so it seems to do its work "
          "outside the timed launch");
  }
  shared_->workspace.reset();  // It has the other inputs now, and the next check needs its room.
  if (others->has_negative_values()) measurement.sequel = Purpose::negative_inputs;
  return measurement;
}

}  // namespace warpsweep
