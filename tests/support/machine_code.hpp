// The code that warpsweep builds for a sweep of declared kernels, beside what plain nvcc makes. No GPU is
// needed.
#pragma once

#include "declared/launches.hpp"
#include "run/session.hpp"
#include "support/sandbox.hpp"

namespace warpsweep::test {

// A sweep of k.cu with the float buffers x and y, of length n. `variant` has the keys of its one variant, v.
std::string sweep_with(const std::string& variant, const std::string& rest = "");

// A sweep file that is planned in this process, with the sandbox's own cache.
class BuiltSweep {
 public:
  // The builds are for a GPU of this architecture, which is zero for none.
  BuiltSweep(const Sandbox& box, const fs::path& file, int architecture = 0);

  std::size_t size() const { return plan.size(); }
  Build build(std::size_t point) const { return {&plan.sweep_of(point).source, plan.point(point)}; }
  Module module(std::size_t point);
  Launch launch(std::size_t point);  // Its first.
  std::string compiler() { return split(builds.compiler_name(plan.sweeps[0].source)).at(0); }

  // The kernels of this point whose instructions are not those of `nvcc -cubin` with these flags, given the
  // user's whole source as it is.
  Strings differences_from_nvcc(std::size_t point, const Strings& flags);

  std::string notices;
  Plan plan;
  Builds builds;

 private:
  const Sandbox* box_;
};

}  // namespace warpsweep::test
