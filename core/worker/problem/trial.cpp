#include "worker/problem/trial.hpp"

#include <nvtx3/nvToolsExt.h>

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
    : request_(&request),
      workspace_(&workspace),
      gpu_(gpu),
      heartbeat_(&heartbeat),
      division_(plugin, request.point, workspace.problem()) {
  for (std::size_t chunk = 0; chunk < division_.size(); ++chunk) add_call(plugin, chunk);
}

void Trial::add_call(const Plugin& plugin, std::size_t chunk) {
  Call& call =
      calls_.emplace_back(plugin, values_of(plugin.descriptor(), division_.point(chunk)), request_->folder);
  const Problem& problem = workspace_->problem();
  for (std::size_t i = 0; i < workspace_->size(); ++i) {
    const Region part = division_.part(workspace_->working(i).region(), i, chunk);
    warpsweep_array& array = call.arrays()[i] = problem.arrays()[i];
    array.data = part.data;
    array.length = part.bytes / problem.buffers()[i].item_bytes();
  }
  warpsweep_call& fields = call.fields();
  const auto [x, y, z] = request_->point.block();
  std::ranges::copy(std::array{x, y, z}, fields.block);
  fields.seed = problem.seed();
  fields.first_item = division_.first_item(chunk);
  if (gpu_ != nullptr) {
    fields.stream = worker_stream();
    fields.multiprocessors = static_cast<std::uint32_t>(gpu_->attribute(cudaDevAttrMultiProcessorCount));
  }
}

// If an exception is on its way, the phase in which it was thrown says who is to blame.
Trial::~Trial() {
  const Phase phase = heartbeat_->phase();
  for (std::unique_ptr<Launcher>& launcher : launchers_) {
    heartbeat_->enter(Phase::prepare);
    launcher.reset();
  }
  if (std::uncaught_exceptions() != 0) heartbeat_->enter(phase);
}

void Trial::prepare() {
  heartbeat_->enter(Phase::prepare);
  workspace_->restore_in_place_buffers();
  const auto allocate = [this](std::uint64_t bytes) {
    const Place place = gpu_ != nullptr ? Place::device : Place::pageable;
    const std::size_t salt = workspace_->size() + scratch_.size();
    require_room(place, static_cast<double>(bytes));
    const Region region = scratch_.emplace_back(place, bytes, workspace_->guard_bytes(), salt).region();
    set_bytes(region, first_poison);  // So that nothing works by the luck of zeroed memory.
    wait();
    return region.data;
  };
  for (Call& call : calls_) {
    heartbeat_->enter(Phase::prepare);
    call.allocate = allocate;
    const PluginCode& code = request_->code;
    launchers_.push_back(
        prepare_launcher({code.variant, code.declaration, division_.point(launchers_.size()), call}));
    call.allocate = nullptr;
  }
  wait();
}

void Trial::launch_unseen() {
  for (const auto& launcher : launchers_) launcher->launch();
}

void Trial::launch_once(const std::function<void()>& before_each_kernel) {
  if (launchers_.empty()) prepare();
  for (Call& call : calls_) call.fields().seed = workspace_->problem().seed();
  poison();
  reset();
  wait();
  {
    const ProfilerRange range(request_->point);
    if (before_each_kernel) {
      ++launches_;
      heartbeat_->enter(Phase::launch);
      for (const auto& launcher : launchers_) launcher->launch_each_after(before_each_kernel);
    } else {
      launch();
    }
    wait();
  }
  if (launches_ != 1 || request_->purpose == Purpose::profile) return;
  for (const auto& launcher : launchers_) note_ = std::max(note_, launcher->review_first_launch());
}

void Trial::launch() {
  for (std::size_t chunk = 0; chunk < calls_.size(); ++chunk) launch_chunk(chunk);
}

void Trial::launch_chunk(std::size_t chunk) {
  if (chunk == 0) {
    ++launches_;
    heartbeat_->enter(Phase::launch);
  }
  launchers_[chunk]->launch();
}

void Trial::poison() {
  heartbeat_->enter(Phase::check);
  poison_ = launches_ == 0 ? first_poison : later_poison;
  workspace_->poison_outputs(poison_);
  for (const auto& launcher : launchers_) {
    for (const auto& [name, region] : launcher->unfilled_scratch()) set_bytes(region, poison_);
  }
}

void Trial::restore() {
  workspace_->restore_in_place_buffers();
  for (const auto& launcher : launchers_) launcher->reset();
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

CheckResult Trial::verify(bool only_outputs, std::string_view circumstances) {
  heartbeat_->enter(Phase::check);
  const auto add_circumstances = [&](PointEnded& ended) {
    if (!circumstances.empty()) {
      ended.message = fmt::format("{}: {}", circumstances, ended.message);
    } else if (launches_ > 1) {
      ended.message =
          fmt::format("passed on its first launch but not on launch {}: {}", launches_, ended.message);
    } else if (calls_.size() > 1) {
      ended.message = fmt::format("cut into {} chunks: {}", calls_.size(), ended.message);
    }
  };
  try {
    if (!only_outputs) {
      for (const GuardedBuffer& scratch : scratch_) verify_guards(scratch, "scratch", 1);
    }
    const CheckResult result =
        (only_outputs ? verify_outputs : warpsweep::verify)(*workspace_, variant(), poison_);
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
  const std::string ties = hint_at_ties(*workspace_, wrong.buffer);
  wrong.is_tie = !ties.empty();
  wrong.message += hint_at_order(*workspace_, wrong.buffer, *request_) + ties +
                   hint_at_scratch(launchers_.back()->unfilled_scratch(), poison_);
}

}  // namespace warpsweep
