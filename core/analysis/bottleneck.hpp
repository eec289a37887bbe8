// What a row's counters say limits it, and how far it is from that limit.
#pragma once

#include "model/limiter.hpp"
#include "model/row.hpp"

namespace warpsweep {

inline bool has_counters(const Row& row) { return !row["limiter"].empty(); }

// An empty cell reads as NaN, so that no rule holds that needs it.
inline double figure(const Row& row, ColumnName column) { return row.number(column).value_or(NAN); }

inline bool is_zero_copy(const Row& row) { return has_text(memory_mode(row), "zero-copy"); }

struct UnitLoad {
  std::string_view name;   // In words that can start a clause.
  double pct = 0;          // Of its peak.
  bool is_counted = true;  // If not, `pct` is the row's `ceiling_pct`.
};

struct Bottleneck {
  Limiter limiter = Limiter::unknown;
  UnitLoad busiest;
};

// It differs from the column `limiter` where `ceiling_pct` shows a limit that the counters do not see.
Bottleneck bottleneck_of(const Row& row);

// DRAM's share of its peak. An integrated GPU does not count it, so there the share of the measured bandwidth
// stands in.
double dram_pct_of(const Row& row);

// The end of a sentence that starts with the row's name, and those that follow it. The row must have
// counters.
std::string describe_limit(const Row& row);

}  // namespace warpsweep
