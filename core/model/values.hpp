// An axis's value in one word. An integer stands for itself, and any other value for the number of its text
// in a ValuePool. This keeps a million points small, and lets a range of any length go unlisted.
#pragma once

#include <deque>
#include <limits>
#include <unordered_map>

#include "model/descriptor.hpp"

namespace warpsweep {

using ValueId = std::int64_t;
constexpr ValueId no_value = std::numeric_limits<ValueId>::min();
constexpr ValueId min_integer = no_value + (ValueId{1} << 32);

class ValuePool {
 public:
  ValueId add(std::string_view text);
  std::string_view text(ValueId id) const { return texts_[static_cast<std::size_t>(id - no_value - 1)]; }
  const std::deque<std::string>& texts() const { return texts_; }
  // Convert between an id and the value's text in a results file.
  std::string spell(ValueId id) const;
  ValueId encode(Kind kind, std::string_view spelt);

 private:
  std::deque<std::string> texts_;  // A deque never moves them.
  std::unordered_map<std::string_view, ValueId> ids_;
};

// A list of values, in which an evenly spaced run takes no more room than a single value.
class ValueList {
 public:
  struct Run {
    std::uint64_t start;  // The index of `first`.
    ValueId first;
    std::int64_t step;
    std::uint64_t count;
  };

  ValueList() = default;
  explicit ValueList(ValueId only) { add(only); }

  void add(ValueId first, std::int64_t step = 0, std::uint64_t count = 1);
  std::uint64_t size() const { return size_; }
  ValueId operator[](std::uint64_t index) const;
  // The first index, at `from` or after it, that has this value.
  std::optional<std::uint64_t> find(ValueId id, std::uint64_t from = 0) const;
  bool contains(ValueId id) const { return find(id).has_value(); }
  // The least and the greatest id at the indices from `begin` up to `end`, of which there must be one.
  std::pair<ValueId, ValueId> extremes(std::uint64_t begin, std::uint64_t end) const;
  const std::vector<Run>& runs() const { return runs_; }
  void serialize(auto& archive) { archive(runs_, size_); }

 private:
  std::vector<Run> runs_;
  std::uint64_t size_ = 0;
};

}  // namespace warpsweep
