#include "sweep/problems.hpp"

#include <regex>

#include "results/csv.hpp"
#include "results/spreadsheet.hpp"
#include "sweep/plugins.hpp"

namespace warpsweep {
namespace {

const std::string weight_name = "weight";

// pandas and R write their rows' numbers into a column without a name.
bool is_comment(std::string_view name) {
  return name.empty() || name.starts_with("x-") || name.starts_with("Unnamed: ");
}

AxisGroup without_repeats(const AxisGroup& axes, std::size_t rows) {
  AxisGroup distinct = each_of(axes, [](const Axis& axis) { return Axis{axis.type, {}, axis.where}; });
  std::set<std::vector<ValueId>> seen;
  for (std::size_t row = 0; row < rows; ++row) {
    const auto [values, is_new] =
        seen.insert(each_of(axes, [&](const Axis& axis) { return axis.values[row]; }));
    for (std::size_t i = 0; is_new && i < axes.size(); ++i) distinct[i].values.add((*values)[i]);
  }
  return distinct;
}

}  // namespace

const std::optional<double>* ProblemWeights::find(const Point& point) const {
  const auto found = of_problem.find(
      each_of(columns, [&](const std::string& column) { return std::string(point[column]); }));
  return found != of_problem.end() ? &found->second : nullptr;
}

// ---- The table as it was typed ----

ProblemTable::ProblemTable(const Node* given, const fs::path& folder, Mistakes& mistakes)
    : mistakes_(&mistakes) {
  if (given == nullptr) return;
  if (given->is(Node::Type::text)) {
    read_csv(folder / trim(given->text), given->where);
  } else {
    read_mappings(*given);
  }
  if (rows_.empty() || columns_.empty())
    refuse(given->where,
           "`problems` has no problem; give a CSV file with a header and rows, or a list of mappings");
  for (Column& column : columns_) column.of_row.resize(rows_.size());
}

void ProblemTable::set(Column& column, std::size_t row, const Node& cell) {
  column.of_row.resize(row + 1);
  column.of_row[row] = column.cells.items.emplace_back(&cell);
}

void ProblemTable::read_mappings(const Node& list) {
  for (const Node* item : list.as_list()) {
    const auto name_of = [&](const Node& key) {
      const Node name = with_text(key, key.text);
      if (!contains(typed_names(), name.text)) columns_.emplace_back(name, Node{Node::Type::list, key.where});
      return name.text;
    };
    const Fields fields(item, "an entry of `problems`", name_of, *mistakes_);
    for (const Field& field : fields.all()) {
      if (!field.value->is(Node::Type::empty))
        set(columns_[index_of(typed_names(), field.name)], rows_.size(), *field.value);
    }
    rows_.push_back(item->where);
  }
}

void ProblemTable::read_csv(const fs::path& file, const Location& where) {
  const std::string contents = ask(where, [&] { return read_file(file); });
  const std::string_view name = lasting(printable(file.string()));
  std::string_view text = contents;
  separator_ = ask(where, [&] { return skip_to_header(text, name); });
  CsvReader reader(text, separator_);
  for (Strings header, cells; !reader.done();) {
    const bool is_open = reader.read(cells) == CsvReader::End::open_quote;
    const auto place_of = [&](std::size_t i) {
      return Location{name, static_cast<int>(reader.line()), static_cast<int>(i + 1)};
    };
    if (is_open) refuse(place_of(cells.size() - 1), "the closing quote is missing");
    for (std::string& cell : cells) cell = std::string(trim(cell));
    if (is_blank(cells) || cells == header) continue;
    if (header.empty()) {
      header = cells;
      if (cells[0].starts_with('#'))
        cells[0] = std::string(trim(cells[0].substr(1)));  // As numpy.savetxt() writes it.
      for (std::size_t i = 0; i < cells.size(); ++i)
        columns_.emplace_back(Node{Node::Type::text, place_of(i), cells[i]},
                              Node{Node::Type::list, place_of(i)});
      continue;
    }
    while (cells.size() > header.size() && cells.back().empty()) cells.pop_back();
    if (cells.size() != header.size())
      refuse(place_of(0), "this line has {}, and the header, which must be the first line, has {}",
             counted(cells.size(), "cell"), header.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!cells[i].empty())
        set(columns_[i], rows_.size(), cells_.emplace_back(Node::Type::text, place_of(i), cells[i]));
    }
    rows_.push_back(place_of(0));
  }
}

Strings ProblemTable::typed_names() const {
  return each_of(columns_, [](const Column& column) { return column.name.text; });
}

// ---- What the columns mean ----

// Two mappings may spell one name differently. Only the plugin can tell that from two parameters, such as M
// and m.
void ProblemTable::merge(Column& first, const Column& again) const {
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    const Node* cell = again.of_row[row];
    if (separator_ != 0 || (cell != nullptr && first.of_row[row] != nullptr))
      refuse(again.name.where, "`problems` has the column {} twice", quote(first.name.text));
    if (cell != nullptr) first.of_row[row] = first.cells.items.emplace_back(cell);
  }
}

