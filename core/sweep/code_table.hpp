#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "model/plan.hpp"

namespace warpsweep {

// Distinct rows of codes, all of one width, numbered in the order of their arrival.
class CodeTable {
 public:
  explicit CodeTable(std::size_t width) : width_(width), index_(0, Hasher{this}, Equal{this}) {}
  CodeTable(const CodeTable&) = delete;
  CodeTable& operator=(const CodeTable&) = delete;
  ~CodeTable() = default;

  // The row's number, and whether it is new.
  std::pair<std::uint32_t, bool> add(std::span<const Code> row) {
    if (size() != 0 && std::ranges::equal(row, (*this)[latest_])) return {latest_, false};
    codes_.insert(codes_.end(), row.begin(), row.end());
    const auto [found, is_new] = index_.insert(size());
    if (!is_new) codes_.resize(codes_.size() - width_);
    return {latest_ = *found, is_new};
  }

  std::uint32_t size() const { return static_cast<std::uint32_t>(index_.size()); }
  std::span<const Code> operator[](std::uint32_t number) const {
    return std::span(codes_).subspan(number * width_, width_);
  }
  std::vector<Code> release() { return std::move(codes_); }

 private:
  struct Hasher {
    const CodeTable* table;
    std::size_t operator()(std::uint32_t number) const {
      const std::span<const Code> row = (*table)[number];
      return std::hash<std::string_view>()({reinterpret_cast<const char*>(row.data()), row.size_bytes()});
    }
  };
  struct Equal {
    const CodeTable* table;
    bool operator()(std::uint32_t left, std::uint32_t right) const {
      return std::ranges::equal((*table)[left], (*table)[right]);
    }
  };

  std::size_t width_;
  std::vector<Code> codes_;
  std::unordered_set<std::uint32_t, Hasher, Equal> index_;
  std::uint32_t latest_ = 0;
};

}  // namespace warpsweep
