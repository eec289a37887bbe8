// NVRTC is quick, but the user's application is compiled by nvcc, and the two can make different code of one
// source. This has nvcc compile some of NVRTC's builds again, in the background, and compares their machine
// code.
#pragma once

#include "compile/builds.hpp"

namespace warpsweep {

class CompilerComparison {
 public:
  CompilerComparison(Builds& builds, Notice notice) : builds_(&builds), notice_(std::move(notice)) {}

  // Whether NVRTC compiles this plugin, while nvcc could.
  bool applies_to(const PluginSource& source);
  void start(const std::vector<Build>& builds);
  // Looks at the builds that have ended, or waits for all. If one differs, nvcc compiles its plugin from now
  // on, and this returns true.
  bool finds_difference(bool waits);
  std::size_t equal_builds(const PluginSource& source) const;

 private:
  struct Pair {
    const PluginSource* source;
    CompileTask by_nvrtc, by_nvcc;
  };

  std::optional<std::string> differing_kernel(const Pair& pair);

  Builds* builds_;
  Notice notice_;
  std::deque<Pair> pending_;
  std::set<fs::path> started_, warned_;  // The keys of tasks, and the sources that nvcc cannot compile.
  std::map<const PluginSource*, bool> applies_;
  std::map<const PluginSource*, std::size_t> equal_builds_;
};

}  // namespace warpsweep
