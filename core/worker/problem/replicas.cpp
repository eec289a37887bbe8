#include "worker/problem/replicas.hpp"

#include "model/clock.hpp"
#include "worker/gpu/upkeep_kernels.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t replica_alignment = 4096;
constexpr double most_seconds_to_prepare = 0.1;
constexpr std::size_t replicas_worth_waiting_for = 4, replicas_worth_much_memory = 96;

std::size_t stride_for(Region region) { return round_up(region.bytes, replica_alignment); }

// How many replicas of its written buffers a warm point gets, or zero if it must restore one shared set.
// Small buffers get as many as stay in L2. Buffers larger than L2 get all that are wanted, since they are
// never warm.
std::size_t warm_replicas(Trial& trial, std::size_t wanted) {
  constexpr std::size_t fewest = 9, share_of_l2 = 4;
  const Workspace& workspace = trial.workspace();
  std::size_t own_bytes = 0, shared_bytes = 0, restored_bytes = 0;
  for (std::size_t i = 0; i < workspace.size(); ++i) {
    const Region region = workspace.working(i).region();
    const Role role = workspace.problem().role(i);
    if (!region.on_device()) continue;
    (is_written(role) ? own_bytes : shared_bytes) += region.bytes;
    if (role == Role::in_out) restored_bytes += region.bytes;
  }
  for (const GuardedBuffer& scratch : trial.binding().scratch()) own_bytes += scratch.region().bytes;
  const auto l2_bytes = static_cast<std::size_t>(trial.gpu()->l2_bytes()), room = l2_bytes / share_of_l2;
  if (restored_bytes >= l2_bytes)
    return has_room_to_spare(Place::device, static_cast<double>(own_bytes)) ? wanted : 0;
  if (restored_bytes == 0 || shared_bytes + fewest * own_bytes > room) return 0;
  return std::min(wanted, (room - shared_bytes) / own_bytes);
}

[[noreturn]] void no_room_for_replicas() {
  end_point(Status::skipped, "there is no room for a copy of the buffers");
}

}  // namespace

Replicas::Replicas(Trial& trial, std::size_t wanted, bool poisons_between)
    : trial_(&trial), poisons_between_(poisons_between), launches_(wanted) {
  const Workspace& workspace = trial.workspace();
  const bool is_warm = trial.request().point.cache() == Cache::warm;
  const std::size_t when_warm = is_warm ? warm_replicas(trial, wanted) : 0;
  if (when_warm != 0) launches_ = when_warm;
  for (std::size_t i = 0; i < workspace.size(); ++i) {
    Slot& slot = slots_.emplace_back(Slot{workspace.problem().role(i), workspace.working(i).region()});
    const bool is_shared = is_warm && (when_warm == 0 || !is_written(slot.role));
    if (slot.working.on_device() && slot.working.bytes != 0 && !is_shared)
      slot.stride = stride_for(workspace.working(i).with_guards());
    if (slot.role == Role::in_out) keep_originals(slot, workspace.original(i));
  }
  if (std::ranges::none_of(slots_, &Slot::stride)) return;
  lay_out();
  bind_replicas();
}

Replicas::~Replicas() {
  if (std::uncaught_exceptions() == 0) trial_->heartbeat().enter(Phase::replicate);
}

// An interlude must cost the same after a launch as after another interlude. A launch may evict the original
// from L2, so the interludes take turns among more copies of it than L2 holds.
void Replicas::keep_originals(Slot& slot, Region original) {
  if (slot.stride == 0 && slot.working.on_device() && original.bytes != 0) {
    const auto in_l2 = static_cast<std::size_t>(trial_->gpu()->l2_bytes()) / original.bytes;
    slot.originals = {std::min(in_l2 + 1, launches_), stride_for(original)};
  }
  slot.original = original;
  const auto [count, stride] = slot.originals;
  if (original.on_device() && count == 1) return;
  const Region all = originals_.emplace_back(Place::device, (count - 1) * stride + original.bytes).region();
  copy(original, slot.original = all.first(original.bytes));
  if (count > 1) queue_spread(slot.original, all.data + stride, {count - 1, stride}, worker_stream());
}

// The replicas and their scratch take at most half of the free memory, unless a single one needs more. Very
// many take at most a tenth, since a larger loan is not kept, and the next series would wait for its wiping.
// Each starts as a copy of the working buffer between its guards, so that a read past an end finds the same.
void Replicas::lay_out() {
  std::size_t set_bytes = 0, scratch_bytes = 0;
  for (const Slot& slot : slots_) set_bytes += slot.stride;
  for (const GuardedBuffer& scratch : trial_->binding().scratch())
    scratch_bytes += scratch.with_guards().bytes;
  for (const Launcher::Result& result : trial_->binding().launchers()[0]->results())
    scratch_bytes += result.own.bytes * trial_->division().size();
  const std::size_t fitting = free_bytes(Place::device) / (set_bytes + scratch_bytes);
  if (fitting == 0) no_room_for_replicas();
  const std::size_t most = std::max(fitting / 10, std::min(fitting / 2, replicas_worth_much_memory));
  launches_ = 1 + std::clamp<std::size_t>(most, 1, launches_ - 1);
  loan_.emplace((launches_ - 1) * set_bytes);

  restore(1);
  const Workspace& workspace = trial_->workspace();
  for (std::size_t i = 0, offset = workspace.guard_bytes(); i < slots_.size(); ++i) {
    if (slots_[i].stride == 0) continue;
    slots_[i].offset = std::exchange(offset, offset + (launches_ - 1) * slots_[i].stride);
    queue_spread(workspace.working(i).with_guards(), replica(slots_[i], 1).data - workspace.guard_bytes(),
                 {launches_ - 1, slots_[i].stride}, worker_stream());
  }
  trial_->wait();  // A variant may read its inputs while it prepares.
}

