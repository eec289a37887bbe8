#include "system/core_watch.hpp"

#include <algorithm>
#include <ctime>

#include "model/clock.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Of all threads, those that have ended too.
std::chrono::nanoseconds process_time() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

// Asks for every core for longer than the scheduler's time slice, and returns the share that other processes
// got.
double share_of_other_processes() {
  const auto start = Clock::now();
  const auto before = process_time();
  parallel_ranges(parallel_threads(), 1, [&](std::size_t, std::size_t) {
    while (Clock::now() - start < 30ms) {
    }
  });
  const Seconds wanted = (Clock::now() - start) * std::min(parallel_threads(), usable_cores());
  return 1 - (process_time() - before) / wanted;
}

}  // namespace

CoreWatch::CoreWatch() : process_before_(process_time()), before_(thread_times()), start_(Clock::now()) {}

double CoreWatch::share_lost() const {
  std::chrono::nanoseconds of_other_threads = process_time() - process_before_;
  const std::vector<ThreadTimes> now = thread_times();
  Seconds longest{};
  for (std::size_t i = 0; i < now.size(); ++i) {
    of_other_threads -= now[i].running - (i < before_.size() ? before_[i].running : 0ns);
    if (i < before_.size()) longest = std::max<Seconds>(longest, now[i].waiting - before_[i].waiting);
  }
  // A variant's own threads may have ended with their statistics, and may themselves have kept ours waiting.
  if (of_other_threads > 500us) return share_of_other_processes();
  return longest < 1ms ? 0 : std::min(longest / (Clock::now() - start_), 1.0);
}

}  // namespace warpsweep
