// An axis with the values that a sweep gives it.
#pragma once

#include "model/values.hpp"
#include "sweep/axis_types.hpp"
#include "sweep/key_tables.hpp"

namespace warpsweep {

constexpr std::uint64_t max_combinations = 100'000'000;
constexpr std::uint64_t max_sampled_combinations = 1'000'000'000'000'000'000;

struct Axis {
  AxisType type;
  ValueList values;
  Location where;
};

class AxisReader {
 public:
  // `folder` is the sweep file's. Paths in points are relative to it.
  AxisReader(ValuePool& pool, std::filesystem::path folder, Mistakes& mistakes, Strings& warnings)
      : pool_(&pool), folder_(std::move(folder)), mistakes_(&mistakes), warnings_(&warnings) {}

  // The axis, or for `block` its three. Mistakes are noted, and leave their values out.
  std::vector<Axis> read(const AxisType& type, const Node& values);
  // The one value that the plugin gives it, which may be no_value.
  Axis default_axis(const AxisType& type, const Location& where);
  // The three axes of a block, without values, which leaves each variant its default block.
  std::vector<Axis> default_block(const Location& where);
  ValueId read_one(const AxisType& type, const Node& node);
  // Adds the values that a range would give for those of a real axis, so that 1/3 matches a step of a third.
  void add_rounded(Axis& axis);
  const ValuePool& pool() const { return *pool_; }

 private:
  std::vector<Axis> read_blocks(const Node& values);
  void read_range(const AxisType& type, const Node& range, ValueList& ids);
  ValueId read_list(const AxisType& type, const Node& node);
  ValueId read_flags(const Node& node);
  ValueId read_file(const Node& node);
  ValueId read_define(const Node& node);
  void warn_of_missing_comma(const Node& number);

  ValuePool* pool_;
  std::filesystem::path folder_;
  Mistakes* mistakes_;
  Strings* warnings_;
};

}  // namespace warpsweep
