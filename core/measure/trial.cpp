#include "measure/trial.hpp"

#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>

namespace warpsweep {
namespace {

// The first reads as NaN in every floating-point type, and the second as a huge number. An unwritten element
// may equal the right value under one of them, but not under both.
constexpr std::byte first_poison{0xFF};
constexpr std::byte later_poison{0x7B};

constexpr double lowered_clock = 0.95;  // As a share of the peak clock.

// Names a launch for Nsight: by its point, inside a range "warpsweep" that filters can select.
class ProfilerRange {
 public:
  explicit ProfilerRange(const Point& point) {
    nvtxRangePushA("warpsweep");
    nvtxRangePushA(point.label().c_str());
  }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange() {
    nvtxRangePop();
    nvtxRangePop();
  }
};

void add_launch_columns(Outcome& outcome, const LaunchFacts& launch) {
  const auto spaced = [](const Dimensions& each) { return fmt::format("{} {} {}", each.x, each.y, each.z); };
  outcome.set("launch_grid", spaced(launch.grid));
  outcome.set("launch_block", spaced(launch.block));
  outcome.set("registers", launch.registers);
  outcome.set("shared_bytes", launch.shared_bytes);
  outcome.set("occupancy_pct", 100 * launch.occupancy);
}

void note(Outcome& outcome, const std::string& text) {
  outcome.message += (outcome.message.empty() ? "" : "; ") + text;
}

}  // namespace

Trial::Trial(const Library& library, const MeasureRequest& request, const Workspace& workspace, Gpu* gpu,
             Heartbeat& heartbeat)
    : library_(&library),
      request_(&request),
      variant_(&library.descriptor.variant(request.point["variant"])),
      workspace_(&workspace),
      gpu_(gpu),
      heartbeat_(&heartbeat),
      call_(library, values_of(library.descriptor, request.point), request.folder) {
  for (std::size_t i = 0; i < workspace.size(); ++i) {
    call_.arrays()[i] = workspace.problem().arrays()[i];
    call_.arrays()[i].data = workspace.working(i).region().data;
  }
  warpsweep_call& fields = call_.fields();
  const Dimensions block = request.point.block();
  fields.seed = request.point.seed();
  fields.variant = static_cast<std::uint32_t>(variant_ - library.descriptor.variants.data());
  fields.block[0] = static_cast<std::uint32_t>(block.x);
  fields.block[1] = static_cast<std::uint32_t>(block.y);
  fields.block[2] = static_cast<std::uint32_t>(block.z);
  if (gpu != nullptr) {
    fields.stream = gpu->stream();
    fields.multiprocessors = static_cast<std::uint32_t>(gpu->attribute(cudaDevAttrMultiProcessorCount));
  }
}

Trial::~Trial() {
  if (!prepared_) return;
  heartbeat_->enter(Phase::prepare);
  if (library_->table.release != nullptr) library_->table.release(&call_.fields());
}

void Trial::prepare() {
  heartbeat_->enter(Phase::prepare);
  workspace_->restore_in_place_buffers();
  call_.allocate = [this](std::uint64_t bytes) {
    const Place place = gpu_ != nullptr ? Place::device : Place::pageable;
    const std::size_t salt = workspace_->size() + scratch_.size();
    require_room(place, static_cast<double>(bytes));
    const Region region = scratch_.emplace_back(place, bytes, workspace_->guard_bytes(), salt).region();
    set_bytes(region, first_poison);  // So that nothing works by the luck of zeroed memory.
    wait();
    return region.data;
  };
  prepared_ = true;
  call_.run(library_->table.prepare);
  call_.allocate = nullptr;
  wait();
}

void Trial::launch_once() {
  if (!prepared_) prepare();
  poison();
  reset();
  wait();
  const ProfilerRange range(request_->point);
  launch();
  wait();
}

void Trial::launch() {
  ++launches_;
  heartbeat_->enter(Phase::launch);
  call_.run(library_->table.launch);
}

void Trial::poison() {
  heartbeat_->enter(Phase::check);
  poison_ = launches_ == 0 ? first_poison : later_poison;
  workspace_->poison_outputs(poison_);
  wait();
}

void Trial::reset() {
  workspace_->restore_in_place_buffers();
  if (gpu_ != nullptr && request_->point.cold()) gpu_->flush_l2();
}

void Trial::wait() {
  if (gpu_ != nullptr) CUDA_CHECK(cudaDeviceSynchronize());
}

CheckResult Trial::verify() {
  heartbeat_->enter(Phase::check);
  try {
    for (const GuardedBuffer& scratch : scratch_) verify_guards(scratch, "scratch", Element::u8);
    const CheckResult result = warpsweep::verify(*workspace_, *variant_, poison_);
    max_error_ = std::max(max_error_, result.max_error);
    return result;
  } catch (PointEnded& ended) {
    if (ended.status == Status::wrong && launches_ > 1) {
      ended.message =
          fmt::format("passed on its first launch but not on launch {}: {}", launches_, ended.message);
    }
    throw;
  }
}

double Trial::sample(Clock clock, bool poisoned) {
  const auto set_up = [&] {
    if (poisoned) poison();
    reset();
  };
  if (clock == Clock::gated) return gpu_->time_gated(set_up, [this] { launch(); });
  if (clock == Clock::ungated) return gpu_->time_ungated(set_up, [this] { launch(); });
  set_up();
  const double start = steady_seconds();
  launch();
  return (steady_seconds() - start) * 1e6;
}

Timing Trial::series(Clock clock) {
  wait_until_freed_memory_is_wiped();
  const Timing timing = run_series(request_->settings, [&](bool last) { return sample(clock, last); });
  if (gpu_ != nullptr) sm_mhz_ = gpu_->clock_mhz();
  verify();
  return timing;
}

// A captured launch does not run, so whatever it changes all the same was done outside the timed stream.
Capture Trial::inspect() {
  if (gpu_ == nullptr || !request_->may_capture) return {};
  poison();
  workspace_->restore_in_place_buffers();
  wait();
  heartbeat_->enter(Phase::capture);
  const Capture captured = capture(*gpu_, [this] { call_.run(library_->table.launch); });
  heartbeat_->enter(Phase::launch);
  wait();
  heartbeat_->enter(Phase::check);
  if (captured.unjoined || (captured.contained && !outputs_untouched(*workspace_, poison_))) {
    throw PointEnded{
        Status::wrong,
        "works on another stream without joining it, so its outputs may not be ready when at.stream is; "
        "launch on at.stream, or fork from it and join it again with events"};
  }
  return captured;
}

Timing Trial::time(Outcome& outcome) {
  const Timing timing = gpu_ == nullptr ? series(Clock::host) : time_on_gpu(outcome);
  outcome.set("kernel_us", timing.median);
  outcome.set("kernel_us_low", timing.low);
  outcome.set("kernel_us_high", timing.high);
  outcome.set("kernel_us_min", timing.minimum);
  outcome.set("kernel_us_mean", timing.mean);
  outcome.set("samples", timing.samples);
  outcome.set("converged", fmt::to_string(timing.converged));
  return timing;
}

Timing Trial::time_on_gpu(Outcome& outcome) {
  std::optional<Timing> timing;
  try {
    timing = series(Clock::gated);
  } catch (const GateGaveUp&) {
    timing.reset();
  }
  // The capture comes after the samples, since a variant with state of its own may not survive it.
  const Capture captured = inspect();
  if (captured.largest_kernel) add_launch_columns(outcome, *captured.largest_kernel);
  if (!timing || !captured.has_work) {
    note(outcome, fmt::format("timed without the gate, so launch latency is included: {}",
                              timing ? "its work is not all queued on at.stream"
                                     : "the launch synchronises, blocks or fills the launch queue"));
    timing = series(Clock::ungated);
  }
  outcome.set("sm_mhz", sm_mhz_);
  if (sm_mhz_ < lowered_clock * gpu_->peak_mhz())
    note(outcome,
         fmt::format("measured at a lowered clock: {:.0f} of {:.0f} MHz", sm_mhz_, gpu_->peak_mhz()));
  return *timing;
}

}  // namespace warpsweep
