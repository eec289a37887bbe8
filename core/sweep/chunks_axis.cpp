#include "sweep/chunks_axis.hpp"

namespace warpsweep {
namespace {

const std::string& column_of(const Axis& axis) { return axis.type.column; }

ValueList& values_in(AxisGroup& group, std::string_view column) {
  return std::ranges::find(group, column, column_of)->values;
}

}  // namespace

AxisGroup* group_with(SweepDefinition& sweep, std::string_view column) {
  const auto found = std::ranges::find_if(sweep.groups, [&](const AxisGroup& group) {
    return std::ranges::count(group, column, column_of) != 0;
  });
  return found == sweep.groups.end() ? nullptr : &*found;
}

bool asks_for_pipelining(SweepDefinition& sweep, ValuePool& pool) {
  AxisGroup* with_memory = group_with(sweep, "memory");
  return with_memory != nullptr && values_in(*with_memory, "memory").contains(pool.add("pipelined"));
}

bool tie_chunks_to_memory(SweepDefinition& sweep, ValuePool& pool) {
  constexpr std::uint64_t max_rows = 1'000'000;
  AxisGroup* with_chunks = group_with(sweep, chunks_column);
  if (with_chunks == nullptr) return true;
  AxisGroup* with_memory = group_with(sweep, "memory");
  const AxisGroup inner = with_chunks != with_memory ? std::exchange(*with_chunks, {}) : AxisGroup();
  const std::uint64_t outer_rows = with_memory->at(0).values.size(),
                      inner_rows = inner.empty() ? 1 : inner[0].values.size();
  if (__uint128_t{outer_rows} * inner_rows > max_rows)
    refuse(sweep.where, "memory, chunks and the axes that are zipped with them have over 10^6 combinations");

  AxisGroup joined = *with_memory;
  joined.insert(joined.end(), inner.begin(), inner.end());
  const AxisGroup given = joined;
  for (Axis& axis : joined) axis.values = {};
  const ValueList& modes = values_in(*with_memory, "memory");
  const ValueId pipelined = pool.add("pipelined");
  for (std::uint64_t outer = 0; outer < outer_rows; ++outer) {
    // Axes that are zipped with `chunks` keep their values in the other modes.
    const bool is_pipelined = modes[outer] == pipelined;
    for (std::uint64_t row = 0; row < (is_pipelined || inner.size() > 1 ? inner_rows : 1); ++row) {
      for (std::size_t i = 0; i < joined.size(); ++i) {
        const bool applies = is_pipelined || column_of(given[i]) != chunks_column;
        joined[i].values.add(applies ? given[i].values[i < with_memory->size() ? outer : row] : no_value);
      }
    }
  }
  const bool has_effect = modes.contains(pipelined);
  *with_memory = std::move(joined);
  std::erase_if(sweep.groups, [](const AxisGroup& group) { return group.empty(); });
  return has_effect;
}

}  // namespace warpsweep
