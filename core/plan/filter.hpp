#pragma once

#include "plan/plan.hpp"

namespace warpsweep {

// A rule that knows where its columns are in a plan's points, and counts what it removes.
struct Filter {
  // When it can be tested, if the points lack the values that the plugin derives as it resolves a problem.
  enum class Timing : std::uint8_t {
    at_once,
    guarded,  // At once, but an arithmetic error is put off, since an earlier rule may yet remove the point.
    after_resolve
  };

  const Rule* rule;
  const ValuePool* pool;
  std::vector<std::size_t> positions;
  Timing timing = Timing::at_once;
  std::uint64_t removed = 0;

  bool applies_to(std::span<const ValueId> point) const;  // False if a column that it reads is empty.
  bool passes(std::span<const ValueId> point) const;      // Throws a Mistake.
  bool passes_so_far(std::span<const ValueId> point) const;
  // False if it passes no point whose columns lie between these least and greatest ids.
  bool may_pass(std::span<const std::pair<ValueId, ValueId>> ranges) const;
};

// Whether a point has a value of one key of an `exclude`. The three axes of `block` must match at one and the
// same place in their lists.
bool matches(const std::vector<ValueList>& axes, std::span<const ValueId> point,
             const std::size_t* positions);

// The filters for points that have their derived values, as a plan's entries and stored rows do.
std::vector<Filter> filters_of(std::span<const Rule> rules, const Plan& plan);
// The filters for combinations whose problems are still to be resolved.
std::vector<Filter> filters_before_resolving(std::span<const Rule> rules, const Plan& plan);

}  // namespace warpsweep
