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

// Names a launch for Nsight: by its point, inside a range "warpsweep" that filters can select, and that
// inside one with the point's hash.
class ProfilerRange {
 public:
  explicit ProfilerRange(const Point& point) {
    nvtxRangePushA(point.hash().c_str());
    nvtxRangePushA("warpsweep");
    nvtxRangePushA(point.label().c_str());
  }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange() {
    for (int level = 0; level < 3; ++level) nvtxRangePop();
  }
};

}  // namespace

PointEnded unjoined_work() {
  return {Status::wrong,
          "works on another stream without joining it, so its outputs may not be ready when at.stream is; "
          "launch on at.stream, or fork from it and join it again with events"};
}

Trial::Trial(const Plugin& plugin, const MeasureRequest& request, const Workspace& workspace, Gpu* gpu,
             Heartbeat& heartbeat)
    : request_(&request),
      variant_(&plugin.descriptor().variant(request.point["variant"])),
      workspace_(&workspace),
      gpu_(gpu),
      heartbeat_(&heartbeat),
      call_(plugin, values_of(plugin.descriptor(), request.point), request.folder) {
  for (std::size_t i = 0; i < workspace.size(); ++i) {
    call_.arrays()[i] = workspace.problem().arrays()[i];
    call_.arrays()[i].data = workspace.working(i).region().data;
  }
  warpsweep_call& fields = call_.fields();
  const Dimensions block = request.point.block();
  fields.seed = request.point.seed();
  fields.variant = static_cast<std::uint32_t>(variant_ - plugin.descriptor().variants.data());
  fields.block[0] = static_cast<std::uint32_t>(block.x);
  fields.block[1] = static_cast<std::uint32_t>(block.y);
  fields.block[2] = static_cast<std::uint32_t>(block.z);
  if (gpu != nullptr) {
    fields.stream = worker_stream();
    fields.multiprocessors = static_cast<std::uint32_t>(gpu->attribute(cudaDevAttrMultiProcessorCount));
  }
}

Trial::~Trial() {
  if (!prepared_) return;
  heartbeat_->enter(Phase::prepare);
  try {
    call_.run(Step::release);
  } catch (const PointEnded&) {  // NOLINT(bugprone-empty-catch): the point has its outcome already.
  }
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
  call_.run(Step::prepare);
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
  call_.run(Step::launch);
}

void Trial::poison() {
  heartbeat_->enter(Phase::check);
  poison_ = launches_ == 0 ? first_poison : later_poison;
  workspace_->poison_outputs(poison_);
}

void Trial::restore() {
  workspace_->restore_in_place_buffers();
  call_.run(Step::reset);
}

void Trial::reset() {
  restore();
  if (gpu_ != nullptr) gpu_->prepare_l2(request_->point.cache());
}

void Trial::wait() {
  if (gpu_ != nullptr) CUDA_CHECK(cudaDeviceSynchronize());
}

void Trial::count_checked(double error) {
  if (std::exchange(latest_checked_, launches_) != launches_) ++checked_launches_;
  if (max_error_) max_error_ = std::max(*max_error_, error);
}

CheckResult Trial::verify(bool only_outputs) {
  heartbeat_->enter(Phase::check);
  try {
    if (!only_outputs) {
      for (const GuardedBuffer& scratch : scratch_) verify_guards(scratch, "scratch", 1);
    }
    const CheckResult result =
        (only_outputs ? verify_outputs : warpsweep::verify)(*workspace_, *variant_, poison_);
    max_error_ = std::max(max_error_, result.max_error);
    if (result.checked) count_checked();
    return result;
  } catch (PointEnded& ended) {
    if (ended.status == Status::wrong && launches_ > 1) {
      ended.message =
          fmt::format("passed on its first launch but not on launch {}: {}", launches_, ended.message);
    }
    throw;
  }
}

Placement Trial::find_placement(const Gate& gate) {
  Placement found;
  // A captured launch does not run, so whatever it changes all the same was done outside the worker's stream.
  bool works_elsewhere = false;
  if (request_->may_capture) {
    poison();
    workspace_->restore_in_place_buffers();
    wait();
    heartbeat_->enter(Phase::capture);
    found.capture = capture(*gpu_, [this] { call_.run(Step::launch); });
    heartbeat_->enter(Phase::launch);
    wait();
    heartbeat_->enter(Phase::check);
    works_elsewhere = found.capture.contained && !outputs_untouched(*workspace_, poison_);
  }
  if (found.capture.has_work && !works_elsewhere) return {found.capture, {worker_stream()}};

  // Launches on a default stream, and launches of graphs, cannot be captured. So each stream is tried.
  if (!found.capture.unjoined) {
    const double seconds =
        gpu_->timer().ungated({[this] { poison(), reset(); }, [this] { launch(); }}).us / 1e6;
    const auto holds = [&](cudaStream_t stream) {
      return gate_holds({stream, gate.timeout_seconds}, seconds);
    };
    if (!works_elsewhere && holds(worker_stream())) {
      found.streams = {worker_stream(), cudaStreamLegacy};  // The legacy stream waits for the worker's.
    } else if (holds(cudaStreamPerThread)) {
      found.streams.assign(1, cudaStreamPerThread);
    } else if (!works_elsewhere && holds(cudaStreamLegacy)) {
      found.streams.assign(1, cudaStreamLegacy);
    }
  }
  if (found.capture.unjoined || (works_elsewhere && found.streams.empty())) throw unjoined_work();
  return found;
}

// The gate stays closed for longer than the launch takes. A check that is queued between the two then sees
// whether any of the launch has run ahead.
bool Trial::gate_holds(const Gate& gate, double launch_seconds) {
  StreamCheck& check = gpu_->stream_check();
  // Kernels cannot read pageable memory, where the original of a large or a zero-copy buffer is.
  std::vector<Allocation> pinned_copies;
  std::vector<Region> originals(workspace_->size());
  for (std::size_t i = 0; i < originals.size(); ++i) {
    if (workspace_->problem().role(i) != Role::in_out) continue;
    originals[i] = workspace_->original(i);
    if (originals[i].on_device()) continue;
    if (static_cast<double>(originals[i].bytes) > static_cast<double>(free_bytes(Place::pinned)) / 2)
      return false;
    originals[i] = pinned_copies.emplace_back(clone(originals[i], Place::pinned)).region();
  }
  const auto expect_untouched = [&](cudaStream_t stream) {
    for (std::size_t i = 0; i < workspace_->size(); ++i) {
      const Region region = workspace_->working(i).region();
      const Role role = workspace_->problem().role(i);
      if (role == Role::output) check.expect_only(region, poison_, stream);
      if (role == Role::in_out) check.expect_equal(region, originals[i], Element::u8, {}, stream);
    }
  };
  poison();
  reset();
  check.reset();
  expect_untouched(worker_stream());  // Loads the kernels, which cannot happen behind the gate.
  wait();
  const auto work = [&] {
    expect_untouched(gate.stream);
    launch();
    heartbeat_->enter(Phase::check);
  };
  return gpu_->timer().hold(work, gate, 1.5 * launch_seconds + 200e-6) && !check.has_failed();
}

bool Trial::passes_on_inputs_of(const Problem& other) {
  try {
    poison();
    for (std::size_t i = 0; i < workspace_->size(); ++i)
      copy(other.input(i), workspace_->working(i).region());
    call_.run(Step::reset);
    wait();
    launch();
    wait();
    heartbeat_->enter(Phase::check);
    return verify_outputs(*workspace_, *variant_, poison_).checked;
  } catch (const PointEnded&) {
    return false;
  }
}

}  // namespace warpsweep
