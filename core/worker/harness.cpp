#include "worker/harness.hpp"

#include <new>

#include "arrays/npy.hpp"
#include "model/error.hpp"
#include "worker/probes/probing.hpp"
#include "worker/problem/digests.hpp"
#include "worker/problem/problem.hpp"
#include "worker/problem/weak_check.hpp"
#include "worker/timing/pipeline.hpp"
#include "worker/timing/placement.hpp"
#include "worker/timing/rates.hpp"
#include "worker/variants/plugin.hpp"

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
    throw PointEnded{
        Status::failed,
        "these defines change the type of a buffer; declare them with plugin.define_changes_problem()"};
  if (built != planned)
    throw PointEnded{
        Status::failed,
        "with these defines the plugin declares other parameters, buffers or variants than without"};
}

void set_total(Outcome& outcome, const Timing& total) {
  outcome.set("total_us", total.median);
  outcome.set("total_us_low", total.low);
  outcome.set("total_us_high", total.high);
}

void add_pipeline(Outcome& outcome, Trial& trial, const std::vector<Region>& used, const Sampled& sampled) {
  Pipeline pipeline(trial, used, sampled.is_ordered);
  pipeline.check();
  outcome.set("chunks_used", trial.division().size());
  outcome.set("checked", trial.checked_launches());
  if (!trial.request().settings.transfers) return;
  const Timing total = pipeline.time();
  set_total(outcome, total);
  add_disturbances(outcome, total, "the pipeline");
  if (total.ungated)
    outcome.add_caveat(Caveat::ungated,
                       "total_us includes the host's time for queuing the chunks, because a buffer is "
                       "pageable or the chunks fill the launch queue");
  else if (total.host_us > 100 && total.host_us > total.median)
    outcome.add_caveat(
        Caveat::host_work,
        fmt::format("the host takes {:.0f} us to queue the chunks, which is longer than total_us",
                    total.host_us));
}

}  // namespace

Measurement Harness::measure(const MeasureRequest& request) {
  Measurement result;
  has_problem_of_point_ = false;
  try {
    result = run_point(request);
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
  heartbeat_->set_experimenting(false);
  heartbeat_->enter(Phase::check);
  if (has_problem_of_point_ && digest_) result.outcome.set("expected", *digest_);
  if (instruments_) {
    result.ceilings = instruments_->ceilings.measured();
    const cudaError_t state = cudaDeviceSynchronize();
    // No kernel can cause these, so they are no point's result.
    if (state == cudaErrorECCUncorrectable || state == cudaErrorNvlinkUncorrectable ||
        state == cudaErrorDevicesUnavailable) {
      throw MachineError("the GPU has a fault: {}", describe(state));
    }
    result.worker_is_unusable = !instruments_->gpu.context_is_intact() || !instruments_->context.reset();
  }
  // A variant that went wrong may have written anywhere in its buffers, or in the copies beside them.
  if (is_bad(result.outcome.status) && !result.worker_is_unusable) workspace_.reset();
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
    throw MachineError("cannot use GPU {}: {}", gpu, error.what());
  }
  return *instruments_;
}

// The GPU, if the variant or the reference needs it and the run has one.
Gpu* Harness::gpu_for(const Plugin& plugin, const MeasureRequest& request, bool on_gpu) {
  return request.gpu && (on_gpu || plugin.has(Step::gpu_reference)) ? &open(*request.gpu).gpu : nullptr;
}

void Harness::set_up(const Plugin& plugin, const MeasureRequest& request, bool on_gpu) {
  Gpu* gpu = gpu_for(plugin, request, on_gpu);
  if (on_gpu && gpu == nullptr) throw MachineError("variant {} needs a GPU", request.point["variant"]);
  if (on_gpu) require_block_fits(request.point.block());
  require_divisible(plugin.descriptor(), request.point);

  heartbeat_->enter(Phase::resolve);
  const Plugin& maker = *maker_of_problem(plugin, request);
  if (!problem_ || !problem_->serves(maker, request)) {
    workspace_.reset();
    problem_.reset();
    other_inputs_.reset();
    weakness_.reset();
    digest_.reset();
    problem_ = std::make_unique<Problem>(maker, request, gpu, *heartbeat_);
  }
  if (!digest_ && request.purpose == Purpose::time) digest_ = digest_expected(*problem_);
  has_problem_of_point_ = true;
  heartbeat_->enter(Phase::fill);
  if (!workspace_) workspace_ = std::make_unique<Workspace>(*problem_);
  workspace_->arrange(request, on_gpu);
}

