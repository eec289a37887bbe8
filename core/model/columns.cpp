#include "model/columns.hpp"

#include <span>

namespace warpsweep {

CellType type_of(std::string_view column) {
  for (const auto table : {std::span<const Column>(identity_table), std::span<const Column>(result_table)}) {
    if (const auto found = std::ranges::find(table, column, &Column::name); found != table.end())
      return found->type;
  }
  if (column == chunks_column) return CellType::integer;
  if (counter_prefix.starts(column)) return CellType::real;
  return parameter_prefix.starts(column) ? CellType::text : CellType::label;
}

bool is_identity_column(std::string_view column) {
  return contains(fixed_identity_columns, column) || column == chunks_column || column == flags_column ||
         std::ranges::any_of(identity_prefixes, [&](const Prefix& prefix) { return prefix.starts(column); });
}

bool is_measured_column(std::string_view column) {
  const auto place_of = [](std::string_view name) {
    return std::ranges::find(result_table, name, &Column::name);
  };
  return counter_prefix.starts(column) || (place_of(column) < place_of("search") && column != "size_unit");
}

Strings identity_columns(const Strings& wanted) {
  Strings columns = fixed_identity_columns;
  if (contains(wanted, chunks_column)) columns.push_back(chunks_column);
  for (const Prefix& prefix : identity_prefixes) {
    if (prefix.text == define_prefix.text && contains(wanted, flags_column)) columns.push_back(flags_column);
    for (const std::string& column : wanted) {
      if (prefix.starts(column)) add_missing(columns, {column});
    }
  }
  return columns;
}

Strings results_columns(const Strings& wanted) {
  Strings columns = identity_columns(wanted);
  add_missing(columns, names_of(result_table));
  const Strings counters =
      those_of(wanted, [](const std::string& column) { return counter_prefix.starts(column); });
  columns.insert(std::ranges::find(columns, "limiter") + 1, counters.begin(), counters.end());
  add_missing(columns, wanted);
  return columns;
}

}  // namespace warpsweep
