#include "worker/problem/verify.hpp"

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

// Returns the largest error.
double verify_output(Region actual, Region expected, const Buffer& buffer, std::byte poison) {
  const Difference found = compare(actual, expected, buffer.element, buffer.tolerance);
  if (found.count == 0) return found.max_error;

  const std::size_t size = size_of(buffer.element);
  std::string message = first_of(found, actual, expected, buffer);
  const bool unwritten = holds_only(actual.part(found.first * size, size), poison);
  if (unwritten) message += " (never written)";
  message += fmt::format("; {} of {} elements differ", found.count, actual.bytes / size);
  if (!unwritten && is_floating(buffer.element) && found.max_error > 0) {
    message += fmt::format(", by up to {:.3g}", found.max_error);
    if (buffer.tolerance == Tolerance{}) message += ", and the buffer has no tolerance";
  }
  throw PointEnded{Status::wrong, message};
}

double verify_in_any_order(Region actual, Region expected, Buffer buffer, std::byte poison) {
  buffer.name = "sorted " + buffer.name;
  return verify_output(sorted_copy(actual, buffer.element).region(),
                       sorted_copy(expected, buffer.element).region(), buffer, poison);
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
      const Region actual = used_part(workspace, i);
      const Region expected = workspace.expected(i).first(actual.bytes);
      max_error = std::max(max_error, contains(variant.any_order, buffers[i].name)
                                          ? verify_in_any_order(actual, expected, buffers[i], poison)
                                          : verify_output(actual, expected, buffers[i], poison));
    }
  }
  if (problem.has_reference()) return {true, max_error};
  return {problem.check(used_parts(workspace)), std::nullopt};
}

const Buffer* output_in_other_order(const Workspace& workspace, const Variant& variant) {
  const Problem& problem = workspace.problem();
  for (std::size_t i = 0; i < workspace.size(); ++i) {
    const Buffer& buffer = problem.buffers()[i];
    if (!problem.has_expected(i) || contains(variant.any_order, buffer.name)) continue;
    const Region actual = workspace.working(i).region();
    if (compare(actual, workspace.expected(i), buffer.element, buffer.tolerance).count == 0) continue;
    const Difference sorted = compare(sorted_copy(actual, buffer.element).region(),
                                      sorted_copy(workspace.expected(i), buffer.element).region(),
                                      buffer.element, buffer.tolerance);
    return sorted.count == 0 ? &buffer : nullptr;
  }
  return nullptr;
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
