#include "worker/problem/weak_check.hpp"

#include "worker/gpu/elements.hpp"
#include "worker/gpu/values.hpp"
#include "worker/problem/hints.hpp"

namespace warpsweep {
namespace {

// Margins are wide where the terms of a result cancel, or where a small change of the inputs makes it jump.
bool margins_hide_most_values(Region expected, Element element, const Allowance& allowed) {
  const std::vector<double> values = some_values(expected, element);
  const std::vector<double> margins =
      some_values(allowed.margins.first(expected.bytes / size_of(element) * sizeof(Margin)), Element::u16);
  std::size_t visible = 0, hidden = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i] == 0 || !std::isfinite(values[i])) continue;
    ++(std::abs(values[i]) <= size_of_margin(static_cast<Margin>(margins[i])) ? hidden : visible);
  }
  return hidden > 9 * visible;
}

std::string why_output_is_weak(Region expected, const Buffer& buffer, const Allowance& allowed) {
  Extent found;
  const auto measure = [&](std::size_t bytes) {
    return found = extent_of(expected.first(bytes), buffer.element);
  };
  if (is_floating(buffer.element) &&
      holds_throughout(expected.bytes, [&](std::size_t bytes) { return measure(bytes).finite == 0; }))
    return fmt::format("no expected value of {} is finite", buffer.name);

  const auto zeros_pass = [&, tolerance = allowed.tolerance](std::size_t bytes) {
    return measure(bytes).not_finite == 0 &&
           found.largest_magnitude() <= tolerance.absolute + tolerance.relative * found.largest_magnitude();
  };
  if (allowed.tolerance != Tolerance{} && holds_throughout(expected.bytes, zeros_pass) &&
      found.largest_magnitude() > 0)
    return fmt::format(
        "zeros would pass for {}, whose largest expected magnitude is {:.3g}, so tighten its tolerance",
        buffer.name, found.largest_magnitude());
  if (allowed.margins.bytes != 0 && margins_hide_most_values(expected, buffer.element, allowed))
    return fmt::format(
        "zeros would pass for most of {}, whose values are smaller than the rounding of their terms may make "
        "them; give it other inputs, or a `tolerance`",
        buffer.name);
  return "";
}

// Zeros are the right answer to some problems, and also what a kernel with a bounds check makes of wild
// indices.
std::string why_zeros_are_suspect(const Problem& problem) {
  const auto outputs =
      those_of(indices(0, problem.buffers().size()), [&](auto i) { return problem.expected(i).bytes != 0; });
  const auto holds_zeros = [&](std::size_t i) {
    return holds_throughout(problem.bytes(i), [&](std::size_t bytes) {
      const Extent found = extent_of(problem.expected(i).first(bytes), problem.buffers()[i].element);
      return found.not_finite == 0 && found.largest_magnitude() == 0;
    });
  };
  if (outputs.empty() || !std::ranges::all_of(outputs, holds_zeros)) return "";
  const std::string hint = hint_at_unfilled_integers(problem);
  return hint.empty() ? "" : "the reference gives only zeros" + hint;
}

}  // namespace

std::string why_check_is_weak(const Problem& problem, std::span<const Region> used) {
  if (std::string reason = why_zeros_are_suspect(problem); !reason.empty()) return reason;
  std::optional<bool> doing_nothing_passes;
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (!problem.has_expected(i) || used[i].bytes == 0) continue;
    const Buffer& buffer = problem.buffers()[i];
    const Region expected = problem.expected(i).first(used[i].bytes);
    if (std::string reason = why_output_is_weak(expected, buffer, problem.allowance(i)); !reason.empty())
      return reason;
    doing_nothing_passes = doing_nothing_passes.value_or(true) && problem.role(i) == Role::in_out &&
                           holds_throughout(expected.bytes, [&](std::size_t bytes) {
                             return compare(problem.input(i).first(bytes), expected.first(bytes),
                                            buffer.element, problem.allowance(i))
                                        .count == 0;
                           });
  }
  return doing_nothing_passes.value_or(false)
             ? "doing nothing would pass, since the expected outputs equal the inputs"
             : "";
}

}  // namespace warpsweep
