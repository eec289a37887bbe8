#pragma once

#include <deque>

#include "declared/launches.hpp"
#include "worker/gpu/cuda.hpp"
#include "worker/gpu/driver.hpp"
#include "worker/gpu/memory.hpp"
#include "worker/variants/call.hpp"

namespace warpsweep {

// The launches of a declared variant at one point, with their modules loaded and their arguments worked out.
// Queuing them then costs no more than a C++ plugin's launch does. Its methods throw PointEnded and
// InputError.
class PreparedLaunches {
 public:
  // `modules` has a file for each launch. The buffers and the scratch memory are those of `call`.
  PreparedLaunches(const DeclaredVariant& variant, const Strings& modules, Scope& scope, Call& call);

  // Queues the copies to symbols, and the fills of scratch buffers.
  void reset() const;
  void launch() const;
  // Two variants with equal fingerprints run the same machine code in the same way.
  const std::string& fingerprint() const { return fingerprint_; }

 private:
  struct Unload {
    void operator()(CUmodule module) const { DRIVER_FUNCTION(cuModuleUnload)(module); }
  };
  struct LoadedModule {
    Module facts;
    std::unique_ptr<CUmod_st, Unload> handle;
  };
  struct BoundLaunch {
    Launch launch;
    CUfunction function = nullptr;
    mutable std::vector<void*> addresses;  // Of the arguments.
  };

  const LoadedModule& load(const std::string& file, Scope& scope, Call& call);
  void add(const DeclaredLaunch& declared, const LoadedModule& module, Scope& scope, Call& call);
  Region buffer(const std::string& name, Scope& scope, Call& call);

  cudaStream_t stream_;
  std::map<std::string, LoadedModule> modules_;
  std::deque<BoundLaunch> launches_;
  std::map<std::string, Region> scratch_;
  std::vector<std::pair<Region, Region>> copies_;  // From and to, before each launch.
  std::string fingerprint_;
};

}  // namespace warpsweep
