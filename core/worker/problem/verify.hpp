// Judges what a launch left in a workspace.
#pragma once

#include "worker/problem/workspace.hpp"

namespace warpsweep {

struct CheckResult {
  bool checked = false;             // The reference or the plugin's own check judged the outputs.
  std::optional<double> max_error;  // The largest difference from the reference.
};

// Checks the guards, then the inputs, then the outputs. Throws PointEnded, as `wrong`, at the first fault.
CheckResult verify(const Workspace& workspace, const Variant& variant, std::byte poison);
// The last of those steps alone.
CheckResult verify_outputs(const Workspace& workspace, const Variant& variant, std::byte poison);
// The output that is wrong only in the order of its values, if there is one.
const Buffer* output_in_other_order(const Workspace& workspace, const Variant& variant);
void verify_guards(const GuardedBuffer& memory, std::string_view name, std::size_t item_bytes);

// Each working buffer, cut to the length that the launch reported.
std::vector<Region> used_parts(const Workspace& workspace);

// Whether the outputs are still as poisoning and restoring left them.
bool outputs_untouched(const Workspace& workspace, std::byte poison);

}  // namespace warpsweep
