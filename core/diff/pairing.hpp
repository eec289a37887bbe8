// Decides which job of the old code each point of the present sweep is compared with. That is the same point
// if the old sweep has it. Where the edit has replaced one configuration of a variant by another, it is the
// one that was replaced. Any other point is run on the old code as it stands, so that a new size has a
// verdict too.
#pragma once

#include "compile/builds.hpp"
#include "run/jobs.hpp"

namespace warpsweep {

class Pairing : Immovable {
 public:
  // One of the two is missing if only one version has the variant.
  struct Pair {
    std::optional<Job> before, after;
  };

  // `searched` has the rows of the present sweep's searches, whose leaders stand for them. Throws InputError.
  Pairing(const Plan& old_plan, const Plan& new_plan, const Rows& searched, Builds& builds);

  const Plan& old_plan() const { return *old_plan_; }
  const Plan& new_plan() const { return *new_plan_; }
  const std::vector<Pair>& pairs() const { return pairs_; }  // In the order of the present sweep.

 private:
  std::optional<Job> on_old_code(const Job& job) const;
  void add(std::optional<Job> before, std::optional<Job> after);
  Job for_a_duel(Job job, const Settings& settings, bool needs_reference);

  const Plan* old_plan_;
  const Plan* new_plan_;
  // The jobs' own copies: of a sweep, with the settings of another, and with a variant as its reference.
  std::map<std::tuple<const Sweep*, const Settings*, std::string>, Sweep> sweeps_;
  std::vector<Pair> pairs_;
};

}  // namespace warpsweep
