// Loops on all cores, for inputs, references, checks and CPU variants.
//
// An OpenMP loop ends with a barrier that every thread must reach. If another process holds one thread's
// core, a loop of microseconds then waits milliseconds for the scheduler. Here the threads claim ranges one
// at a time, and the caller waits only for ranges that have been claimed, so a thread that does not turn up
// costs only its share of the work.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <vector>

namespace warpsweep {

// OMP_NUM_THREADS, or else the number of cores that this process may use.
unsigned parallel_threads();

// Calls `body(begin, end)` on all cores, on ranges that cover [0, count) and start at multiples of `grain`.
// The body must not throw.
void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& body);

// How long a thread has run, and how long it has waited for a core.
struct ThreadTimes {
  std::chrono::nanoseconds running{}, waiting{};
};

// Tells whether other work has taken the cores from this process's threads.
class CoreWatch {
 public:
  CoreWatch();

  // The share of the time since construction that the unluckiest thread has spent waiting for a core. Waits
  // of less than a millisecond are the scheduler's ordinary latency, and count as none. If threads other than
  // the main one and those of parallel_ranges have run, it is the share of the cores that other processes
  // take now.
  double share_lost() const;

 private:
  std::chrono::nanoseconds process_before_;
  std::vector<ThreadTimes> before_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace warpsweep
