#include "cover/fields.hpp"

#include <cmath>

namespace warpsweep {
namespace {

using FieldType = ExportedField::Type;

// A value counts as a number only if it would be written back as it is, so that "007" stays text. All rows
// decide, so that a field keeps its type when another value wins.
FieldType field_type(std::span<const Row* const> rows, const std::string& column) {
  FieldType widest = FieldType::integer;
  if (contains(block_columns, column)) return widest;
  for (std::string_view latest; const Row* row : rows) {
    const std::string_view text = (*row)[column];
    if (text.empty() || text == std::exchange(latest, text)) continue;
    const auto integer = parse<std::int64_t>(text);
    if (integer && *integer != INT64_MIN && std::to_string(*integer) == text) continue;
    const auto real = parse<double>(text);
    if (!real || !std::isfinite(*real) || fmt::to_string(*real) != text) return FieldType::text;
    widest = FieldType::real;
  }
  return widest;
}

}  // namespace

ExportedFields::ExportedFields(const Rows& rows, std::span<const Row* const> winners, const Axes& axes) {
  const std::string_view plugin = (*winners[0])["plugin"];
  std::vector<const Row*> own;
  for (const Row& row : rows) {
    if (row["plugin"] == plugin) own.push_back(&row);
  }
  for (const std::string& column : identity_columns(winners[0]->header().names())) {
    const auto is_set = [&](const Row* row) { return !(*row)[column].empty(); };
    const bool tunes = axes.tunes(plugin, column);
    if (column == "plugin" || (column == "seed" && !axes.states_problem(plugin, column))) continue;
    if ((!tunes || memory_prefix.starts(column)) && std::ranges::none_of(winners, is_set)) continue;
    const ExportedField field{column, column == "memory" ? FieldType::text : field_type(own, column)};
    // By kernel time or energy, each memory mode has a winner of its own.
    if (!tunes || column.starts_with("memory")) problem.push_back(field);
    if (tunes) tuning.push_back(field);
    if (tunes || !contains(fixed_identity_columns, column)) configuration.push_back(field);
  }
}

std::string exported_value(const Row& row, const std::string& column) {
  if (row[column].empty() && column.starts_with("block.")) {
    const Strings launched = split(row["launch_block"]);
    if (launched.size() == 3) return launched.at(column.back() - 'x');
  }
  return std::string(row[column]);
}

}  // namespace warpsweep
