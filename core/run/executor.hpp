#pragma once

#include "run/session.hpp"
#include "run/stamps.hpp"

namespace warpsweep {

// Takes jobs through the worker, and has an outcome for each whatever becomes of the worker.
class Executor {
 public:
  Executor(Session& session, Stamps& stamps, std::optional<int> gpu, std::string save_buffers)
      : session_(&session), stamps_(&stamps), gpu_(gpu), save_buffers_(std::move(save_buffers)) {}

  // Queues the builds of the first of these jobs and of some after it. Returns how many jobs it has got
  // through.
  std::size_t compile_ahead(std::span<const Job> upcoming);
  // Throws MachineError if the device keeps failing, and Stopped.
  Outcome execute(const Job& job, const Stamp& stamp);
  const Ceilings& ceilings() const { return ceilings_; }
  double seconds_waited_for_builds() const { return seconds_waited_; }

 private:
  void open_gpu_meanwhile(std::span<const Job> upcoming);
  Measurement ask_worker(MeasureRequest& request);
  Measurement measure_with_retries(MeasureRequest& request);
  Measurement probe(MeasureRequest request);
  Outcome audit(MeasureRequest request);
  Outcome measure_with_sequels(MeasureRequest request, bool needs_energy);
  bool may_have_read_other_files(const Job& job, const std::string& library, Status status);
  void say_once(std::string_view probe, const std::string& why_missing);

  Session* session_;
  std::set<std::string> said_;
  Stamps* stamps_;
  std::optional<int> gpu_;
  std::string save_buffers_;
  Ceilings ceilings_;
  std::set<std::string> cannot_capture_;      // The variants that did not survive a graph capture.
  std::map<std::string, int> failed_graphs_;  // At how many points each variant has not worked in a graph.
  std::set<std::string> cannot_nudge_;        // The problems whose reference did not survive nudged inputs.
  // What came of the steps of an audit for which a problem's reference did not survive.
  std::map<std::pair<std::string, Purpose>, Measurement> lost_steps_;
  std::set<std::string> loaded_;  // The libraries that the worker of this generation has loaded.
  std::size_t generation_ = 0;
  bool has_started_ = false;
  double seconds_waited_ = 0;
};

}  // namespace warpsweep