void Replicas::bind_replicas() {
  const double end = steady_seconds() + most_seconds_to_prepare;
  try {
    for (std::size_t index = 1; index < launches_; ++index) {
      if (index >= replicas_worth_waiting_for && steady_seconds() > end) break;
      bindings_.push_back(
          trial_->bind(each_of(slots_, [&](const Slot& slot) { return replica(slot, index); })));
    }
  } catch (const PointEnded& ended) {
    if (ended.status != Status::skipped) throw;
  }
  if (bindings_.empty()) no_room_for_replicas();
  launches_ = 1 + bindings_.size();
}

const Binding& Replicas::binding(std::size_t launch) const {
  return launch == 0 || !loan_ ? trial_->binding() : *bindings_[launch - 1];
}

Region Replicas::replica(const Slot& slot, std::size_t index) const {
  if (index == 0 || slot.stride == 0) return slot.working;
  return loan_->region().part(slot.offset + (index - 1) * slot.stride, slot.working.bytes);
}

void Replicas::restore(std::size_t launches) const {
  for (const Slot& slot : slots_) {
    if (slot.role != Role::in_out) continue;
    queue_spread(slot.original, slot.working.data, {}, worker_stream());
    if (slot.stride != 0 && launches > 1)
      queue_spread(slot.working, replica(slot, 1).data, {launches - 1, slot.stride}, worker_stream());
  }
}

void Replicas::refresh(std::size_t launches) const {
  restore(launches);
  for (const Slot& slot : slots_) {
    if (slot.role != Role::output) continue;
    queue_fill(slot.working, trial_->poison_byte(), worker_stream());
    if (slot.stride != 0 && launches > 1)
      queue_fill(replica(slot, 1), trial_->poison_byte(), worker_stream(), {launches - 1, slot.stride});
  }
  for (std::size_t index = 0; index < (loan_ ? launches : 1); ++index) {
    for (const Region scratch : binding(index).own_memory()) set_bytes(scratch, trial_->poison_byte());
    binding(index).reset();
  }
}

// Short launches never get through L2, so what they find there must be what more of them would have left. A
// dirty line costs a write when it is evicted, which shows even in a launch of a microsecond.
void Replicas::prepare_l2() const {
  if (trial_->request().point.cache() == Cache::warm) return;
  trial_->demote_buffers();
  if (loan_) queue_demotion(loan_->region(), worker_stream());
  double all = 1, written = 0;
  for (const Slot& slot : slots_) {
    if (slot.stride == 0) continue;
    all += static_cast<double>(slot.working.bytes);
    if (is_written(slot.role)) written += static_cast<double>(slot.working.bytes);
  }
  trial_->gpu()->churn_l2(written / all);
}

void Replicas::interlude(std::size_t index) const {
  for (const Slot& slot : slots_) {
    if (slot.stride != 0) continue;
    if (slot.role == Role::in_out) {
      const std::size_t offset = index % slot.originals.count * slot.originals.stride;
      queue_spread(slot.original.part(offset, slot.original.bytes), slot.working.data, {}, worker_stream());
    }
    if (slot.role == Role::output && poisons_between_)
      queue_fill(slot.working, trial_->poison_byte(), worker_stream());
  }
  if (poisons_between_ && !loan_) {
    for (const Region scratch : trial_->binding().own_memory())
      queue_fill(scratch, trial_->poison_byte(), worker_stream());
  }
  for (const auto& launcher : binding(index).launchers()) launcher->restore_results();
}

void Replicas::collect() const {
  trial_->binding().collect();
  for (const auto& each : bindings_) each->collect();
}

std::size_t Replicas::queue_check(const std::vector<Region>& used) const {
  trial_->queue_check(used, worker_stream());
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (is_written(slots_[i].role) && slots_[i].stride != 0)
      trial_->queue_check(i, replica(slots_[i], 1).first(used[i].bytes), {launches_ - 1, slots_[i].stride},
                          worker_stream());
  }
  return loan_ ? launches_ : 1;
}

// A replica's outputs are judged in the workspace's buffers. The last launches come first, since they have
// the most before them.
void Replicas::verify(double seconds, std::string_view circumstances) const {
  const double end = steady_seconds() + seconds;
  if (!trial_->verify(false, circumstances).checked) return;
  for (std::size_t index = bindings_.size(); index > 0; --index) {
    for (const Slot& slot : slots_) {
      if (slot.stride != 0 && is_written(slot.role)) copy(replica(slot, index), slot.working);
    }
    trial_->count_others(1);
    trial_->verify(true, circumstances);
    if (steady_seconds() > end) return;
  }
}

}  // namespace warpsweep
