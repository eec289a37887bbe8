#pragma once

#include "model/error.hpp"
#include "model/messages.hpp"

namespace warpsweep {

// While one of these exists, the supervisor's compilers are stopped. Hold one for anything that is timed and
// that the host's cores or its memory take part in.
class QuietHost : Immovable {
 public:
  QuietHost() {
    if (holders_++ == 0 && tell_supervisor) tell_supervisor({true});
  }
  ~QuietHost() {
    if (--holders_ == 0 && tell_supervisor) tell_supervisor({false});
  }

  // The worker sets this for a point during which compilers run.
  static inline std::function<void(HostUse)> tell_supervisor;

 private:
  static inline int holders_ = 0;
};

}  // namespace warpsweep
