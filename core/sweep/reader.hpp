// From the tree of a sweep file to its sweeps, with every name and value checked.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "sweep/plugins.hpp"
#include "sweep/rules.hpp"

namespace warpsweep {

constexpr std::size_t max_points = 1'000'000;

// Axes that move together: those of a `zip`, the three of `block`, or one alone.
using AxisGroup = std::vector<Axis>;

struct Sample {
  std::uint64_t count = 0;
  std::uint64_t seed = 1;
  Location where;
};

struct SweepDefinition {
  Sweep sweep;
  Location start;  // Of its entry in `sweeps`.
  Location where;  // Of its axes, which several sweeps may share.
  // All axes, including those left at their defaults. The problem's axes come first. The variant and block
  // axes hold no_value if the sweep does not set them.
  std::vector<AxisGroup> groups;
  std::vector<Rule> rules;
  std::optional<Sample> sample;
  Location search_where;
  bool has_block_parts = false;  // The sweep gives block.x, block.y or block.z, and not `block`.
  // False if the user did not choose its values. A problem that the plugin refuses is then skipped, and a
  // sample may come out short.
  bool is_strict = true;
};

struct SweepFile {
  std::string description;
  std::vector<SweepDefinition> sweeps;
};

struct ReadContext {
  std::filesystem::path folder;
  std::vector<const Node*> overrides;  // A map of axes for each --set.
  Plugins* plugins;                    // Null if the sweeps are `known`.
  ValuePool& pool;
  Mistakes& mistakes;
  Strings& warnings;
  std::span<const Sweep> known;  // From an earlier reading, if only the axes and the rules are wanted again.

  AxisReader axis_reader() const { return {pool, folder, mistakes, warnings}; }
};

// The result points into `documents`.
SweepFile read_sweep_file(const SweepText& given, Documents& documents, ReadContext context);
// The axes and the rules of a plan's sweeps, as `given` has them. This asks the plugins nothing.
std::vector<SweepDefinition> read_again(const Plan& plan, const SweepText& given, Documents& documents,
                                        Mistakes& mistakes);

// The identity columns that the points of these sweeps may have, or that their rules read.
Strings columns_of(std::span<const SweepDefinition> sweeps);

}  // namespace warpsweep
