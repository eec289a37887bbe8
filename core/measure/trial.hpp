// A trial takes one variant through one point. It prepares the variant, launches it, and checks what a launch
// has left. Before a checked launch, the outputs are filled with poison, so that an element which the variant
// never writes cannot pass on the strength of an earlier launch. A trial also finds out which stream the
// variant works on, since work that escapes the timed stream would be neither timed nor ready when it is
// checked. The series of timed launches is built from these steps in sampling.hpp.
#pragma once

#include <deque>
#include <string>

#include "measure/capture.hpp"
#include "measure/verify.hpp"

namespace warpsweep {

// Where a launch puts its work.
struct Placement {
  Capture capture;
  // The streams on which a gate holds back all of the work. The worker's own comes first, if it is one of
  // them.
  std::vector<cudaStream_t> streams;
};

// The end of a point whose launch leaves work on a stream that nothing waits for.
PointEnded unjoined_work();

// Its methods throw PointEnded.
class Trial {
 public:
  // `gpu` is null for a CPU variant.
  Trial(const Plugin& plugin, const MeasureRequest& request, const Workspace& workspace, Gpu* gpu,
        Heartbeat& heartbeat);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  const MeasureRequest& request() const { return *request_; }
  const Variant& variant() const { return *variant_; }
  const Workspace& workspace() const { return *workspace_; }
  Gpu* gpu() const { return gpu_; }
  // Whether the prepared variant is the reference itself.
  bool repeats_reference() const {
    return !call_.fingerprint.empty() && call_.fingerprint == workspace_->problem().reference_fingerprint();
  }

  void prepare();
  // Launches into poisoned outputs and waits. It prepares the variant if that is still to do.
  void launch_once();
  // The steps of that, which a GPU only queues. restore() undoes what a launch did to in-place buffers and to
  // the variant's state, and reset() also prepares the cache.
  void poison();
  void restore();
  void reset();
  void launch();
  void wait();

  // Judges the latest launch: its outputs, and unless `only_outputs` is set also its guards and inputs.
  CheckResult verify(bool only_outputs = false);
  // Counts a launch whose outputs were found right in some other way.
  void count_checked(double error = 0);
  std::uint64_t checked_launches() const { return checked_launches_; }
  std::optional<double> max_error() const { return max_error_; }

  // A launch that works on a stream of its own, and does not join it, is wrong.
  Placement find_placement(const Gate& gate);
  // Launches on another problem's inputs, and returns whether the outputs agree with this problem's
  // reference.
  bool passes_on_inputs_of(const Problem& other);

 private:
  bool gate_holds(const Gate& gate, double launch_seconds);

  const MeasureRequest* request_;
  const Variant* variant_;
  const Workspace* workspace_;
  Gpu* gpu_;
  Heartbeat* heartbeat_;
  Call call_;
  std::deque<GuardedBuffer> scratch_;
  std::byte poison_{};
  std::optional<double> max_error_;
  bool prepared_ = false;
  std::uint64_t launches_ = 0, checked_launches_ = 0, latest_checked_ = 0;
};

}  // namespace warpsweep
