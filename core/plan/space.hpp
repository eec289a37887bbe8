// A sweep may have 10^8 combinations of axis values, of which its rules keep a few, or 10^18 if it takes a
// sample. So the combinations are never listed. The space of one variant treats the axes that affect it as
// the digits of a number, which lets a sample turn any number straight into a combination. A walk sets one
// digit after another, and tests each rule as soon as the axes that it reads are set, so that one failed test
// cuts off all combinations below. The walk therefore reorders the digits. A combination's number does not
// depend on that order, since the order of the plan and the points that a sample draws must not change with
// the rules.
#pragma once

#include "plan/filter.hpp"

namespace warpsweep {

// For each column of a plan, the value at which it is held, if it is. No axis changes such a column.
using Held = std::vector<std::optional<ValueId>>;

// The combinations of one variant.
class Space {
 public:
  using Visit = std::function<void(std::span<const ValueId> point, std::uint64_t number)>;

  // `variant` runs where the sweep says `listed`: the two differ when the CPU stands in for the GPU.
  Space(const Sweep& sweep, const Variant& variant, ValueId listed, const Plan& plan, const Held& held,
        std::vector<Filter>& filters);

  // Points carry the listed variant, which is the one that rules speak of. This is the one that runs.
  ValueId variant() const { return variant_; }
  ValueId listed() const { return point_[variant_position_]; }
  // Saturates above 10^18.
  std::uint64_t size() const { return size_; }
  // The combinations of one problem have consecutive numbers. This counts which such run a number is in.
  std::uint64_t problem_order(std::uint64_t number) const { return number / per_problem_; }

  // Visits each combination that the rules keep. A rule cuts off all that share the axes it reads.
  void walk(const Visit& visit) { walk_from(0, 0, visit); }
  // Visits one combination if the rules keep it.
  void try_one(std::uint64_t number, const Visit& visit);
  // The numbers of all combinations that the rules keep, or nothing if they cannot be found in `max_steps`.
  // Unlike a walk, this leaves out whole ranges of values that a rule cannot hold in.
  std::optional<std::vector<std::uint64_t>> list_valid(std::uint64_t max_steps);
  // Whether a point, with the variant that runs, is a combination that the rules keep.
  bool has(std::span<const ValueId> point);
  // The positions at which a point of this variant is none of the combinations, whatever the rules say.
  std::vector<std::size_t> differences(std::span<const ValueId> point);
  // The values that a column may have.
  ValueList values_at(std::size_t position) const;

 private:
  struct Column {
    std::size_t position;
    const ValueList* values;
  };
  struct Digit {
    std::vector<Column> columns;
    std::vector<std::uint64_t> rows;  // The group's rows that go with this variant, if not all do.
    std::uint64_t size = 1;
    std::uint64_t weight = 1;      // Its place value in a combination's number.
    std::uint64_t below = 1;       // The combinations that a walk meets for each of its values.
    std::vector<Filter*> filters;  // The filters that can be decided once this digit is set.
  };

  class Survey;

  void add_digit(const AxisGroup& group, const Variant& variant, ValueId listed, const Plan& plan,
                 const Held& held);
  static std::optional<std::uint64_t> find(const Digit& digit, std::span<const ValueId> point);
  void place_filters(std::vector<Filter>& filters);
  // Returns the filter that removes the value, or null.
  Filter* set(const Digit& digit, std::uint64_t value);
  void walk_from(std::size_t depth, std::uint64_t number, const Visit& visit);

  std::vector<Digit> digits_;
  std::vector<ValueId> point_;
  std::vector<std::size_t> like_memory_;  // memory.<buffer> columns that follow `memory`.
  std::size_t memory_position_, variant_position_;
  ValueId variant_;
  std::uint64_t size_ = 1;
  std::uint64_t per_problem_ = 1;
};

// The id of a value in a results file's column.
ValueId encode_cell(const Descriptor& plugin, const std::string& column, std::string_view text,
                    ValuePool& pool);

// The spaces of a sweep, in the order of its variants.
std::vector<Space> spaces_of(const Sweep& sweep, bool cpu_only, const Plan& plan, const Held& held,
                             std::vector<Filter>& filters);

}  // namespace warpsweep
