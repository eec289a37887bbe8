// From the tree of a sweep file to its sweeps, with every name and value checked.
#pragma once

#include "sweep/plugins.hpp"

namespace warpsweep {

struct SweepFile {
  std::string description;
  std::vector<Sweep> sweeps;
};

struct ReadContext {
  std::filesystem::path folder;
  Plugins& plugins;
  ValuePool& pool;
  Mistakes& mistakes;
  Strings& warnings;
  Relocation relocation;

  // The file of the C++ plugin that a name or a path means, despite a typo. Throws a Mistake.
  std::filesystem::path find_plugin(std::string_view typed, const Location& where) const;
  AxisReader axis_reader() const { return {pool, folder, mistakes, warnings}; }
};

// `name` stands for the text in messages. Each of `sets` is "AXIS=V1,V2".
SweepFile read_sweep_file(const std::string& name, std::string_view text, const Strings& sets,
                          const ReadContext& context);

// The identity columns that the points of these sweeps may have, or that their rules read.
Strings columns_of(std::span<const Sweep> sweeps);

// The keys of a sweep that are the same for every plugin.
Settings read_settings(const Fields& measure, Plugins& plugins, Mistakes& mistakes);
// A search by energy switches that on in the settings.
SearchSettings read_search(const Node& node, Settings& settings, Mistakes& mistakes);
Sample read_sample(const Node& node, Mistakes& mistakes);
void read_compile(const Fields& compile, PluginSource& source);
// Puts the flags with which a compile_commands.json builds `file` before the source's own.
void add_flags_of_commands(const Node& commands, const std::filesystem::path& file, PluginSource& source);

}  // namespace warpsweep
