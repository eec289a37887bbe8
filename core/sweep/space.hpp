#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "sweep/reader.hpp"

namespace warpsweep {

// A rule that knows where its columns are in a point, and counts what it removes.
struct Filter {
  const Rule* rule;
  std::vector<std::size_t> positions;
  Rule::Test test;
  std::uint64_t removed = 0;

  Filter(const Rule& source, const Plan& plan);
  bool passes(std::span<const ValueId> point) const;
};

// The combinations of one variant: the axes that affect it, as the digits of a number.
class Space {
 public:
  using Visit = std::function<void(std::span<const ValueId> point, std::uint64_t number)>;

  // `variant` runs where the sweep says `listed`: the two differ when the CPU stands in for the GPU.
  Space(const SweepDefinition& sweep, const Variant& variant, ValueId listed, const Plan& plan,
        std::vector<Filter>& filters);

  // Points carry the listed variant, which is the one that rules speak of. This is the one that runs.
  ValueId variant() const { return variant_; }
  // Saturates above 10^18.
  std::uint64_t size() const { return size_; }
  // The combinations of one problem lie together. This is the place of that run.
  std::uint64_t problem_order(std::uint64_t number) const { return number / per_problem_; }

  // Visits each combination that the rules keep. A rule cuts off all that share the axes it reads.
  void walk(const Visit& visit);
  // Visits one combination if the rules keep it.
  void try_one(std::uint64_t number, const Visit& visit);

 private:
  struct Column {
    std::size_t position;
    const ValueList* values;
  };
  struct Digit {
    std::vector<Column> columns;
    std::vector<std::uint64_t> rows;  // Of the group, if only some go with this variant.
    std::uint64_t size = 1;
    std::uint64_t weight = 1;      // In a combination's number.
    std::uint64_t below = 1;       // The combinations that a walk meets for each of its values.
    std::vector<Filter*> filters;  // That can be decided once it is set.
  };

  void add_digit(const AxisGroup& group, const Variant& variant, ValueId listed, const Plan& plan);
  void place_filters(std::vector<Filter>& filters);
  // Returns the filter that removes the value, or null.
  Filter* set(const Digit& digit, std::uint64_t value);
  void walk_from(std::size_t depth, std::uint64_t number, const Visit& visit);

  std::vector<Digit> digits_;
  std::vector<ValueId> point_;
  std::vector<std::size_t> like_memory_;  // memory.<buffer> columns that follow `memory`.
  std::size_t memory_position_;
  ValueId variant_;
  std::uint64_t size_ = 1;
  std::uint64_t per_problem_ = 1;
};

// The spaces of a sweep, in the order of its variants.
std::vector<Space> spaces_of(const SweepDefinition& sweep, bool cpu_only, const Plan& plan,
                             std::vector<Filter>& filters);

}  // namespace warpsweep
