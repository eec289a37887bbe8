// The points of a sweep file, in the order in which they run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/declaration.hpp"
#include "model/point.hpp"
#include "model/settings.hpp"
#include "model/values.hpp"

namespace warpsweep {

// Where a plugin's code comes from, and how to compile it.
struct PluginSource {
  std::filesystem::path path;  // A shared library or a .cu plugin. It is empty if all is declared.
  Strings flags, libraries;
  std::filesystem::path folder;    // Relative paths in the flags and in the points start from here.
  std::filesystem::path snapshot;  // If set, copies of the -I folders lie under it, at their absolute paths.
  std::optional<Declaration> declared;

  bool has_cu_plugin() const { return path.extension() == ".cu"; }
  bool has_built_plugin() const { return !path.empty() && !has_cu_plugin(); }
  bool is_compiled_on_demand() const { return declared || has_cu_plugin(); }
  // The source that the define axes apply to.
  const std::filesystem::path& main_file() const { return declared ? declared->source : path; }
  bool operator==(const PluginSource&) const = default;
};

// One entry of `sweeps`, or the whole file if it has none.
struct Sweep {
  PluginSource source;
  Descriptor plugin;
  Settings settings;
  std::optional<SearchSettings> search;

  // Whether its search chooses the value of an identity column. The other columns say what is searched for.
  bool searches(std::string_view column) const;
};

// What a plan was made from.
struct SweepText {
  std::string file, text;
  Strings sets;           // "AXIS=V1,V2"
  bool cpu_only = false;  // CPU variants stand in for the GPU's.
};

// What planning knows of a problem.
struct ProblemFacts {
  double bytes = 0;  // The size of all its buffers together.
  double operations = 0;
  std::string skip_reason;
};

// A search's points are not known beforehand. In their place, the plan has an entry for each variant,
// problem, cache state and memory mode. The other columns that the search chooses are empty in such an entry.
struct Plan {
  struct Entry {
    std::uint32_t row;  // The point's row in `values`.
    std::uint32_t sweep;
    std::uint32_t problem;
  };

  std::string description;
  Strings columns;
  std::vector<Sweep> sweeps;
  std::vector<ProblemFacts> problems;
  std::vector<Entry> entries;
  std::vector<ValueId> values;  // A row for each point, with a value for each column.
  SweepText text;               // The axes and the rules are read again from here.
  std::shared_ptr<ValuePool> pool = std::make_shared<ValuePool>();

  std::size_t size() const { return entries.size(); }
  std::span<const ValueId> values_of(std::size_t index) const {
    return std::span(values).subspan(entries[index].row * columns.size(), columns.size());
  }
  const Sweep& sweep_of(std::size_t index) const { return sweeps[entries[index].sweep]; }
  const ProblemFacts& problem_of(std::size_t index) const { return problems[entries[index].problem]; }
  std::size_t position_of(std::string_view column) const;
  Point point(std::size_t index) const;
  bool on_gpu(std::size_t index) const;
  bool needs_gpu() const;
  bool has_search() const;
  // A plan of these points alone, which shares nothing with this one.
  Plan subset(std::span<const std::size_t> points) const;
};

// A stretch of a plan. It is number `index`, counted from 0, of the `count` shards that cover the plan.
struct Shard {
  std::size_t index = 0, count = 1;
  std::size_t first = 0, points = 0;
  std::size_t plan_points = 0;
};

// The positions first, first + 1 and so on, of `count` consecutive points or rows.
inline std::vector<std::size_t> indices(std::size_t first, std::size_t count) {
  std::vector<std::size_t> all(count);
  std::iota(all.begin(), all.end(), first);
  return all;
}

}  // namespace warpsweep