void ProblemTable::name_column(Column& column, const AxisTypes& types, Strings& warnings) {
  const auto& [type, where, typed, items, entries] = column.name;
  const std::optional<AxisType> axis = types.find(typed);
  const auto is_number = [](const Node* cell) {
    return cell->text.find_first_not_of("0123456789.,^+-eE ") == std::string::npos;
  };
  if (axis) {
    if (const auto first = std::ranges::find(columns_, axis->name, &Column::axis); first != columns_.end())
      return merge(*first, column);
    column.axis = axis->name;
  } else if (lower(typed) == weight_name) {
    if (weights_ != nullptr) return merge(*weights_, column);
    weights_ = &column;
  } else if (!is_comment(typed) && !column.cells.items.empty()) {
    Strings names = names_of(those_of(types.all(), std::not_fn(&AxisType::tuning)));
    names.push_back(weight_name);
    const std::string message =
        fmt::format("{} is no parameter of the problem, nor a comment whose name starts with x-; {}",
                    quote(typed), suggest(names, typed));
    if (did_you_mean(names, typed) || std::ranges::all_of(column.cells.items, is_number))
      refuse(where, "{}", message);
    add_missing(warnings, {fmt::format("{}: leaving out a column, since {}", where.text(), message)});
  }
}

std::vector<Field> ProblemTable::name_columns(const AxisTypes& types, Strings& warnings) {
  const std::size_t earlier_gaps = mistakes_->gaps();
  std::vector<Field> fields;
  for (Column& column : columns_) {
    mistakes_->attempt([&] { name_column(column, types, warnings); });
    if (!column.axis.empty()) fields.push_back({column.axis, &column.name, &column.cells});
  }
  if (fields.empty() && !columns_.empty() && mistakes_->gaps() == earlier_gaps)
    refuse(columns_[0].name.where,
           "no column of `problems` names a parameter of the problem; a file must start with its header");
  return fields;
}

// ---- The values ----

// Undoes a decimal comma, and refuses what a spreadsheet has made ambiguous.
Node ProblemTable::as_number(const Node& cell, Kind kind) const {
  static const std::regex grouped(R"(-?[1-9]\d{0,2}(,\d{3})+)"), rounded(R"(\d[.,]\d+E\+\d+)");
  if (separator_ == 0 || (kind != Kind::integer && kind != Kind::real)) return cell;
  if (cell.text.find_first_of(",E") == std::string::npos) return cell;
  if ((kind == Kind::integer || separator_ != ';') && std::regex_match(cell.text, grouped))
    refuse(cell.where, "{} may have a decimal comma or a separator of thousands; save plain numbers",
           quote(cell.text));
  if (kind == Kind::integer && std::regex_match(cell.text, rounded))
    refuse(cell.where, "a spreadsheet may have rounded {}; save plain numbers", quote(cell.text));
  Node plain = cell;
  std::ranges::replace(plain.text, ',', '.');
  return plain;
}

ValueId ProblemTable::value_at(const Column& column, std::size_t row, const AxisType& type,
                               AxisReader& values) const {
  const Node* cell = column.of_row[row];
  const bool is_missing_in_r = cell != nullptr && cell->text == "NA" && type.kind <= Kind::real;
  if (cell != nullptr && !is_missing_in_r) return values.read_one(type, as_number(*cell, type.kind));
  const ValueId usual = values.default_axis(type, rows_[row]).values[0];
  if (usual == no_value) refuse(rows_[row], "this problem has no {}, which has no default", type.name);
  return usual;
}

double ProblemTable::weight_at(std::size_t row) const {
  if (weights_ == nullptr) return 1;
  const Node* cell = weights_->of_row[row];
  if (cell == nullptr)
    refuse(rows_[row], "this problem has no weight; give one to every problem, or to none");
  const double weight = read_real(as_number(*cell, Kind::real));
  if (weight < 0 || weight > 1e18) refuse(cell->where, "a weight must be from 0 to 10^18, not {}", weight);
  return weight;
}

ProblemWeights ProblemTable::weights_of(const AxisGroup& axes, std::span<const double> weights,
                                        const ValuePool& pool) const {
  ProblemWeights all{each_of(axes, [](const Axis& axis) { return axis.type.column; })};
  for (std::size_t row = 0; row < weights.size(); ++row) {
    auto& sum = all.of_problem[each_of(axes, [&](const Axis& axis) { return pool.spell(axis.values[row]); })];
    sum = sum.value_or(0) + weights[row];
  }
  if (weights_ == nullptr && all.of_problem.size() == weights.size())
    std::ranges::fill(std::views::values(all.of_problem), std::nullopt);
  return all;
}

Problems ProblemTable::read(const AxisTypes& types, AxisReader values, const Fields& overridden) const {
  Problems problems;
  AxisGroup axes;
  std::vector<const Column*> columns;
  for (const Column& column : columns_) {
    if (column.axis.empty()) continue;
    const AxisType type = types.named(column.axis, column.name.where);
    if (type.tuning && !type.sets_types)
      refuse(column.name.where, "{} is no part of the problem; give it under `axes`", type.name);
    axes.push_back({type, {}, column.name.where});
    columns.push_back(&column);
  }

  std::vector<double> weights;
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    mistakes_->attempt([&] {
      const double weight = weight_at(row);
      const auto ids = each_of(indices(0, axes.size()), [&](std::size_t i) {
        return value_at(*columns[i], row, axes[i].type, values);
      });
      for (std::size_t i = 0; i < axes.size(); ++i) axes[i].values.add(ids[i]);
      weights.push_back(weight);
    });
  }
  if (!axes.empty()) problems.weights.push_back(weights_of(axes, weights, values.pool()));
  if (std::erase_if(axes, [&](const Axis& axis) { return overridden[axis.type.name] != nullptr; }) != 0 &&
      weights_ != nullptr)
    problems.weights.push_back(weights_of(axes, weights, values.pool()));
  problems.axes = without_repeats(axes, weights.size());
  return problems;
}

}  // namespace warpsweep
