#include "measure/transfers.hpp"

#include <fmt/format.h>

#include "measure/quiet_host.hpp"

namespace warpsweep {

std::optional<Timing> TransferTimer::upload(const Workspace& workspace, const Settings& settings) {
  std::vector<Copy> copies;
  copies.reserve(workspace.size());
  for (std::size_t i = 0; i < workspace.size(); ++i) {
    copies.push_back({workspace.upload_source(i), workspace.working(i).region()});
  }
  return time(copies, settings);
}

std::optional<Timing> TransferTimer::download(const Workspace& workspace, const std::vector<Region>& used,
                                              const Settings& settings) {
  std::vector<Copy> copies;
  copies.reserve(workspace.size());
  for (std::size_t i = 0; i < workspace.size(); ++i)
    copies.push_back({used[i], workspace.download_target(i)});
  return time(copies, settings);
}

std::optional<Timing> TransferTimer::time(std::vector<Copy> copies, const Settings& settings) {
  std::erase_if(copies, [](const Copy& each) { return each.from.bytes == 0 || each.to.bytes == 0; });
  if (copies.empty()) return std::nullopt;

  std::string key = settings.text();
  bool pageable = false;
  for (const auto& [from, to] : copies) {
    key += fmt::format(" {}:{}>{}", from.bytes, static_cast<int>(from.place), static_cast<int>(to.place));
    pageable = pageable || from.place == Place::pageable || to.place == Place::pageable;
  }
  if (const auto found = known_.find(key); found != known_.end()) return found->second;

  const QuietHost quiet;
  const auto prepare = [&] { heartbeat_->enter(Phase::check); };
  const auto work = [&] {
    for (const auto& [from, to] : copies) {
      CUDA_CHECK(cudaMemcpyAsync(to.data, from.data, from.bytes, cudaMemcpyDefault, worker_stream()));
    }
  };
  // The host does part of a pageable copy itself, which a gate would hide or wait for in vain.
  Timer& timer = gpu_->timer();
  const Steps steps{prepare, work};
  const Timing timing =
      pageable ? run_host_series(settings, [&] { return timer.ungated(steps); }, {timer.tick_us()})
               : timer.series(settings, steps);
  if (timing.shared_gpu || timing.cores_lost > 0) return timing;  // The next point may have better luck.
  constexpr std::size_t max_cached_timings = 1024;
  if (known_.size() == max_cached_timings) known_.clear();
  return known_[key] = timing;
}

}  // namespace warpsweep
