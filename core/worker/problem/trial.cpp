#include "worker/problem/trial.hpp"

#include <nvtx3/nvToolsExt.h>

#include "model/clock.hpp"
#include "worker/gpu/upkeep_kernels.hpp"
#include "worker/problem/hints.hpp"

namespace warpsweep {
namespace {

// Names a launch for Nsight: by its point, inside a range "warpsweep" that filters can select, and that
// inside one with the point's hash.
class ProfilerRange : Immovable {
 public:
  explicit ProfilerRange(const Point& point) {
    nvtxRangePushA(point.hash().c_str());
    nvtxRangePushA("warpsweep");
    nvtxRangePushA(point.label().c_str());
  }
  ~ProfilerRange() {
    for (int level = 0; level < 3; ++level) nvtxRangePop();
  }
};

}  // namespace

Trial::Trial(const Plugin& plugin, const MeasureRequest& request, const Workspace& workspace, Gpu* gpu,
             Heartbeat& heartbeat)
    : context_{&plugin, &request, &workspace, gpu, {plugin, request.point, workspace.problem()}},
      heartbeat_(&heartbeat),
      binding_(context_, each_of(indices(0, workspace.size()),
                                 [&](std::size_t i) { return workspace.working(i).region(); })) {}

// If an exception is on its way, the phase in which it was thrown says who is to blame.
Trial::~Trial() {
  const Phase phase = heartbeat_->phase();
  binding_.release([this] { heartbeat_->enter(releasing_); });
  if (std::uncaught_exceptions() != 0) heartbeat_->enter(phase);
}

void Trial::prepare() {
  heartbeat_->enter(Phase::prepare);
  workspace().restore_in_place_buffers();
  binding_.prepare([this] { heartbeat_->enter(Phase::prepare); });
  wait();
}

// A plugin that keeps its state in statics may now free it twice, as late as in its last release.
std::unique_ptr<Binding> Trial::bind(const std::vector<Region>& buffers) {
  releasing_ = Phase::replicate;
  auto other = std::make_unique<Binding>(context_, buffers);
  other->prepare([this] { heartbeat_->enter(Phase::replicate); }, &binding_);
  return other;
}

void Trial::launch_once(const std::function<void()>& before_each_kernel) {
  if (binding_.launchers().empty()) prepare();
  binding_.set_seed(workspace().problem().seed());
  poison();
  reset();
  wait();
  {
    const ProfilerRange range(request().point);
    if (before_each_kernel) {
      ++launches_;
      heartbeat_->enter(Phase::launch);
      for (const auto& launcher : binding_.launchers()) launcher->launch_each_after(before_each_kernel);
    } else {
      launch();
    }
    wait();
  }
  collect();
  wait();
  if (launches_ != 1 || request().purpose == Purpose::profile) return;
  for (const auto& launcher : binding_.launchers()) note_ = std::max(note_, launcher->review_first_launch());
}

void Trial::launch() {
  for (std::size_t chunk = 0; chunk < division().size(); ++chunk) launch_chunk(chunk);
}

void Trial::launch_chunk(std::size_t chunk) {
  if (chunk == 0) {
    ++launches_;
    heartbeat_->enter(Phase::launch);
  }
  Launcher& launcher = *binding_.launchers()[chunk];
  const bool may_compile = launcher.may_compile_next();
  if (may_compile) heartbeat_->enter(Phase::first_call);
  launcher.launch();
  if (may_compile) heartbeat_->enter(Phase::launch);
}

void Trial::poison() {
  heartbeat_->enter(Phase::check);
  poison_ = launches_ == 0 ? first_poison : later_poison;
  workspace().poison_outputs(poison_);
  for (const Region region : binding_.own_memory()) set_bytes(region, poison_);
  binding_.launchers().front()->poison_freed_memory(poison_);
}

void Trial::restore() {
  workspace().restore_in_place_buffers();
  binding_.reset();
}

void Trial::reset() {
  restore();
  if (gpu() == nullptr || request().point.cache() == Cache::warm) return;
  demote_buffers();
  gpu()->flush_l2(request().point.cache());
}

void Trial::demote_buffers() const {
  for (std::size_t i = 0; i < workspace().size(); ++i)
    queue_demotion(workspace().working(i).with_guards(), worker_stream());
}

void Trial::wait() {
  if (gpu() != nullptr) CUDA_CHECK(cudaDeviceSynchronize());
}

void Trial::queue_check(const std::vector<Region>& used, cudaStream_t stream) const {
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (is_written(workspace().problem().role(i))) queue_check(i, used[i], {}, stream);
  }
}

void Trial::queue_check(std::size_t buffer, Region used, Repeats repeats, cudaStream_t stream) const {
  gpu()->stream_check().expect_equal(used, workspace().expected(buffer),
                                     workspace().problem().buffers()[buffer].element,
                                     workspace().allowance(buffer), stream, repeats);
}

void Trial::count_checked(double error) {
  if (std::exchange(latest_checked_, launches_) != launches_) ++checked_launches_;
  if (max_error_) max_error_ = std::max(*max_error_, error);
}

void Trial::count_others(std::uint64_t launched, std::uint64_t checked) {
  launches_ += launched;
  checked_launches_ += checked;
  if (checked != 0) latest_checked_ = launches_;
}

CheckResult Trial::verify(bool only_outputs, std::string_view circumstances) {
  heartbeat_->enter(Phase::check);
  const auto add_circumstances = [&](PointEnded& ended) {
    if (!circumstances.empty()) {
      ended.message = fmt::format("{}: {}", circumstances, ended.message);
    } else if (launches_ > 1) {
      ended.message =
          fmt::format("passed on its first launch but not on launch {}: {}", launches_, ended.message);
    } else if (division().size() > 1) {
      ended.message = fmt::format("cut into {} chunks: {}", division().size(), ended.message);
    }
  };
  try {
    const double start = steady_seconds();
    if (!only_outputs) {
      for (const GuardedBuffer& scratch : binding_.scratch()) verify_guards(scratch, "scratch", 1);
    }
    const CheckResult result =
        (only_outputs ? verify_outputs : warpsweep::verify)(workspace(), variant(), poison_);
    verify_seconds_ = steady_seconds() - start;
    max_error_ = std::max(max_error_, result.max_error);
    if (result.checked) count_checked();
    return result;
  } catch (WrongOutput& wrong) {
    add_circumstances(wrong);
    add_hints(wrong);
    throw;
  } catch (PointEnded& ended) {
    if (ended.status == Status::wrong) add_circumstances(ended);
    throw;
  }
}

void Trial::add_hints(WrongOutput& wrong) const {
  const std::string ties = hint_at_ties(workspace(), wrong.buffer);
  wrong.is_tie = !ties.empty();
  wrong.message += hint_at_order(workspace(), wrong.buffer, request()) + ties +
                   hint_at_scratch(binding_.launchers().back()->unfilled_scratch(), poison_);
}

}  // namespace warpsweep
