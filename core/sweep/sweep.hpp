// One entry of `sweeps`, or the whole file if it has none. It is plain data, with every name and value
// checked, so nothing reads the YAML a second time.
#pragma once

#include "model/declaration.hpp"
#include "model/settings.hpp"
#include "sweep/problems.hpp"
#include "sweep/rules.hpp"

namespace warpsweep {

constexpr std::size_t max_points = 1'000'000;

struct Sample {
  std::uint64_t count = 0;
  std::uint64_t seed = 1;
  Location where;
};

struct Sweep {
  PluginSource source;
  Descriptor plugin;
  Settings settings;
  std::optional<SearchSettings> search;
  std::optional<Sample> sample;
  AxisGroups axes;
  std::optional<AxisGroups> written_axes;  // As the file has them, if a --set has changed them.
  std::vector<ProblemWeights> weights;     // See Problems.
  std::vector<Rule> rules;
  Location start;  // Of its entry in `sweeps`.
  Location search_where;
  // False if the user did not choose its values. A problem that the plugin refuses is then skipped, and a
  // sample may come out short.
  bool is_strict = true;

  // Whether its search chooses the value of an identity column. The other columns say what is searched for.
  bool searches(std::string_view column) const {
    if (column == "memory" || memory_prefix.starts(column)) return search && search->by == By::total;
    return search && plugin.tunes(column);
  }
};

}  // namespace warpsweep
