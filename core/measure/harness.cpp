#include "measure/harness.hpp"

#include <new>

#include "loader/library.hpp"
#include "measure/declared_plugin.hpp"
#include "measure/probing.hpp"
#include "measure/weak_check.hpp"
#include "model/error.hpp"
#include "system/npy.hpp"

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

}  // namespace

Measurement Harness::measure(const MeasureRequest& request) {
  Measurement result;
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

  heartbeat_->enter(Phase::resolve);
  if (!problem_ || !problem_->serves(plugin, request)) {
    workspace_.reset();
    problem_.reset();
    other_inputs_.reset();
    weakness_.reset();
    problem_ = std::make_unique<Problem>(plugin, request, gpu, *heartbeat_);
  }
  heartbeat_->enter(Phase::fill);
  if (!workspace_) workspace_ = std::make_unique<Workspace>(*problem_);
  workspace_->arrange(request, on_gpu);
}

Measurement Harness::run_point(const MeasureRequest& request) {
  heartbeat_->enter(Phase::load);
  const std::shared_ptr<const Plugin> opened = open_plugin(request.code, request.point, request.folder);
  const Plugin& plugin = *opened;
  if (!request.code.declared && request.planned_from != request.code.library)
    require_same_declarations(load_library(request.planned_from).descriptor(), plugin.descriptor(),
                              request.may_change_types);
  const bool on_gpu = plugin.descriptor().variant(request.point["variant"]).on_gpu;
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
    outcome.add_message("it is the reference");
  if (!first.checked && !problem_->why_no_reference().empty())
    outcome.add_message("the reference did not run: " + problem_->why_no_reference());
  outcome.set("answer", problem_->answer(used, first.max_error == 0.0));
  if (request.purpose == Purpose::check) {
    trial->launch_once();
    trial->verify();
    if (on_gpu) trial->find_placement(Gate());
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
  trial.reset();
  if (on_gpu) instruments_->context.reset();  // The transfers and the ceilings use the same stream.
  if (request.settings.transfers)
    add_transfers(outcome, request, on_gpu ? used : std::vector<Region>(), kernel);
  if (kernel.median > 0)
    add_rates(outcome, used, kernel.median, on_gpu ? std::optional(request.point.cache()) : std::nullopt);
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
        "it was not tried on other inputs, which the reference or the prepared launch did not survive");
  Gpu* variant_gpu = trial->gpu();
  Gpu* reference_gpu = gpu_for(plugin, request, variant_gpu != nullptr);
  heartbeat_->set_experimenting(true);
  try {
    if (!other_inputs_) other_inputs_.emplace(plugin, request, *problem_, reference_gpu, *heartbeat_);
    if (other_inputs_->gets_old_answer_from(*trial, *problem_))
      outcome.add_message(
          "it gives the old answer after its inputs have changed, so its launch is timed without the work");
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
  outcome.set("total_us", total.median);
  outcome.set("total_us_low", total.low);
  outcome.set("total_us_high", total.high);
}

// `cache` is empty for a CPU variant, which has no ceiling.
void Harness::add_rates(Outcome& outcome, const std::vector<Region>& used, double kernel_us,
                        std::optional<Cache> cache) {
  Traffic on_device;
  Traffic on_host;
  for (std::size_t i = 0; i < used.size(); ++i) {
    const warpsweep_array& array = problem_->arrays()[i];
    const auto once = static_cast<double>(used[i].bytes);
    Traffic& traffic = used[i].on_device() ? on_device : on_host;
    if (is_read(problem_->role(i))) traffic.read += array.bytes_read < 0 ? once : array.bytes_read;
    if (is_written(problem_->role(i)))
      traffic.written += array.bytes_written < 0 ? once : array.bytes_written;
  }
  const double bytes = on_device.read + on_device.written + on_host.read + on_host.written;
  if (bytes > 0) outcome.set("gb_per_s", bytes / kernel_us / 1e3);
  if (problem_->items() > 0) outcome.set("items_per_s", problem_->items() / kernel_us * 1e6);
  const double gflop_per_s = problem_->operations() / kernel_us / 1e3;
  if (gflop_per_s > 0) outcome.set("gflop_per_s", gflop_per_s);
  if (!cache) return;
  if (gflop_per_s > 0) add_compute_share(outcome, gflop_per_s);

  const double l2_bytes = instruments_->gpu.l2_bytes();
  const bool is_large = bytes > 2 * l2_bytes;
  if (cache == Cache::warm && !is_large) return;
  // Unless L2 starts full of dirty lines, that much of the job need not reach device memory within its time.
  const double share_moved = is_large && cache != Cache::cold ? 1 - l2_bytes / bytes : 1;
  const auto min_time = instruments_->ceilings.min_time_us(on_device, on_host, kernel_us / share_moved);
  if (!min_time) return;
  if (cache != Cache::warm) outcome.set("ceiling_pct", 100 * *min_time / kernel_us);
  if (is_large && *min_time * share_moved > over_ceiling * kernel_us) {
    outcome.add_caveat(Caveat::over_ceiling,
                       fmt::format("its rate is {:.0f}% of the ceiling, so it cannot be moving the job's {}",
                                   100 * *min_time / kernel_us, format_bytes(bytes)));
  }
}

void Harness::add_compute_share(Outcome& outcome, double gflop_per_s) {
  std::vector<Element> elements;
  for (std::size_t i = 0; i < problem_->buffers().size(); ++i) {
    if (problem_->role(i) != Role::absent) elements.push_back(problem_->buffers()[i].element);
  }
  const std::optional<Element> type = arithmetic_type(elements);
  if (!type) return;
  const double share = gflop_per_s / instruments_->ceilings.gflop_per_s(*type, gflop_per_s);
  if (share > over_ceiling) return;  // It computes in some other way, such as on tensor cores.
  outcome.set("compute_pct", 100 * share);
  outcome.set("compute_type", std::string(arithmetic_name(*type)));
}

}  // namespace warpsweep
