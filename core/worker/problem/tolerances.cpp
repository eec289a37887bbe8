#include "worker/problem/tolerances.hpp"

#include <warpsweep/detail/elements.hpp>

#include "model/clock.hpp"
#include "model/data_types.hpp"
#include "worker/gpu/margins.hpp"
#include "worker/gpu/values.hpp"

namespace warpsweep {
namespace {

std::size_t elements_of(const Problem& problem, std::size_t buffer) {
  return problem.bytes(buffer) / size_of(problem.buffers()[buffer].element);
}

Allocation no_moves(const Problem& problem, std::size_t buffer) {
  Allocation moves(problem.expected(buffer).place, elements_of(problem, buffer) * sizeof(Margin));
  if (moves.region().on_device()) set_bytes(moves.region(), std::byte{0});
  return moves;
}

// The elements of an output in any order, or of one whose length varies, change their places between runs.
bool keeps_its_places(const Problem& problem, std::size_t buffer) {
  const Buffer& declared = problem.buffers()[buffer];
  return problem.has_expected(buffer) && is_floating(declared.element) && !declared.used &&
         !problem.is_in_any_order(buffer) && problem.expected_file(buffer) == nullptr;
}

// The coarsest type sets the step for all. An output of 8 bits is computed in a wider type first.
double step_for(const Problem& problem) {
  double step = 0;
  for (std::size_t i = 0; i < problem.buffers().size(); ++i) {
    const double own = facts_of(problem.buffers()[i].element).rounding.step;
    if (is_read(problem.role(i))) step = std::max(step, own);
    if (is_written(problem.role(i)))
      step = std::max(step, std::min(own, facts_of(Element::bf16).rounding.step));
  }
  return step;
}

// More runs make a move surer. That is needed where an element has few neighbours, and for the narrow types,
// whose margins lie closer to their errors.
std::uint64_t runs_for(const Problem& problem, const std::vector<std::size_t>& outputs) {
  const auto needs_more = [&](std::size_t i) {
    return size_of(problem.buffers()[i].element) < sizeof(float) || elements_of(problem, i) < 32;
  };
  return std::ranges::any_of(outputs, needs_more) ? 8 : 4;
}

}  // namespace

bool has_automatic_tolerance(const Problem& problem, std::size_t buffer) {
  const Buffer& declared = problem.buffers()[buffer];
  return declared.tolerance_rule == ToleranceRule::automatic && is_floating(declared.element) &&
         is_written(problem.role(buffer));
}

Moves measure_moves(Problem& problem, Reference& reference, const std::function<void()>& before_each_run) {
  const std::vector<Buffer>& buffers = problem.buffers();
  const auto outputs =
      those_of(indices(0, buffers.size()), [&](auto i) { return keeps_its_places(problem, i); });
  if (outputs.empty() || problem.has_lengths_from_inputs()) return {};
  reference.watch_bounds();
  Moves moves{std::vector<Allocation>(buffers.size()), step_for(problem)};
  std::map<std::size_t, Extent> extents;
  try {
    for (const std::size_t i : outputs) moves.of_buffer[i] = no_moves(problem, i);
    for (std::uint64_t run = 0; run < runs_for(problem, outputs); ++run) {
      bool has_changed = false;
      const auto change = [&](std::size_t i, Region input) {
        if (!is_floating(buffers[i].element)) return;
        if (!extents.contains(i)) extents[i] = extent_of(input, buffers[i].element);
        nudge(input, buffers[i].element, moves.step, extents[i], detail::random_key(~run, i));
        has_changed = has_changed || extents[i].lowest < extents[i].highest;
      };
      before_each_run();
      if (!reference.run(change) || !has_changed) return {};
      for (const std::size_t i : outputs)
        note_moves(moves.of_buffer[i].region(), reference.output(i), problem.expected(i), buffers[i].element);
    }
  } catch (const ReferenceOverran&) {
    throw;
  } catch (const PointEnded&) {
    // A kernel's fault must show while the heartbeat still names its cause.
    if (reference.place() == Place::device) CUDA_CHECK(cudaDeviceSynchronize());
    return {};
  }
  return moves;
}

void allow_for_rounding(Problem& problem, std::size_t buffer, Moves& moves, Tolerance tolerance,
                        double share) {
  const Element element = problem.buffers()[buffer].element;
  const bool has_moves = !moves.of_buffer.empty() && moves.of_buffer[buffer];
  Allocation margins = has_moves ? std::move(moves.of_buffer[buffer]) : no_moves(problem, buffer);
  settle_margins(margins.region(), problem.expected(buffer), element, moves.step, share);
  const double typical = typical_margin(margins.region(), problem.expected(buffer), element);
  problem.allow(buffer, tolerance, {std::move(margins), typical});
}

void solve(Problem& problem, Gpu* gpu, bool may_nudge, Heartbeat& heartbeat) {
  const auto automatic = those_of(indices(0, problem.buffers().size()),
                                  [&](auto i) { return has_automatic_tolerance(problem, i); });
  const bool nudges = may_nudge && !automatic.empty();
  Moves moves;
  {
    heartbeat.enter(Phase::reference);
    const auto start = std::chrono::steady_clock::now();
    Reference reference(problem, gpu);
    if (nudges) reference.keep_inputs_near();
    reference.solve();
    const double patience = patience_after(seconds_since(start));
    if (nudges) moves = measure_moves(problem, reference, [&] { heartbeat.enter(Phase::nudge, patience); });
  }
  heartbeat.enter(Phase::reference);
  problem.read_expected_files();
  for (const std::size_t i : automatic) {
    const Rounding& rounding = facts_of(problem.buffers()[i].element).rounding;
    if (problem.has_expected(i)) allow_for_rounding(problem, i, moves, rounding.least, rounding.share);
  }
  problem.move_to(Place::pageable);
}

}  // namespace warpsweep
