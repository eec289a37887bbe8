#include "worker/problem/verify.hpp"

#include "model/data_types.hpp"
#include "worker/gpu/elements.hpp"
#include "worker/gpu/values.hpp"

namespace warpsweep {
namespace {

std::string first_of(const Difference& found, Region actual, Region expected, const Buffer& buffer) {
  const std::string lane = buffer.lanes == 1 ? "" : std::string{'.', "xyzw"[found.first % buffer.lanes]};
  return fmt::format("{}[{}]{}: expected {}, got {}", buffer.name, found.first / buffer.lanes, lane,
                     element_text(expected, buffer.element, found.first),
                     element_text(actual, buffer.element, found.first));
}

void verify_input(Region actual, Region original, const Buffer& buffer) {
  const Difference found = compare_bits(actual, original, buffer.element);
  if (found.count == 0) return;
  end_point(Status::wrong, "changed its input {}; declare a buffer that it may change as in_out",
            first_of(found, actual, original, buffer));
}

// An output beside its expected values.
struct Comparison {
  Buffer buffer;
  Region actual, expected;
  Allowance allowed;
  Allocation sorted_actual, sorted_expected;

  Difference difference() const { return compare(actual, expected, buffer.element, allowed); }
};

Comparison in_order(const Workspace& workspace, std::size_t index, Region actual) {
  return {workspace.problem().buffers()[index], actual, workspace.expected(index).first(actual.bytes),
          workspace.allowance(index)};
}

// Once sorted, an element no longer lies beside its margin. So each gets the typical margin, and a share of
// its own size.
Comparison in_any_order(const Workspace& workspace, std::size_t index, Region actual) {
  Comparison sorted = in_order(workspace, index, actual);
  const Element element = sorted.buffer.element;
  Tolerance tolerance = workspace.problem().typical_tolerance(index);
  if (sorted.allowed.margins.bytes != 0) tolerance.relative += facts_of(element).rounding.share / 2;
  sorted.allowed = {tolerance};
  sorted.buffer.name = "sorted " + sorted.buffer.name;
  sorted.actual = (sorted.sorted_actual = sorted_copy(sorted.actual, element)).region();
  sorted.expected = (sorted.sorted_expected = sorted_copy(sorted.expected, element)).region();
  return sorted;
}

// Returns the largest error.
double verify_output(const Comparison& output, std::size_t index, std::byte poison) {
  const Difference found = output.difference();
  if (found.count == 0) return found.max_error;

  const Element element = output.buffer.element;
  const std::size_t size = size_of(element);
  const Allocation first = clone(output.actual.part(found.first * size, size), Place::pageable);
  const bool unwritten = holds_only(first.region(), poison);
  std::string message = first_of(found, output.actual, output.expected, output.buffer);
  if (unwritten) message += " (never written)";
  message += fmt::format("; {} of {} elements differ", found.count, output.actual.bytes / size);
  if (!unwritten && is_floating(element) && found.max_error > 0) {
    message += fmt::format(", by up to {:.3g}", found.max_error);
    const auto& [tolerance, margins] = output.allowed;
    if (tolerance == Tolerance{}) message += ", and the buffer has no tolerance";
    if (margins.bytes != 0) {
      const double expected =
          extent_of(output.expected.part(found.first * size, size), element).largest_magnitude();
      message += fmt::format(", and the first may differ by {:.2g}",
                             size_of_margin(value_at<Margin>(margins, found.first)) + tolerance.absolute +
                                 tolerance.relative * expected);
    }
  }
  throw WrongOutput{
      {Status::wrong, message}, index, !unwritten && extent_of(first.region(), element).finite == 1};
}

Region used_part(const Workspace& workspace, std::size_t index) {
  const Buffer& buffer = workspace.problem().buffers()[index];
  const Region whole = workspace.working(index).region();
  if (!buffer.used || workspace.working(*buffer.used).region().bytes == 0) return whole;
  const auto used = value_at<std::uint64_t>(workspace.working(*buffer.used).region());
  if (const std::size_t length = whole.bytes / buffer.item_bytes(); used > length)
    end_point(Status::wrong, "reports {} used elements of {}, which has {}", used, buffer.name, length);
  return whole.first(used * buffer.item_bytes());
}

}  // namespace

void verify_guards(const GuardedBuffer& memory, std::string_view name, std::size_t item_bytes) {
  const auto breach = memory.breach();
  if (!breach) return;
  const auto size = static_cast<std::int64_t>(item_bytes);
  const std::int64_t index = (*breach < 0 ? *breach - size + 1 : *breach) / size;
  end_point(Status::wrong, "wrote outside {0}, at {0}[{1}]; its length is {2}", name, index,
            memory.region().bytes / item_bytes);
}

CheckResult verify(const Workspace& workspace, const Variant& variant, std::byte poison) {
  Problem& problem = workspace.problem();
  const std::vector<Buffer>& buffers = problem.buffers();
  for (std::size_t i = 0; i < buffers.size(); ++i)
    verify_guards(workspace.working(i), buffers[i].name, buffers[i].item_bytes());
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (problem.role(i) == Role::input)
      verify_input(workspace.working(i).region(), workspace.original(i), buffers[i]);
  }
  return verify_outputs(workspace, variant, poison);
}

CheckResult verify_outputs(const Workspace& workspace, const Variant& variant, std::byte poison) {
  Problem& problem = workspace.problem();
  const std::vector<Buffer>& buffers = problem.buffers();
  double max_error = 0;
  for (const bool counted_by_another : {false, true}) {  // A count is checked before it is believed.
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (!problem.has_expected(i) || buffers[i].used.has_value() != counted_by_another) continue;
      const auto beside_expected = contains(variant.any_order, buffers[i].name) ? in_any_order : in_order;
      max_error = std::max(max_error,
                           verify_output(beside_expected(workspace, i, used_part(workspace, i)), i, poison));
    }
  }
  if (problem.has_reference()) return {true, max_error};
  return {problem.check(used_parts(workspace)), std::nullopt};
}

Difference compare_in_any_order(const Workspace& workspace, std::size_t buffer) {
  return in_any_order(workspace, buffer, workspace.working(buffer).region()).difference();
}

std::vector<Region> used_parts(const Workspace& workspace) {
  return each_of(indices(0, workspace.size()), [&](std::size_t i) { return used_part(workspace, i); });
}

bool outputs_untouched(const Workspace& workspace, std::byte poison) {
  for (std::size_t i = 0; i < workspace.size(); ++i) {
    const Region region = workspace.working(i).region();
    const Role role = workspace.problem().role(i);
    if (role == Role::output && !holds_only(region, poison)) return false;
    if (role == Role::in_out && compare_bits(region, workspace.original(i), Element::u8).count != 0)
      return false;
  }
  return true;
}

}  // namespace warpsweep
