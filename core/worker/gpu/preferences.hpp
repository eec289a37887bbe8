// A kernel's carve-out and its cache configuration outlast the point that set them. They cannot be undone,
// since a plugin or a library may have set them once and rely on them from then on. So a point that may have
// inherited one is measured in a new worker.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "worker/gpu/capture.hpp"

namespace warpsweep {

// A kernel, and one of abi.h's kinds of preference.
using Preference = std::pair<CUfunction, std::int32_t>;

class KernelPreferences {
 public:
  // Notes what a plugin says that it has set for a point.
  void note_reported(const std::vector<Preference>& preferences, const std::string& point);
  // Whether another point was the last to set a reported preference. `launched` is null if a capture has not
  // shown all of this point's kernels, and any kernel counts then.
  bool is_left_by_another(const std::string& point, const std::set<CUfunction>* launched) const;

  // Nobody reports what Python, a shared library or a call of the driver sets. This looks at the kernels
  // themselves, and returns true if one still has what it had under another configuration.
  bool has_outlasted_configuration(const std::set<CUfunction>& launched, const std::string& configuration);

 private:
  std::map<Preference, std::string> setters_;
  std::map<CUfunction, std::pair<int, std::string>>
      seen_;  // Each with the configuration that it was seen in.
};

}  // namespace warpsweep
