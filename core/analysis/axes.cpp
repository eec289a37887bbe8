#include "analysis/axes.hpp"

namespace warpsweep {
namespace {

bool always_tunes(std::string_view column) {
  return column == "variant" || column == "memory" || column == chunks_column || column == flags_column ||
         memory_prefix.starts(column) || contains(block_columns, column);
}

void note_differences(const Row& row, const Row& first, NameSet& columns) {
  for (const std::size_t i : row.header().identity()) {
    const std::string& column = row.header().names()[i];
    if (row.at(i) != first[column] && !always_tunes(column)) columns.insert(column);
  }
}

std::string label_of(const Row& row, const auto& is_shown) {
  Point point;
  for (const std::size_t i : row.header().identity()) {
    const std::string& column = row.header().names()[i];
    if (!row.at(i).empty() && is_shown(column)) point.cells.emplace(column, row.at(i));
  }
  return point.label();
}

}  // namespace

Axes::Axes(const Rows& rows) {
  std::unordered_map<std::string_view, const Row*> first_of_problem, first_of_plugin;
  std::vector<const Row*> problems;
  for (const Row& row : rows) {
    Columns& columns = plugins_[std::string(row["plugin"])];
    const auto [first, is_new] = first_of_problem.emplace(row["problem"], &row);
    if (is_new) {
      problems.push_back(&row);
      note_differences(row, *first_of_plugin.emplace(row["plugin"], &row).first->second, columns.varying);
    } else {
      note_differences(row, *first->second, columns.tuning);
    }
  }
  for (auto& [plugin, columns] : plugins_) {
    for (const char* column : {"plugin", "size", "cache"}) {
      columns.tuning.erase(column);
      columns.varying.insert(column);
    }
  }
  note_stored_roles(rows);
  tell_apart(problems);
}

void Axes::note_stored_roles(const Rows& rows) {
  std::set<std::tuple<std::string_view, std::string_view, std::string_view>> seen;
  for (const Row& row : rows) {
    if (row["tunes"].empty() || !seen.emplace(row["plugin"], row["tunes"], row["problem"]).second) continue;
    Columns& columns = plugins_.find(row["plugin"])->second;
    const Strings tuning = split(row["tunes"]);
    for (const std::size_t i : row.header().identity()) {
      const std::string& column = row.header().names()[i];
      if (!row.at(i).empty() && !always_tunes(column))
        columns.stored.emplace(column, contains(tuning, column));
    }
  }
  for (auto& [plugin, columns] : plugins_) {
    for (const auto& [column, tunes] : columns.stored) {
      if (tunes) {
        columns.tuning.insert(column);
      } else if (columns.tuning.erase(column) != 0) {
        columns.varying.insert(column);
      }
    }
  }
}

// Two input files with equal contents give the same problem hash, so the file's column looks like a tuning
// axis. If two different problems would get the same label without that column, it is treated as part of the
// problem after all.
void Axes::tell_apart(const std::vector<const Row*>& problems) {
  std::unordered_map<std::string, const Row*> first_of_label;
  std::map<std::string_view, NameSet> telling;
  for (const Row* row : problems) {
    const auto [first, is_new] = first_of_label.emplace(problem(*row), row);
    if (!is_new) note_differences(*row, *first->second, telling[(*row)["plugin"]]);
  }
  for (const auto& [plugin, names] : telling) {
    Columns& columns = plugins_.find(plugin)->second;
    std::erase_if(columns.tuning, [&](const std::string& name) {
      return parameter_prefix.starts(name) && names.contains(name) && !columns.stored.contains(name);
    });
  }
}

bool Axes::tunes(std::string_view plugin, std::string_view column) const {
  return always_tunes(column) || plugins_.find(plugin)->second.tuning.contains(column);
}

bool Axes::states_problem(std::string_view plugin, std::string_view column) const {
  const Columns& columns = plugins_.find(plugin)->second;
  return columns.varying.contains(column) && !columns.tuning.contains(column);
}

std::string Axes::problem(const Row& row) const {
  return label_of(
      row, [&, plugin = row["plugin"]](const std::string& column) { return states_problem(plugin, column); });
}

std::string Axes::configuration(const Row& row) const {
  return label_of(row,
                  [&, plugin = row["plugin"]](const std::string& column) { return tunes(plugin, column); });
}

}  // namespace warpsweep
