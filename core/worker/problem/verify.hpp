// Judges what a launch left in a workspace.
#pragma once

#include "worker/problem/workspace.hpp"

namespace warpsweep {

struct CheckResult {
  bool checked = false;             // The reference or the plugin's own check judged the outputs.
  std::optional<double> max_error;  // The largest difference from the reference.
};

// Thrown if an output differs from its expected values.
struct WrongOutput : PointEnded {
  std::size_t buffer;
  bool is_a_result;     // The first element that differs was written, and is finite.
  bool is_tie = false;  // It holds other indices of the same values. Trial::verify() finds that out.
};

// Checks the guards, then the inputs, then the outputs. Throws PointEnded, as `wrong`, at the first fault.
CheckResult verify(const Workspace& workspace, const Variant& variant, std::byte poison);
// The last of those steps alone.
CheckResult verify_outputs(const Workspace& workspace, const Variant& variant, std::byte poison);
// Compares an output with its expected values, once both are sorted.
Difference compare_in_any_order(const Workspace& workspace, std::size_t buffer);
void verify_guards(const GuardedBuffer& memory, std::string_view name, std::size_t item_bytes);

// Each working buffer, cut to the length that the launch reported.
std::vector<Region> used_parts(const Workspace& workspace);

// Whether the outputs are still as poisoning and restoring left them.
bool outputs_untouched(const Workspace& workspace, std::byte poison);

}  // namespace warpsweep
