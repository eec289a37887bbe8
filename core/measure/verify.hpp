// Judges what a launch left in a workspace.
#pragma once

#include <optional>
#include <vector>

#include "measure/workspace.hpp"

namespace warpsweep {

struct CheckResult {
  bool checked = false;             // By the reference, or by the plugin's check.
  std::optional<double> max_error;  // Against the reference.
};

// Guards, then inputs, then outputs. Throws PointEnded, as `wrong`, at the first fault.
CheckResult verify(const Workspace& workspace, const Variant& variant, std::byte poison);
void verify_guards(const GuardedBuffer& memory, std::string_view name, Element element);

// Each working buffer, cut to the length that the launch reported.
std::vector<Region> used_parts(const Workspace& workspace);

// Whether the outputs are still as poisoning and restoring left them.
bool outputs_untouched(const Workspace& workspace, std::byte poison);

}  // namespace warpsweep
