// Chooses the builds of a run that are compared with nvcc's. Comparing all would cost what NVRTC saves. So it
// takes the default builds, the first points with each value of an axis, and every point that leads its
// contest, which includes the winner.
#pragma once

#include "compile/comparison.hpp"
#include "run/stamps.hpp"

namespace warpsweep {

class CompilerCheck {
 public:
  CompilerCheck(const Plan& plan, Builds& builds, Notice notice);

  // An earlier run may have gone over to nvcc, whose rows are right in any case. This follows it.
  void follow(JobSource& source, const Rows& stored);
  void add_reused(JobSource& source, const Rows& stored, const std::vector<std::size_t>& reused);
  void add_upcoming(std::span<const Job> jobs);
  void add_finished(const Job& job, const Row& row);
  void add_winner(const Job& job);  // It may never have led, if a faster point has failed its audit.

  bool finds_difference(bool waits) { return comparison_.finds_difference(waits); }
  // For each plugin that NVRTC compiles, how many of its builds have proved equal to nvcc's.
  std::map<std::string, std::size_t> equal_builds();

 private:
  struct Leader {
    double cost;
    const Row* stored = nullptr;
  };

  bool takes_the_lead(const Row& row, const Row* stored);

  const Plan* plan_;
  Builds* builds_;
  CompilerComparison comparison_;
  bool applies_ = false;
  std::map<std::string, NameSet> values_;  // Those that are covered, by variant and column.
  std::map<std::string, Leader> leaders_;
};

}  // namespace warpsweep
