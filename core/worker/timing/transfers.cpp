#include "worker/timing/transfers.hpp"

#include "worker/gpu/quiet_host.hpp"

namespace warpsweep {

Copy upload_of(const Workspace& workspace, std::size_t buffer) {
  return {workspace.upload_source(buffer), workspace.working(buffer).region()};
}

Copy download_of(const Workspace& workspace, std::size_t buffer, Region used) {
  return {used, workspace.download_target(buffer)};
}

void queue_copies(std::span<const Copy> copies, cudaStream_t stream) {
  for (const auto& [from, to] : copies)
    CUDA_CHECK(cudaMemcpyAsync(to.data, from.data, from.bytes, cudaMemcpyDefault, stream));
}

// The host does part of a pageable copy itself, which a gate would hide or wait for in vain.
Timing time_with_copies(Timers& timers, const Settings& settings, const Steps& steps,
                        std::span<const Copy> copies, bool watches_clock) {
  const QuietHost quiet;
  const auto is_pageable = [](const Copy& each) {
    return each.from.place == Place::pageable || each.to.place == Place::pageable;
  };
  if (std::ranges::none_of(copies, is_pageable)) return timers.series(settings, steps, watches_clock);
  Timing timing =
      run_host_series(settings, [&] { return timers.ungated.time(steps); }, {timers.clock.tick_us()});
  timing.ungated = true;
  return timing;
}

std::optional<Timing> TransferTimer::upload(const Workspace& workspace, const Settings& settings) {
  const auto upload = [&](std::size_t i) { return upload_of(workspace, i); };
  return time(each_of(indices(0, workspace.size()), upload), settings);
}

std::optional<Timing> TransferTimer::download(const Workspace& workspace, const std::vector<Region>& used,
                                              const Settings& settings) {
  const auto download = [&](std::size_t i) { return download_of(workspace, i, used[i]); };
  return time(each_of(indices(0, workspace.size()), download), settings);
}

std::optional<Timing> TransferTimer::time(std::vector<Copy> copies, const Settings& settings) {
  std::erase_if(copies, is_empty);
  if (copies.empty()) return std::nullopt;

  std::string key = settings.text();
  for (const auto& [from, to] : copies)
    key += fmt::format(" {}:{}>{}", from.bytes, static_cast<int>(from.place), static_cast<int>(to.place));
  if (const auto found = known_.find(key); found != known_.end()) return found->second;

  const Steps steps{[&] { heartbeat_->enter(Phase::check); }, [&] { queue_copies(copies, worker_stream()); }};
  const Timing timing = time_with_copies(*timers_, settings, steps, copies);
  if (timing.shared_gpu || timing.cores_lost > 0) return timing;  // The next point may have better luck.
  constexpr std::size_t max_cached_timings = 1024;
  if (known_.size() == max_cached_timings) known_.clear();
  return known_[key] = timing;
}

}  // namespace warpsweep
