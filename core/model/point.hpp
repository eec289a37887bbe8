#pragma once

#include "model/columns.hpp"
#include "model/descriptor.hpp"
#include "model/hash.hpp"

namespace warpsweep {

// Texts by column. A column that does not apply is left out.
using Cells = std::map<std::string, std::string, std::less<>>;

std::string_view cell(const Cells& cells, std::string_view column);

enum class Memory : std::uint8_t { global, pinned, zero_copy, pipelined };
inline const Strings memory_names{"global", "pinned", "zero-copy", "pipelined"};
enum class Cache : std::uint8_t { cold, warm, clean };
inline const Strings cache_names{"cold", "warm", "clean"};

// The `point` hash of cells that are added in the order of their columns' names.
class PointHash {
 public:
  void add(std::string_view column, std::string_view value);
  std::string text() const { return hash_.text('p'); }

 private:
  Hash hash_;
  std::string_view memory_;
};

// One thing to measure: its identity columns, each in the one spelling that a results file has.
struct Point {
  Cells cells;

  std::string_view operator[](ColumnName column) const { return cell(cells, column); }
  Dimensions block() const;
  void set_block(const Dimensions& block);
  Memory memory_of(std::string_view buffer) const;
  bool is_pipelined() const { return (*this)["memory"] == "pipelined"; }
  std::uint64_t seed() const { return parse<std::uint64_t>((*this)["seed"]).value_or(1); }
  Cache cache() const { return static_cast<Cache>(find_name(cache_names, (*this)["cache"]).value_or(0)); }

  std::string hash() const;
  std::string label() const;  // "array_sum tuned size=1024 block=32x8 memory=pinned"
};

// What planning knows of a problem.
struct ProblemFacts {
  double bytes = 0;  // The size of all its buffers together.
  double operations = 0;
  std::string skip_reason;
};

// A stretch of a plan. It is number `index`, counted from 0, of the `count` shards that cover the plan.
struct Shard {
  std::size_t index = 0, count = 1;
  std::size_t first = 0, points = 0;
  std::size_t plan_points = 0;
};

}  // namespace warpsweep
