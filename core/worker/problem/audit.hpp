// The worker's side of an audit. A point has passed its checks on one set of inputs, among memory that
// happened to hold harmless values. Each step launches it in other circumstances. run/audit.hpp says what a
// failure in each means for its row.
//
// A step's outcome is `ok` if the variant has passed, and has a message if something could not be tried. It
// is `unchecked` if nothing can judge the outputs. A step that fails throws PointEnded, and may leave other
// inputs in the workspace.
#pragma once

#include "worker/problem/other_inputs.hpp"
#include "worker/problem/trial.hpp"

namespace warpsweep {

class Audit {
 public:
  // The workspace is arranged for the request. `gpu` is null for a CPU variant.
  Audit(const Plugin& plugin, const MeasureRequest& request, Workspace& workspace, OtherInputs& others,
        Gpu* gpu, Heartbeat& heartbeat)
      : plugin_(&plugin),
        request_(&request),
        workspace_(&workspace),
        usual_(&workspace.problem()),
        others_(&others),
        gpu_(gpu),
        heartbeat_(&heartbeat) {}

  // Makes the step that is the request's purpose.
  void make_step(Measurement& measurement);

 private:
  // With NaN round every buffer, and then with poison in shared memory and the warps out of step.
  Outcome among_spoilt_memory();
  bool between_spoilt_guards(Trial& trial);
  void with_spoilt_shared_memory(Trial& trial);
  // Prepared and launched on other inputs.
  Outcome on(InputSet& set);
  // Launched on its own inputs, and then on others in the same buffers.
  Outcome after_inputs_change(InputSet& set);
  Outcome judge_stale_outputs(InputSet& set, const PointEnded& wrong, bool gives_old_answer);

  Trial new_trial(const Workspace& workspace) const {
    return {*plugin_, *request_, workspace, gpu_, *heartbeat_};
  }
  void visit(Problem& problem);
  CheckResult verify(Trial& trial, InputSet& set);

  const Plugin* plugin_;
  const MeasureRequest* request_;
  Workspace* workspace_;
  Problem* usual_;
  OtherInputs* others_;
  Gpu* gpu_;
  Heartbeat* heartbeat_;
};

}  // namespace warpsweep
