#include "cli/tables.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "cli/wrapping.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t column_gap = 2;
// Wrapped text is easy to read at the first width, and a label of a few words still is at the second.
constexpr std::size_t roomy_width = 30, tight_width = 14;

bool is_quantity(std::string_view text) {
  return text.empty() || text.find_first_of("0123456789") == (text[0] == '-' || text[0] == '+' ? 1 : 0);
}

struct TableColumn {
  std::string heading;
  Strings cells;
  bool is_numeric = false, is_label = false;
  std::size_t width = 0;

  std::size_t whole_width() const { return std::max(width_of(heading), widest(cells)); }

  // A heading such as param.TILE may also break after its dot.
  Strings heading_lines(std::size_t room) const {
    if (width_of(heading) <= room) return {heading};
    const std::string words = boost::replace_first_copy(heading, ".", ". ");
    return wrap(words, std::max(room, std::min(widest(split(words)), roomy_width)));
  }

  // The width that it takes if it is wrapped at `room`.
  std::size_t width_within(std::size_t room) const {
    std::size_t most = 0;
    for (const std::string& cell : cells) most = std::max(most, widest(wrap(cell, room)));
    return std::max(most, widest(heading_lines(most)));
  }

  // The same, but with room for any word that is not very long.
  std::size_t least_width(std::size_t room) const {
    for (const std::string& cell : cells) room = std::max(room, std::min(widest(split(cell)), roomy_width));
    return width_within(room);
  }
};

using TableColumns = std::vector<TableColumn>;

TableColumns used_columns(const std::vector<Strings>& lines) {
  TableColumns columns;
  for (std::size_t i = 0; i < lines.at(0).size(); ++i) {
    TableColumn column{printable(lines[0][i])};
    column.cells =
        each_of(lines | std::views::drop(1), [&](const Strings& line) { return printable(line[i]); });
    column.is_numeric = std::ranges::all_of(column.cells, is_quantity);
    column.width = column.whole_width();
    if (widest(column.cells) != 0) columns.push_back(std::move(column));
  }
  return columns;
}

std::size_t total_width(const TableColumns& columns) {
  std::size_t total = 0;
  for (const TableColumn& column : columns) total += column.width + (total == 0 ? 0 : column_gap);
  return total;
}

// Gives what is left of `width` to the cells that are wrapped, and then to the headings.
void widen(TableColumns& columns, std::size_t width) {
  std::size_t spare = width - total_width(columns);
  const auto wanted = each_of(columns, [](const TableColumn& column) { return widest(column.cells); });
  for (std::size_t before = 0; std::exchange(before, spare) != spare;) {
    for (std::size_t i = 0; i < columns.size() && spare != 0; ++i) {
      if (columns[i].width >= wanted[i]) continue;
      ++columns[i].width;
      --spare;
    }
  }
  for (TableColumn& column : columns) column.width = column.width_within(column.width);
  TableColumns wider = columns;
  for (TableColumn& column : wider) column.width = std::max(column.width, width_of(column.heading));
  if (total_width(wider) <= width) columns = std::move(wider);
}

