// `warpsweep check` also runs a variant on other inputs than the problem's own. Generated reals lie between 0
// and 1, which hides a kernel that is wrong for negative ones. And inputs that never change hide a variant
// that computes its answer once and repeats it.
#pragma once

#include "worker/problem/trial.hpp"

namespace warpsweep {

class OtherInputs {
 public:
  // Makes the problem of the next seed. Generated reals get random signs, unless the reference then fails or
  // has values that are not finite. Inputs from a file or from the plugin's own fill keep their signs.
  OtherInputs(const MeasureRequest& request, const Problem& usual, Gpu* gpu, Heartbeat& heartbeat);

  // Whether they fit the usual problem's buffers, and have other right outputs.
  bool have_another_answer_than(const Problem& usual) const;
  const Problem& problem() const { return *problem_; }
  bool has_negative_values() const { return has_negative_values_; }
  // Prepares and checks the variant on these inputs, if they have negative values. Throws PointEnded.
  void check_negative_values(const Plugin& plugin, const MeasureRequest& request, Gpu* gpu,
                             Heartbeat& heartbeat);

 private:
  std::unique_ptr<Problem> problem_;  // Null if the plugin has no reference for other inputs.
  std::unique_ptr<Workspace> workspace_;
  bool has_negative_values_ = false;
};

}  // namespace warpsweep
