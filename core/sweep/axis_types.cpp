#include "sweep/axis_types.hpp"

#include "model/chunks.hpp"
#include "model/settings.hpp"
#include "syntax/keys.hpp"

namespace warpsweep {
namespace {

AxisType built_in(const std::string& name, Kind kind, std::string help) {
  return {{.name = name, .help = std::move(help), .kind = kind, .tuning = true}, name};
}

AxisType choice(const std::string& name, Strings choices, std::string default_value, std::string help) {
  AxisType axis = built_in(name, Kind::choice, std::move(help));
  axis.choices = std::move(choices);
  axis.default_value = std::move(default_value);
  return axis;
}

AxisType integer(const std::string& name, std::int64_t minimum, std::int64_t maximum, std::string help) {
  AxisType axis = built_in(name, Kind::integer, std::move(help));
  axis.minimum = std::to_string(minimum);
  axis.maximum = std::to_string(maximum);
  return axis;
}

std::pair<std::string, std::string_view> split_at_dot(std::string_view typed) {
  const std::string start = lower(typed.substr(0, typed.find('.')));
  return {start, typed.substr(std::min(start.size() + 1, typed.size()))};
}

// An axis may be given by its column, as in "param.width". A parameter may also be named param.
std::string_view without_param(std::string_view typed) {
  const auto [start, rest] = split_at_dot(typed);
  return start == "param" && !rest.empty() ? rest : typed;
}

}  // namespace

AxisTypes::AxisTypes(const Descriptor& plugin) : plugin_(&plugin) {
  types_.push_back(choice("variant", names_of(plugin.variants), "", "the plugin's implementations"));
  for (const Parameter& parameter : plugin.parameters) {
    AxisType& axis = types_.emplace_back(parameter, parameter.column());
    axis.name = axis_name(axis.column);
  }
  AxisType& seed = types_.emplace_back(integer("seed", 0, INT64_MAX, "seeds generated inputs"));
  seed.default_value = "1";
  seed.tuning = false;
  types_.push_back(choice("memory", memory_names, "global", "where the buffers live"));
  for (const Buffer& buffer : plugin.buffers) {
    if (!buffer.resident)
      types_.push_back(
          choice(memory_prefix.add_to(buffer.name), memory_names, "", "where this buffer lives"));
  }
  // A plugin that does not divide may have a parameter of this name.
  if (!find_name(names_of(types_), chunks_column))
    types_.push_back(integer(chunks_column, 1, max_chunks, "how many chunks a pipelined job is cut into"));
  if (!find_name(names_of(types_), flags_column))
    types_.push_back(
        built_in(flags_column, Kind::text, "further flags of the compiler, such as -maxrregcount=64"));
  types_.push_back(built_in("block", Kind::text, "threads a block: 256, 32x8 or 8x8x4"));
  for (const std::string& column : block_columns) {
    types_.push_back(integer(column, 1, max_block_extent, "threads a block along one axis"));
    types_.back().unit = "threads";
  }
  types_.push_back(choice("cache", cache_names, "cold", "what L2 holds when a sample starts"));
  names_ = names_of(types_);
}

std::optional<AxisType> AxisTypes::find(std::string_view typed) const {
  const auto [start, rest] = split_at_dot(typed);
  if (start == "define" && is_identifier(rest)) {
    const AxisType* known = find_named(types_, define_prefix.add_to(rest));
    return known != nullptr ? *known : built_in(define_prefix.add_to(rest), Kind::define, "");
  }
  const auto index = find_name(names_, without_param(typed));
  return index ? std::optional(types_[*index]) : std::nullopt;
}

AxisType AxisTypes::named(std::string_view typed, const Location& where) const {
  if (std::optional<AxisType> axis = find(typed)) return std::move(*axis);
  const auto [start, rest] = split_at_dot(typed);
  if (start == "define") refuse(where, "{} names no macro; write define.NAME", quote(typed));
  if (start == "size") refuse(where, "plugin {} has no size; {}", plugin_->name, suggest(names_, ""));
  if (start == "memory" && find_name(names_of(plugin_->buffers), rest))
    refuse(where, "buffer {} is in device memory in every mode", quote(rest));
  if (start == "search" || start == "measure" || find_name(names_of(setting_table), typed))
    refuse(where, "{} is not an axis; set it under `{}:` in the sweep file", quote(typed),
           start == "search" ? "search" : "measure");
  refuse_name(where, fmt::format("plugin {} has no axis {}", plugin_->name, quote(typed)), names_,
              without_param(typed));
}

bool affects(const AxisType& axis, const Variant& variant) {
  const std::string_view start = std::string_view(axis.column).substr(0, axis.column.find('.'));
  if (start == "block") return variant.block_dimensions != 0;
  if (start == "memory" || start == "cache" || start == chunks_column) return variant.on_gpu;
  return (!is_build_column(axis.column) || variant.takes_defines) && axis.affects(variant.name);
}

}  // namespace warpsweep
