#include "plan/planner.hpp"

namespace warpsweep {
namespace {

bool is_length(const Parameter& parameter) {
  return parameter.kind == Kind::integer && !parameter.tuning &&
         (parameter.name == "size" || parameter.sizes_buffer);
}

// Lengths that are zipped with one another still move together. Any other zip stays as it is.
void set_lengths(AxisGroup& group, const std::vector<std::int64_t>& lengths) {
  AxisGroup changed = group;
  for (Axis& axis : changed) {
    axis.values = {};
    if (!is_length(axis.type)) return;
    for (const std::int64_t length : lengths) {
      if (length >= parse<std::int64_t>(axis.type.minimum).value_or(1) &&
          length <= parse<std::int64_t>(axis.type.maximum).value_or(length))
        axis.values.add(length);
    }
    if (axis.values.size() == 0 || axis.values.size() != changed[0].values.size()) return;
  }
  group = changed;
}

// Puts awkward blocks, and the defaults of the variants, before those that the three axes have.
void add_blocks(AxisGroup& axes, const Descriptor& plugin) {
  std::vector<Dimensions> blocks{{1}, {5}, {32}, {96}, {256}, {1024}, {3, 5}, {8, 32}, {32, 32}, {4, 3, 2}};
  for (const Variant& variant : plugin.variants) {
    if (std::ranges::count(blocks, variant.block) == 0) blocks.push_back(variant.block);
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const ValueList own = std::exchange(axes[i].values, {});
    for (const auto& [x, y, z] : blocks) axes[i].values.add(static_cast<ValueId>(std::array{x, y, z}.at(i)));
    for (std::uint64_t j = 0; j < own.size() && own[j] != no_value; ++j) axes[i].values.add(own[j]);
  }
}

// An input file can be cut or repeated to one length. But it cannot take another shape, and expected values
// suit only their own inputs.
bool has_files_of_fixed_shape(const Sweep& sweep) {
  const Descriptor& plugin = sweep.plugin;
  const bool has_shape = std::ranges::count_if(plugin.parameters, is_length) > 1;
  return std::ranges::any_of(plugin.buffers, [&](const Buffer& buffer) {
    const auto sets_its_file = [&](const Axis& axis) {
      return axis.type.name == plugin.parameters[*buffer.file->parameter].name && axis.values.size() != 0 &&
             axis.values[0] != no_value;
    };
    if (sweep.source.library() == nullptr) return buffer.file || buffer.expected_file;
    return buffer.file && (has_shape || buffer.role == Role::output) &&
           std::ranges::any_of(sweep.axes.groups, [&](const AxisGroup& group) {
             return std::ranges::any_of(group, sets_its_file);
           });
  });
}

}  // namespace

Sweep with_awkward_values(Sweep sweep, ValuePool& pool) {
  const Descriptor& plugin = sweep.plugin;
  // Lengths multiply, so several lengths get few values each.
  const std::vector<std::int64_t> lengths =
      std::ranges::count_if(plugin.parameters, is_length) > 1
          ? std::vector<std::int64_t>{1, 33, 128, 263}
          : std::vector<std::int64_t>{1, 2, 7, 31, 33, 256, 1023, 1025, 4096, 100003};
  const bool files_fix_lengths = has_files_of_fixed_shape(sweep);
  const auto is_from_option = [](const Axis& axis) { return axis.where.is_in_option(); };
  for (AxisGroup& group : sweep.axes.groups) {
    if (std::ranges::any_of(group, is_from_option)) continue;
    if (!files_fix_lengths) set_lengths(group, lengths);
    if (group.size() == 1 && group[0].type.name == "memory") {
      group[0].values = {};
      for (const std::string& mode : memory_names) {
        if (mode != "pipelined" || plugin.divider() != nullptr) group[0].values.add(pool.add(mode));
      }
    }
    if (group.size() == 3 && group[0].type.name == "block.x" && !sweep.axes.has_block_parts)
      add_blocks(group, plugin);
  }
  // By default, such small jobs would be one chunk.
  if (plugin.divider() != nullptr && find_named(plugin.parameters, chunks_column) == nullptr &&
      sweep.axes.group_with(chunks_column) == nullptr)
    sweep.axes.groups.push_back(
        {{AxisTypes(plugin).named(chunks_column, sweep.axes.where), ValueList(3), sweep.axes.where}});
  constexpr std::uint64_t points_of_a_search = 300;
  if (std::exchange(sweep.search, std::nullopt))
    sweep.sample = {.count = points_of_a_search, .where = sweep.search_where};
  sweep.is_strict = false;
  return sweep;
}

std::size_t drop_large_problems(Plan& plan) {
  constexpr double max_bytes = 256 << 20;
  return std::erase_if(
      plan.entries, [&](const Plan::Entry& entry) { return plan.problems[entry.problem].bytes > max_bytes; });
}

}  // namespace warpsweep
