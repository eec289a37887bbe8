#include "worker/problem/weak_check.hpp"

#include "model/data_types.hpp"

namespace warpsweep {
namespace {

// Whether `holds(bytes)` is true of a whole region. Its start nearly always settles that, so it is tried
// first.
bool holds_throughout(std::size_t bytes, const auto& holds) {
  return holds(std::min<std::size_t>(bytes, 4096)) && holds(bytes);
}

// The default tolerance follows the largest output, so a few large values can hide all the others.
bool hides_most_values(Region expected, const Buffer& buffer) {
  std::vector<double> some = some_magnitudes(expected, buffer.element, 4096);
  std::erase_if(some, [](double magnitude) { return magnitude == 0 || !std::isfinite(magnitude); });
  const auto hidden =
      std::ranges::count_if(some, [&](double magnitude) { return magnitude <= buffer.tolerance.absolute; });
  return 2 * hidden > std::ssize(some);
}

std::string why_output_is_weak(Region expected, const Buffer& buffer) {
  Magnitudes found;
  const auto measure = [&](std::size_t bytes) {
    return found = magnitudes_of(expected.first(bytes), buffer.element);
  };
  if (is_floating(buffer.element) &&
      holds_throughout(expected.bytes, [&](std::size_t bytes) { return measure(bytes).finite == 0; }))
    return fmt::format("no expected value of {} is finite", buffer.name);

  const auto zeros_pass = [&, allowed = buffer.tolerance](std::size_t bytes) {
    return measure(bytes).not_finite == 0 &&
           found.largest <= allowed.absolute + allowed.relative * found.largest;
  };
  if (buffer.tolerance != Tolerance{} && holds_throughout(expected.bytes, zeros_pass) && found.largest > 0)
    return fmt::format(
        "zeros would pass for {}, whose largest expected magnitude is {:.3g}, so tighten its tolerance",
        buffer.name, found.largest);
  if (buffer.scales_tolerance && hides_most_values(expected, buffer))
    return fmt::format(
        "zeros would pass for most of {}, since its default tolerance follows a few large values; give it a "
        "`tolerance`",
        buffer.name);
  return "";
}

}  // namespace

double largest_result(const Magnitudes& expected) {
  const bool is_sentinel =
      expected.largest >= 1e9 && expected.second > 0 && expected.second < 1e-6 * expected.largest;
  return is_sentinel ? expected.second : expected.largest;
}

Tolerance default_tolerance(Element element, double largest) {
  const Tolerance& shares = facts_of(element).tolerance;
  return {shares.absolute * largest, shares.relative};
}

std::string why_check_is_weak(const Problem& problem, std::span<const Region> used) {
  std::optional<bool> doing_nothing_passes;
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (!problem.has_expected(i) || used[i].bytes == 0) continue;
    const Buffer& buffer = problem.buffers()[i];
    const Region expected = problem.expected(i).first(used[i].bytes);
    if (std::string reason = why_output_is_weak(expected, buffer); !reason.empty()) return reason;
    doing_nothing_passes = doing_nothing_passes.value_or(true) && problem.role(i) == Role::in_out &&
                           holds_throughout(expected.bytes, [&](std::size_t bytes) {
                             return compare(problem.input(i).first(bytes), expected.first(bytes),
                                            buffer.element, buffer.tolerance)
                                        .count == 0;
                           });
  }
  return doing_nothing_passes.value_or(false)
             ? "doing nothing would pass, since the expected outputs equal the inputs"
             : "";
}

}  // namespace warpsweep
