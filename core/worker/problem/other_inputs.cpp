#include "worker/problem/other_inputs.hpp"

#include <cstring>
#include <warpsweep/detail/elements.hpp>

#include "worker/gpu/elements.hpp"

namespace warpsweep {
namespace {

// Whether a buffer holds what the SDK generates by default.
bool is_generated(Region region, Element element, std::uint64_t key) {
  return with_type(element, [&]<class T>(T) {
    const std::span values = region.as<const T>();
    const auto holds = [&]<class Generated>(Generated) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (widen(values[i]) != widen(static_cast<T>(random_value<Generated>(key, i)))) return false;
      }
      return true;
    };
    if constexpr (std::is_same_v<T, std::uint8_t>) return holds(T{}) || holds(bool{});
    return holds(T{});
  });
}

// Gives random signs to the generated reals, and returns whether there were any. It leaves a problem alone in
// which a length or another input may have been worked out from them, as one may that changes with the seed.
bool randomise_signs(Problem& problem, const Problem& usual, std::uint64_t seed) {
  if (problem.has_lengths_from_inputs()) return false;
  const auto key_of = [&](std::size_t buffer) { return detail::random_key(seed, buffer); };
  std::vector<std::size_t> reals;
  for (std::size_t i = 0; i < problem.buffers().size(); ++i) {
    const Region input = problem.input(i);
    const Element element = problem.buffers()[i].element;
    if (input.bytes == 0) continue;
    if (is_generated(input, element, key_of(i))) {
      if (is_floating(element)) reals.push_back(i);
    } else if (input.bytes != usual.input(i).bytes ||
               std::memcmp(input.data, usual.input(i).data, input.bytes) != 0) {
      return false;
    }
  }
  for (const std::size_t buffer : reals) {
    with_type(problem.buffers()[buffer].element, [&]<class T>(T) {
      const std::span values = problem.input(buffer).as<T>();
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (random_bits(~key_of(buffer), i) % 2 != 0) values[i] = static_cast<T>(-widen(values[i]));
      }
    });
  }
  return !reals.empty();
}

bool has_finite_reference(const Problem& problem) {
  for (std::size_t i = 0; i < problem.buffers().size(); ++i) {
    if (problem.has_expected(i) &&
        magnitudes_of(problem.expected(i), problem.buffers()[i].element).not_finite != 0)
      return false;
  }
  return problem.has_reference();
}

}  // namespace

OtherInputs::OtherInputs(const MeasureRequest& request, const Problem& usual, Gpu* gpu,
                         Heartbeat& heartbeat) {
  // Expected values from a file are for the problem's own inputs alone.
  for (std::size_t i = 0; i < usual.buffers().size(); ++i) {
    if (usual.expected_file(i) != nullptr) return;
  }
  MeasureRequest next = request;
  const std::uint64_t seed = request.point.seed() + 1;
  next.point.cells["seed"] = std::to_string(seed);
  const auto add_signs = [&](Problem& problem) {
    has_negative_values_ = randomise_signs(problem, usual, seed);
  };
  const auto make = [&](const std::function<void(Problem&)>& change_inputs) -> std::unique_ptr<Problem> {
    try {
      auto problem = std::make_unique<Problem>(usual.plugin(), next, gpu, heartbeat, change_inputs);
      return has_finite_reference(*problem) ? std::move(problem) : nullptr;
    } catch (const PointEnded&) {
      return nullptr;
    }
  };
  problem_ = make(add_signs);
  if (!problem_ && std::exchange(has_negative_values_, false)) problem_ = make({});

  // Terms of both signs cancel, so a sum may be tiny while its rounding error is as large as without the
  // signs.
  for (std::size_t i = 0; has_negative_values_ && i < usual.buffers().size(); ++i) {
    Tolerance& allowed = problem_->tolerance(i);
    if (usual.has_expected(i))
      allowed.absolute +=
          allowed.relative * magnitudes_of(usual.expected(i), usual.buffers()[i].element).largest;
  }
}

bool OtherInputs::have_another_answer_than(const Problem& usual) const {
  bool answers_differ = false;
  for (std::size_t i = 0; problem_ && i < usual.buffers().size(); ++i) {
    if (problem_->bytes(i) != usual.bytes(i)) return false;
    const Buffer& buffer = usual.buffers()[i];
    if (usual.has_expected(i))
      answers_differ |=
          compare(problem_->expected(i), usual.expected(i), buffer.element, buffer.tolerance).count != 0;
  }
  return answers_differ;
}

void OtherInputs::check_negative_values(const Plugin& plugin, const MeasureRequest& request, Gpu* gpu,
                                        Heartbeat& heartbeat) {
  if (!has_negative_values_) return;
  try {
    if (!workspace_) workspace_ = std::make_unique<Workspace>(*problem_);
    workspace_->arrange(request, gpu != nullptr);
    Trial trial(plugin, request, *workspace_, gpu, heartbeat);
    trial.launch_once();
    trial.verify();
  } catch (PointEnded& ended) {
    workspace_.reset();
    if (ended.status == Status::skipped) return;
    ended.message = fmt::format("with negative inputs, {} (if they must be positive, give the buffer a fill)",
                                ended.message);
    throw;
  }
}

}  // namespace warpsweep
