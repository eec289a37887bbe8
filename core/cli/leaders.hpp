#pragma once

#include <cstddef>
#include <deque>

#include "model/row.hpp"

namespace warpsweep {

// The table that closes a run: the fastest point of each problem, memory mode and cache state.
class Leaders {
 public:
  void add(const Row& row);
  void print() const;

 private:
  std::deque<Row> rows_;  // Of the latest problems only, which in most sweeps are the largest.
  bool dropped_some_ = false;
};

}  // namespace warpsweep
