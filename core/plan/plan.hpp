// The points of a sweep file, in the order in which they run.
#pragma once

#include <memory>

#include "sweep/sweep.hpp"

namespace warpsweep {

// A search's points are not known beforehand. In their place, the plan has an entry for each variant,
// problem, cache state and memory mode. The other columns that the search chooses are empty in such an entry.
struct Plan {
  struct Entry {
    std::uint32_t row;  // The point's row in `values`.
    std::uint32_t sweep;
    std::uint32_t problem;
  };

  std::filesystem::path file;
  std::string description;
  bool cpu_only = false;  // CPU variants stand in for the GPU's.
  Strings columns;
  std::vector<Sweep> sweeps;
  std::vector<ProblemFacts> problems;
  std::vector<Entry> entries;
  std::vector<ValueId> values;  // A row for each point, with a value for each column.
  std::shared_ptr<ValuePool> pool = std::make_shared<ValuePool>();

  std::size_t size() const { return entries.size(); }
  std::span<const ValueId> values_of(std::size_t index) const {
    return std::span(values).subspan(entries[index].row * columns.size(), columns.size());
  }
  const Sweep& sweep_of(std::size_t index) const { return sweeps[entries[index].sweep]; }
  const ProblemFacts& problem_of(std::size_t index) const { return problems[entries[index].problem]; }
  std::size_t position_of(std::string_view column) const { return index_of(columns, column); }
  Point point_with(std::span<const ValueId> row) const;  // It has a value for each column.
  Point point(std::size_t index) const { return point_with(values_of(index)); }
  bool on_gpu(std::size_t index) const;
  bool needs_gpu() const;
  bool has_search() const;
  // A plan of these points alone.
  Plan subset(std::span<const std::size_t> points) const;
};

}  // namespace warpsweep
