// The key `problems`, which lists one problem in each row of a CSV file or in each mapping of a list.
#pragma once

#include <span>

#include "model/error.hpp"
#include "sweep/axis_groups.hpp"

namespace warpsweep {

// How much each listed problem counts when a few configurations are chosen for all.
struct ProblemWeights {
  Strings columns;
  // By the problem's cells. It is empty if all count alike. A problem that is listed twice has the sum.
  std::map<Strings, std::optional<double>> of_problem;

  // Null if the point's problem is not listed.
  const std::optional<double>* find(const Point& point) const;
};

struct Problems {
  AxisGroup axes;  // They move together, and no two of their rows are equal.
  // Those of the table, and then those of what a --set has left of it, if it has replaced a column.
  std::vector<ProblemWeights> weights;
};

// The table as it was typed. It is read before the plugin, since a declaration asks which axes there are.
class ProblemTable : Immovable {
 public:
  // `given` is null if the sweep has no such key. `folder` is the sweep file's.
  ProblemTable(const Node* given, const std::filesystem::path& folder, Mistakes& mistakes);

  Strings typed_names() const;
  // Finds the axis of each column, and returns those with a list of their values. It comes before read().
  std::vector<Field> name_columns(const AxisTypes& types, Strings& warnings);
  // The columns that are among `overridden` are no axes.
  Problems read(const AxisTypes& types, AxisReader values, const Fields& overridden) const;

 private:
  struct Column {
    Node name, cells;  // `cells` is a list, which leaves out the empty ones.
    std::vector<const Node*> of_row;
    std::string axis;  // Empty if the column is none.
  };

  void read_mappings(const Node& list);
  void read_csv(const std::filesystem::path& file, const Location& where);
  static void set(Column& column, std::size_t row, const Node& cell);
  void merge(Column& first, const Column& again) const;
  void name_column(Column& column, const AxisTypes& types, Strings& warnings);
  Node as_number(const Node& cell, Kind kind) const;
  ValueId value_at(const Column& column, std::size_t row, const AxisType& type, AxisReader& values) const;
  ProblemWeights weights_of(const AxisGroup& axes, std::span<const double> weights,
                            const ValuePool& pool) const;
  double weight_at(std::size_t row) const;

  Mistakes* mistakes_;
  std::deque<Column> columns_;
  Column* weights_ = nullptr;
  std::vector<Location> rows_;
  std::deque<Node> cells_;  // Those of a CSV file.
  char separator_ = 0;      // Zero for a list of mappings.
};

}  // namespace warpsweep