Measurement Harness::run_point(const MeasureRequest& request) {
  heartbeat_->enter(Phase::load);
  const std::shared_ptr<const Plugin> opened =
      open_plugin(std::make_shared<PluginCode>(request.code), request.point, request.folder);
  const Plugin& plugin = *opened;
  if (request.code.planned_library != request.code.library)
    require_same_declarations(load_library(request.code.planned_library).descriptor(), plugin.descriptor(),
                              request.may_change_types);
  const bool on_gpu = request.variant.on_gpu;
  set_up(plugin, request, on_gpu);
  std::optional<Trial> trial(std::in_place, plugin, request, *workspace_,
                             on_gpu ? &instruments_->gpu : nullptr, *heartbeat_);

  // Check first. This launch also loads the kernels, which cannot happen behind the gate.
  trial->launch_once();
  heartbeat_->enter(Phase::check);
  if (!request.save_buffers.empty())
    save_buffers(*workspace_, fs::path(request.save_buffers) / request.point.hash());
  if (request.purpose == Purpose::profile) return {{Status::unchecked}};
  const CheckResult first = trial->verify();
  const std::vector<Region> used = used_parts(*workspace_);
  Outcome outcome{first.checked && !trial->repeats_reference() ? Status::ok : Status::unchecked};
  if (trial->repeats_reference() && request.purpose == Purpose::time)
    outcome.add_message(
        "this point runs the same code as the reference, so comparing the two proves nothing");
  if (!first.checked && !problem_->why_no_reference().empty())
    outcome.add_message("the reference did not run: " + problem_->why_no_reference());
  outcome.set("answer", problem_->answer(used, first.max_error == 0.0));
  if (request.purpose == Purpose::check) {
    trial->launch_once();
    trial->verify();
    const bool is_ordered = on_gpu && find_placement(*trial, Gate()).is_ordered();
    if (request.point.is_pipelined()) Pipeline(*trial, used, is_ordered).check();
    if (problem_->has_reference() && request.save_buffers.empty())
      try_other_inputs(plugin, request, trial, outcome);
    return {outcome};
  }

  if (!weakness_) weakness_ = why_check_is_weak(*problem_, used);
  if (!weakness_->empty()) outcome.add_caveat(Caveat::weak_check, *weakness_);
  const Sampled sampled = time_trial(*trial, used, outcome);
  const Timing& kernel = sampled.timing;
  if (on_gpu && instruments_->context.may_have_inherited(
                    sampled.capture.carveouts, configuration_of(request.point, plugin.descriptor())))
    return {.outcome = outcome, .needs_fresh_worker = true};
  outcome.set("alloc_us", workspace_->alloc_us());
  if (request.point.is_pipelined()) add_pipeline(outcome, *trial, used, sampled);
  trial.reset();
  if (on_gpu) instruments_->context.reset();  // The transfers and the ceilings use the same stream.
  if (request.settings.transfers && !request.point.is_pipelined())
    add_transfers(outcome, request, on_gpu ? used : std::vector<Region>(), kernel);
  if (kernel.median > 0) add_rates(outcome, *problem_, used, kernel.median);
  if (kernel.median > 0 && on_gpu)
    add_shares_of_ceilings(outcome, *problem_, used, kernel.median, request.point.cache(),
                           instruments_->ceilings, instruments_->gpu.l2_bytes());
  Measurement measurement{outcome};
  if (on_gpu && (request.settings.counters || request.settings.energy))
    take_probes(plugin, request, sampled, measurement);
  return measurement;
}

// Wrong outputs are wrong wherever they are seen. After any other trouble, as after a crash, a new worker
// measures the point without probes.
void Harness::take_probes(const Plugin& plugin, const MeasureRequest& request, const Sampled& sampled,
                          Measurement& measurement) {
  if (!request.may_experiment)
    return measurement.outcome.add_message(
        "it has no counters or energy, since the variant crashed, hung or failed while they were read");
  const auto give_up = [](const char* why) {
    std::fputs(why, stderr);
    std::_Exit(EXIT_FAILURE);
  };
  heartbeat_->set_experimenting(true);
  try {
    Trial trial(plugin, request, *workspace_, &instruments_->gpu, *heartbeat_);
    probe(trial, sampled, *heartbeat_, measurement);
  } catch (const PointEnded& ended) {
    if (ended.status == Status::wrong) throw;
    give_up(ended.message.c_str());
  } catch (const std::exception& error) {
    give_up(error.what());
  }
}

void Harness::try_other_inputs(const Plugin& plugin, const MeasureRequest& request,
                               std::optional<Trial>& trial, Outcome& outcome) {
  if (!request.may_experiment)
    return outcome.add_message(
        "the check on a second set of inputs was left out, because the reference or the variant crashed or "
        "hung on them");
  Gpu* variant_gpu = trial->gpu();
  Gpu* reference_gpu = gpu_for(plugin, request, variant_gpu != nullptr);
  heartbeat_->set_experimenting(true);
  try {
    if (!other_inputs_) other_inputs_.emplace(request, *problem_, reference_gpu, *heartbeat_);
    if (other_inputs_->gets_old_answer_from(*trial, *problem_))
      outcome.add_message(
          "the variant gives the old answer after its inputs have changed, so it seems to do its work "
          "outside the timed launch");
  } catch (const CudaError&) {
    std::_Exit(
        EXIT_FAILURE);  // The context is lost. As after a crash, a new worker checks the point without this.
  }
  trial.reset();
  workspace_.reset();
  heartbeat_->set_experimenting(false);
  other_inputs_->check_negative_values(plugin, request, variant_gpu, *heartbeat_);
}

// `used` is empty for a CPU variant, which copies nothing. The total has an interval only if each of its
// parts has.
void Harness::add_transfers(Outcome& outcome, const MeasureRequest& request, const std::vector<Region>& used,
                            Timing total) {
  const auto add = [&](ResultColumn column, std::string_view what, const std::optional<Timing>& part) {
    if (!part) return;
    outcome.set(column, part->median);
    add_disturbances(outcome, *part, what);
    total.median += part->median;
    total.low = total.low && part->low ? std::optional(*total.low + *part->low) : std::nullopt;
    total.high = total.high && part->high ? std::optional(*total.high + *part->high) : std::nullopt;
  };
  if (!used.empty()) {
    add("upload_us", "the upload", instruments_->transfers.upload(*workspace_, request.settings));
    add("download_us", "the download", instruments_->transfers.download(*workspace_, used, request.settings));
  }
  set_total(outcome, total);
}

}  // namespace warpsweep
