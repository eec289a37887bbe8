#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace warpsweep {

// Points done and time left: a bar on a terminal, and a line now and then in a log.
class Progress {
 public:
  void begin(std::size_t points);
  void advance(double share_done);
  double seconds() const;

 private:
  std::size_t points_ = 0, done_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double shown_at_ = 0;
};

}  // namespace warpsweep