// One row, of which each cell may have several lines.
std::string draw_row(const TableColumns& columns, const std::vector<Strings>& cells,
                     std::string_view indent) {
  std::size_t height = 1;
  for (const Strings& cell : cells) height = std::max(height, cell.size());
  std::string text;
  for (std::size_t depth = 0; depth < height; ++depth) {
    std::string line(indent);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::string part = depth < cells[i].size() ? cells[i][depth] : "";
      const std::string padding(columns[i].width - std::min(columns[i].width, width_of(part)), ' ');
      line.append(columns[i].is_numeric ? padding + part : part + padding).append(column_gap, ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string draw_headings(const TableColumns& columns, std::string_view indent) {
  auto cells = each_of(columns, [](const TableColumn& column) { return column.heading_lines(column.width); });
  std::size_t height = 0;
  for (const Strings& cell : cells) height = std::max(height, cell.size());
  for (Strings& cell : cells) cell.insert(cell.begin(), height - cell.size(), "");
  return draw_row(columns, cells, indent);
}

std::string draw_cells(const TableColumns& columns, std::size_t row, std::string_view indent) {
  const auto lines_of = [&](const TableColumn& column) {
    const std::string& cell = column.cells[row];
    return width_of(cell) <= column.width ? Strings{cell} : wrap(cell, column.width);
  };
  return draw_row(columns, each_of(columns, lines_of), indent);
}

std::size_t row_count(const TableColumns& columns) { return columns.empty() ? 0 : columns[0].cells.size(); }

std::string draw_grid(const TableColumns& columns, std::string_view indent) {
  std::string text = draw_headings(columns, indent);
  for (std::size_t row = 0; row < row_count(columns); ++row) text += draw_cells(columns, row, indent);
  return text;
}

Definitions facts_of(const TableColumns& columns, std::size_t row) {
  Definitions facts;
  for (const TableColumn& column : columns) {
    if (!column.cells[row].empty()) facts.emplace_back(column.heading, column.cells[row]);
  }
  return facts;
}

// Each row as a paragraph, with a line for each cell. It fits where no grid does.
std::string draw_records(const TableColumns& columns, std::string_view indent, std::size_t width) {
  return join(
      each_of(indices(0, row_count(columns)),
              [&](std::size_t row) { return list_definitions(facts_of(columns, row), width, indent); }),
      "\n");
}

// As many of "name: value" on each line as fit there whole.
std::string draw_facts(const Definitions& facts, std::size_t indent, std::size_t width) {
  Strings lines;
  for (const auto& [name, value] : facts) {
    const std::string fact = name + ": " + value;
    if (!lines.empty() && width_of(lines.back()) + 3 + width_of(fact) <= width) {
      lines.back() += "   " + fact;
    } else {
      lines.push_back(std::string(indent, ' ') + fact);
    }
  }
  std::string text;
  for (const std::string& line : lines) text += wrap_prose(line, width) + "\n";
  return text;
}

// The parts of a label: its names, each NAME=VALUE, whose value may have spaces, and each remark in brackets.
Strings parts_of_label(const std::string& label) {
  Strings parts;
  for (const std::string& word : split(label)) {
    const bool is_new = has_text(word, "=") ? !word.starts_with('-') : word.starts_with('(');
    if (parts.empty() || is_new || parts.back().find_first_of("=(") == std::string::npos) {
      parts.push_back(word);
    } else {
      parts.back() += " " + word;
    }
  }
  return parts;
}

// Takes the parts that all labels have out of them, unless that would leave one empty.
std::string take_shared_parts(Strings& labels) {
  std::vector<Strings> parts = each_of(labels, parts_of_label);
  Strings shared;
  for (const std::string& part : Strings(parts[0])) {
    const auto can_spare = [&](const Strings& each) { return each.size() > 1 && contains(each, part); };
    if (!std::ranges::all_of(parts, can_spare)) continue;
    shared.push_back(part);
    for (Strings& each : parts) each.erase(std::ranges::find(each, part));
  }
  if (!shared.empty()) labels = each_of(parts, [](const Strings& each) { return join(each, " "); });
  return join(shared, " ");
}

// Takes out of the columns what all rows have in common.
Definitions take_constants(TableColumns& columns) {
  const auto is_constant = [](const TableColumn& column) {
    return std::ranges::count(column.cells, column.cells[0]) == std::ssize(column.cells);
  };
  if (std::ranges::all_of(columns, is_constant)) return {};
  Definitions constants;
  TableColumns varying;
  for (TableColumn& column : columns) {
    if (is_constant(column)) {
      constants.emplace_back(column.heading, column.cells[0]);
      continue;
    }
    if (const std::string shared = column.is_label ? take_shared_parts(column.cells) : ""; !shared.empty())
      constants.emplace_back(column.heading, shared);
    column.width = column.whole_width();
    varying.push_back(std::move(column));
  }
  columns = std::move(varying);
  return constants;
}

// Narrows the columns, and takes out those that still find no room. The labels stay, and then the columns
// further left. Text after the last number stays only if it does not squeeze the labels.
TableColumns take_overflow(TableColumns& columns, std::size_t width) {
  std::size_t used = 0, owed_to_labels = 0;
  for (TableColumn& column : columns) {
    column.width = column.least_width(column.is_label ? tight_width : roomy_width);
    if (!column.is_label) continue;
    used += column.width + column_gap;
    owed_to_labels += std::max(column.least_width(roomy_width), column.width) - column.width;
  }
  auto numbers_left = std::ranges::count(columns, true, &TableColumn::is_numeric);
  TableColumns kept, overflow;
  for (TableColumn& column : columns) {
    const bool is_remark = numbers_left == 0;
    numbers_left -= column.is_numeric ? 1 : 0;
    const bool stays = column.is_label || used + column.width + (is_remark ? owed_to_labels : 0) <= width;
    if (stays && !column.is_label) used += column.width + column_gap;
    (stays ? kept : overflow).push_back(std::move(column));
  }
  columns = std::move(kept);
  return overflow;
}

std::string draw_list(const TableColumns& columns, std::size_t width) {
  if (total_width(columns) <= width) return draw_grid(columns, "");
  TableColumns grid = columns;
  const TableColumns overflow = take_overflow(grid, width);
  if (row_count(grid) <= 1 || total_width(grid) > width) return draw_records(columns, "", width);
  widen(grid, width);
  std::string text = draw_headings(grid, "");
  for (std::size_t row = 0; row < row_count(grid); ++row) {
    const std::string facts = draw_facts(facts_of(overflow, row), 4, width);
    text += draw_cells(grid, row, "") + facts;
    // A blank line shows where a row ends, if its first column does not.
    const bool runs_on = !facts.empty() || width_of(grid[0].cells[row]) > grid[0].width;
    if (runs_on && row + 1 < row_count(grid)) text += "\n";
  }
  return text;
}

}  // namespace

std::string whole_table(const std::vector<Strings>& lines, std::string_view indent) {
  return draw_grid(used_columns(lines), indent);
}

std::string fitted_table(const std::vector<Strings>& lines, std::string_view indent, std::size_t width) {
  const std::size_t room = width - std::min(width, indent.size());
  TableColumns columns = used_columns(lines);
  if (total_width(columns) <= room) return draw_grid(columns, indent);
  for (TableColumn& column : columns) column.width = column.least_width(std::min(roomy_width, room / 3));
  std::vector<TableColumns> panels{{columns[0]}};
  for (const TableColumn& column : columns | std::views::drop(1)) {
    if (panels.back().size() > 1 && total_width(panels.back()) + column_gap + column.width > room)
      panels.push_back({columns[0]});
    panels.back().push_back(column);
  }
  Strings texts;
  for (TableColumns& panel : panels) {
    if (total_width(panel) > room) return draw_records(columns, indent, width);
    widen(panel, room);
    texts.push_back(draw_grid(panel, indent));
  }
  return join(texts, "\n");
}

std::string fitted_list(const std::vector<Strings>& lines, const Strings& labels, std::size_t width) {
  TableColumns columns = used_columns(lines);
  for (TableColumn& column : columns) column.is_label = contains(labels, column.heading);
  const Definitions constants = take_constants(columns);
  return (constants.empty() ? "" : "In every row:\n" + draw_facts(constants, 4, width) + "\n") +
         draw_list(columns, width);
}

}  // namespace warpsweep
