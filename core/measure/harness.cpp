#include "measure/harness.hpp"

#include <new>

#include "model/error.hpp"
#include "system/npy.hpp"

namespace warpsweep {
namespace {

void require_block_fits(const Dimensions& block, const Gpu& gpu) {
  const auto limit = [&](cudaDeviceAttr which) { return static_cast<std::uint64_t>(gpu.attribute(which)); };
  const Dimensions widest{limit(cudaDevAttrMaxBlockDimX), limit(cudaDevAttrMaxBlockDimY),
                          limit(cudaDevAttrMaxBlockDimZ)};
  const std::uint64_t maximum = limit(cudaDevAttrMaxThreadsPerBlock);
  if (block.count() <= maximum && block.x <= widest.x && block.y <= widest.y && block.z <= widest.z) return;
  throw PointEnded{Status::skipped, fmt::format("block {} has {} threads; this GPU allows {}, within {}",
                                                to_string(block), block.count(), maximum, to_string(widest))};
}

// An in-place buffer is saved twice: as the launch left it, and as <name>.in.npy.
void save_buffers(const Workspace& workspace, const fs::path& folder) {
  make_folders(folder);
  const Problem& problem = workspace.problem();
  for (std::size_t i = 0; i < workspace.size(); ++i) {
    const Buffer& buffer = problem.buffers()[i];
    const auto save = [&](const char* ending, Region region) {
      write_npy(folder / (buffer.name + ending), buffer.element, {region.data, region.bytes});
    };
    if (is_read(problem.role(i))) save(problem.role(i) == Role::input ? ".npy" : ".in.npy", problem.input(i));
    if (is_written(problem.role(i)))
      save(".npy", clone(workspace.working(i).region(), Place::pageable).region());
  }
}

// The total has an interval only if each of its parts has one.
void add_total(Outcome& outcome, Timing total, const std::optional<Timing>& upload,
               const std::optional<Timing>& download) {
  for (const auto& [column, part] :
       {std::pair(ResultColumn("upload_us"), upload), {ResultColumn("download_us"), download}}) {
    if (!part) continue;
    outcome.set(column, part->median);
    total.median += part->median;
    total.low = total.low && part->low ? std::optional(*total.low + *part->low) : std::nullopt;
    total.high = total.high && part->high ? std::optional(*total.high + *part->high) : std::nullopt;
  }
  outcome.set("total_us", total.median);
  outcome.set("total_us_low", total.low);
  outcome.set("total_us_high", total.high);
}

}  // namespace

Measurement Harness::measure(const MeasureRequest& request) {
  Measurement result;
  try {
    result.outcome = run_point(request);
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
  if (instruments_) {
    result.ceilings = instruments_->ceilings.measured();
    const cudaError_t state = cudaDeviceSynchronize();
    // No kernel can cause these, so they are no point's result.
    if (state == cudaErrorECCUncorrectable || state == cudaErrorNvlinkUncorrectable ||
        state == cudaErrorDevicesUnavailable) {
      throw MachineError("the GPU has a fault: {}", describe(state));
    }
    result.worker_is_unusable = !instruments_->gpu.context_is_intact();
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

void Harness::set_up(const Library& library, const MeasureRequest& request, bool on_gpu) {
  Gpu* gpu = nullptr;
  if (request.gpu && (on_gpu || library.table.gpu_reference != nullptr)) gpu = &open(*request.gpu).gpu;
  if (on_gpu && gpu == nullptr) throw MachineError("variant {} needs a GPU", request.point["variant"]);
  if (on_gpu) require_block_fits(request.point.block(), *gpu);

  heartbeat_->enter(Phase::resolve);
  if (!problem_ || !problem_->serves(library, request)) {
    workspace_.reset();
    problem_.reset();
    problem_ = std::make_unique<Problem>(library, request, gpu, *heartbeat_);
  }
  heartbeat_->enter(Phase::fill);
  if (!workspace_) workspace_ = std::make_unique<Workspace>(*problem_);
  workspace_->arrange(request, on_gpu);
}

Outcome Harness::run_point(const MeasureRequest& request) {
  heartbeat_->enter(Phase::load);
  const Library& library = load_library(request.library);
  if (request.planned_from != request.library &&
      load_library(request.planned_from).descriptor != library.descriptor) {
    throw PointEnded{
        Status::failed,
        "with these defines the plugin declares other parameters, buffers or variants than without"};
  }
  const bool on_gpu = library.descriptor.variant(request.point["variant"]).on_gpu;
  set_up(library, request, on_gpu);
  Trial trial(library, request, *workspace_, on_gpu ? &instruments_->gpu : nullptr, *heartbeat_);

  // Check first. This launch also loads the kernels, which cannot happen behind the gate.
  trial.launch_once();
  heartbeat_->enter(Phase::check);
  if (!request.save_buffers.empty())
    save_buffers(*workspace_, fs::path(request.save_buffers) / request.point.hash());
  if (request.purpose == Purpose::profile) return Outcome{Status::unchecked, ""};
  const CheckResult result = trial.verify();
  const std::vector<Region> used = used_parts(*workspace_);
  Outcome outcome = Outcome{result.checked ? Status::ok : Status::unchecked, ""};
  outcome.set("answer", problem_->answer(used, result.max_error == 0.0));
  if (request.purpose == Purpose::check) {
    trial.launch_once();
    trial.verify();
    trial.inspect();
    return outcome;
  }

  const Timing kernel = trial.time(outcome);
  outcome.set("max_error", trial.max_error());
  outcome.set("alloc_us", workspace_->alloc_us());
  if (request.settings.transfers) {
    const auto upload = on_gpu ? instruments_->transfers.upload(*workspace_, request.settings) : std::nullopt;
    const auto download =
        on_gpu ? instruments_->transfers.download(*workspace_, used, request.settings) : std::nullopt;
    add_total(outcome, kernel, upload, download);
  }
  if (kernel.median > 0) add_rates(outcome, used, kernel.median, on_gpu && request.point.cold());
  return outcome;
}

void Harness::add_rates(Outcome& outcome, const std::vector<Region>& used, double kernel_us,
                        bool with_ceiling) {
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
  if (problem_->operations() > 0) outcome.set("gflop_per_s", problem_->operations() / kernel_us / 1e3);
  if (const auto min_time =
          with_ceiling ? instruments_->ceilings.min_time_us(on_device, on_host, kernel_us) : std::nullopt)
    outcome.set("ceiling_pct", 100 * *min_time / kernel_us);
}

}  // namespace warpsweep
