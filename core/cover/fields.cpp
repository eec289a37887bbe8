#include "cover/fields.hpp"

#include <cmath>

#include "cover/conditions.hpp"

namespace warpsweep {
namespace {

using FieldType = ExportedField::Type;

// A value counts as a number only if it would be written back as it is, so that "007" stays text.
FieldType type_of_value(std::string_view text) {
  const auto integer = parse<std::int64_t>(text);
  if (text.empty() || (integer && *integer != INT64_MIN && std::to_string(*integer) == text))
    return FieldType::integer;
  const auto real = parse<double>(text);
  return real && std::isfinite(*real) && fmt::to_string(*real) == text ? FieldType::real : FieldType::text;
}

// All of the plugin's rows decide, so that a field keeps its type when another value wins.
std::vector<ExportedField> typed_columns(const Rows& rows, const Row& example) {
  const Header& header = example.header();
  std::vector<FieldType> types(header.names().size());
  std::set<std::string_view> conditions;
  const Row* latest = nullptr;
  for (const Row& row : rows) {
    if (row["plugin"] != example["plugin"]) continue;
    for (const std::size_t i : header.identity()) {
      if (latest == nullptr || row.at(i) != latest->at(i))
        types[i] = std::max(types[i], type_of_value(row.at(i)));
    }
    conditions.insert(row["rules"]);
    latest = &row;
  }
  // A rule must see a wanted 1.5 as it is, even if only 1 and 2 were tuned.
  for (const std::size_t i : header.identity()) {
    if (std::ranges::any_of(conditions,
                            [&](std::string_view each) { return reads_as_real(each, header.names()[i]); }))
      types[i] = std::max(types[i], FieldType::real);
  }
  return each_of(identity_columns(header.names()), [&](const std::string& column) {
    const std::optional<std::size_t> place = header.find(column);
    return ExportedField{column, column == "memory" ? FieldType::text
                                 : place            ? types[*place]
                                                    : FieldType::integer};
  });
}

}  // namespace

ExportedFields::ExportedFields(const Rows& rows, std::span<const Row* const> winners, const Axes& axes) {
  const std::string_view plugin = (*winners[0])["plugin"];
  for (const ExportedField& field : typed_columns(rows, *winners[0])) {
    const std::string& column = field.column;
    const auto is_set = [&](const Row* row) { return !(*row)[column].empty(); };
    const bool tunes = axes.tunes(plugin, column);
    if (column == "plugin" || (column == "seed" && !axes.states_problem(plugin, column))) continue;
    if ((!tunes || memory_prefix.starts(column)) && std::ranges::none_of(winners, is_set)) continue;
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
