#pragma once

#include <unordered_set>

#include "plan/plan.hpp"

namespace warpsweep {

// Distinct tuples of values, all of one width, numbered in the order of their arrival.
class TupleTable : Immovable {
 public:
  explicit TupleTable(std::size_t width) : width_(width), index_(0, Hasher{this}, Equal{this}) {}

  // The row's number, and whether it is new.
  std::pair<std::uint32_t, bool> add(std::span<const ValueId> row) {
    if (size() != 0 && std::ranges::equal(row, (*this)[latest_])) return {latest_, false};
    append(values_, row);
    const auto [found, is_new] = index_.insert(size());
    if (!is_new) values_.resize(values_.size() - width_);
    return {latest_ = *found, is_new};
  }

  std::uint32_t size() const { return static_cast<std::uint32_t>(index_.size()); }
  std::span<const ValueId> operator[](std::uint32_t number) const {
    return std::span(values_).subspan(number * width_, width_);
  }
  void clear() {
    index_.clear();
    values_.clear();
  }
  std::vector<ValueId> release() { return std::move(values_); }

 private:
  struct Hasher {
    const TupleTable* table;
    std::size_t operator()(std::uint32_t number) const {
      const std::span<const ValueId> row = (*table)[number];
      return std::hash<std::string_view>()({reinterpret_cast<const char*>(row.data()), row.size_bytes()});
    }
  };
  struct Equal {
    const TupleTable* table;
    bool operator()(std::uint32_t left, std::uint32_t right) const {
      return std::ranges::equal((*table)[left], (*table)[right]);
    }
  };

  std::size_t width_;
  std::vector<ValueId> values_;
  std::unordered_set<std::uint32_t, Hasher, Equal> index_;
  std::uint32_t latest_ = 0;
};

// Two sweeps that share a point must compile and measure it alike. Throws a Mistake.
void require_same_method(const Sweep& first, const Sweep& second);

// Gathers the distinct points of a file's sweeps, and puts them in the order in which they run.
class Collector {
 public:
  // Where a point came from, which decides its place.
  struct Origin {
    std::uint32_t sweep, space;
    std::uint64_t number, problem_order;
  };

  explicit Collector(Plan& plan);

  // False if the sweep has given this point before. Throws a Mistake.
  bool add(std::span<const ValueId> point, const ProblemFacts& facts, const Origin& origin);
  std::size_t size() const { return points_.size(); }
  // A problem's points run together, and within them those of a memory mode, to share inputs and allocations.
  void finish();

 private:
  Plan* plan_;
  bool has_search_;
  TupleTable points_, problems_;
  std::vector<std::vector<std::size_t>> problem_positions_;  // Each sweep's problem columns.
  std::vector<Origin> origins_;
  std::vector<std::uint32_t> latest_sweep_;  // The last sweep that gave each point.
  std::vector<std::pair<std::uint32_t, std::uint64_t>> problem_order_;  // Each problem's place in the plan.
  std::vector<ValueId> problem_, key_;
};

}  // namespace warpsweep
