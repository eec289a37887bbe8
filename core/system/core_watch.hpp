#pragma once

#include "system/parallel.hpp"

namespace warpsweep {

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
