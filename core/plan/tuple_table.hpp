#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "model/hash.hpp"
#include "model/values.hpp"

namespace warpsweep {

// Distinct tuples of values, all of one width, numbered in the order of their arrival.
class TupleTable {
 public:
  explicit TupleTable(std::size_t width) : width_(width), index_(0, Hasher{this}, Equal{this}) {}
  TupleTable(const TupleTable&) = delete;
  TupleTable& operator=(const TupleTable&) = delete;
  ~TupleTable() = default;

  // The row's number, and whether it is new.
  std::pair<std::uint32_t, bool> add(std::span<const ValueId> row) {
    if (size() != 0 && std::ranges::equal(row, (*this)[latest_])) return {latest_, false};
    values_.insert(values_.end(), row.begin(), row.end());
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

}  // namespace warpsweep
