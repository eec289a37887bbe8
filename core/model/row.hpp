#pragma once

#include <memory>
#include <unordered_map>

#include "model/error.hpp"
#include "model/outcome.hpp"
#include "model/packed_texts.hpp"
#include "model/settings.hpp"

namespace warpsweep {

// The columns of a results file, shared by its rows.
class Header : Immovable {
 public:
  explicit Header(Strings names);

  const Strings& names() const { return names_; }
  std::optional<std::size_t> find(std::string_view name) const;
  std::optional<std::size_t> position_of(ColumnName column) const {
    return column.place < ColumnName::table_size ? of_tables_[column.place] : find(column);
  }
  // The positions of the identity columns, in the order of their names.
  const std::vector<std::size_t>& identity() const { return identity_; }

 private:
  Strings names_;
  std::unordered_map<std::string_view, std::size_t> positions_;  // Views of names_.
  std::array<std::optional<std::size_t>, ColumnName::table_size> of_tables_;
  std::vector<std::size_t> identity_;
};

// A file has one row for each key. The key's texts are views into the row.
struct RowKey {
  std::string_view point, device;

  struct Hasher {
    std::size_t operator()(const RowKey& key) const { return std::hash<std::string_view>()(key.point); }
  };
  bool operator==(const RowKey&) const = default;
};

// One line of a results file. Its cells are packed, since a run may have a million rows and most cells are
// empty.
class Row {
 public:
  Row(std::shared_ptr<const Header> header, const Strings& cells);
  Row(const std::shared_ptr<const Header>& header, const Cells& cells);

  const Header& header() const { return *header_; }
  std::string_view at(std::size_t position) const { return cells_[position]; }
  // Empty if the cell is, or if the file has no such column.
  std::string_view operator[](ColumnName column) const {
    const auto position = header_->position_of(column);
    return position ? at(*position) : std::string_view();
  }
  std::optional<double> number(ColumnName column) const { return parse<double>((*this)[column]); }

  // A copy with other cells. `header` starts with the row's own columns, and has those that change.
  Row with(const std::shared_ptr<const Header>& header, const Cells& changes) const;
  Row with(const Cells& changes) const;  // It gains any of these columns that it lacks.

  Status status() const;
  Point point() const;
  // What point().hash() gives, without building the point.
  std::string point_hash() const;
  RowKey key() const { return {(*this)["point"], (*this)["device"]}; }
  bool has(Caveat caveat) const {
    const std::string_view caveats = (*this)["caveats"];  // Most rows have none, and need no splitting.
    return !caveats.empty() && contains(split(caveats), name_of(caveat));
  }
  // Whether something else on the machine may have slowed it.
  bool is_doubtful() const {
    return std::ranges::any_of(disturbances, [this](Caveat each) { return has(each); });
  }
  // Whether it is of code, inputs, rules or axes that its sweep no longer has, so that it must not compete.
  bool is_outdated() const { return !(*this)["outdated"].empty(); }
  // Whether it may win a contest, if it is not outdated.
  bool competes() const { return is_timed(status()) && !has(Caveat::doubtful_reference); }
  // Whether it has no audit, although its file has that column and its settings ask for one.
  bool lacks_audit() const {
    return (*this)["audit"].empty() && header_->find("audit") &&
           !contains(split((*this)["measure"]), "audit=false");
  }
  bool is_searched() const { return !(*this)["search"].empty(); }
  // Whether a search has made it, and has not measured it a second time.
  bool is_unconfirmed() const { return is_searched() && (*this)["search_stage"] != stage_confirmed; }
  By searched_by() const;      // What its search minimises. It is the kernel time for a row of no search.
  TimeKind time_kind() const;  // That of its `kernel_us`.
  // Its time in microseconds, or its energy in microjoules. With these units, the same absolute tolerance for
  // ties (0.2) suits both times and energies.
  std::optional<double> cost(By by) const;
  // Whether its copies and launches overlapped, so that its total is one span and not a sum of parts.
  bool has_measured_total() const { return (*this)["memory"] == "pipelined" && !(*this)["total_us"].empty(); }
  // What ranks the row within its memory mode, in a contest or a search by `by`.
  By ranked_by(By by) const { return by == By::energy ? by : has_measured_total() ? By::total : By::kernel; }
  bool on_gpu() const { return !(*this)["memory"].empty(); }

 private:
  Row(std::shared_ptr<const Header> header, PackedTexts cells);

  std::shared_ptr<const Header> header_;
  PackedTexts cells_;
};

using Rows = std::vector<Row>;

// "pinned", or "pinned memory.c=zero-copy". It is empty for a CPU row.
std::string memory_mode(const Row& row);

// How many rows have each status.
class StatusCounts {
 public:
  void add(Status status) { ++counts_[status]; }
  void remove(Status status);

  std::size_t total() const;
  std::string text() const;  // "10 ok, 2 skipped"
  ExitStatus exit_status() const;

 private:
  std::map<Status, std::size_t> counts_;
};

// `positions` must ascend.
void drop_rows(Rows& rows, const std::vector<std::size_t>& positions);

}  // namespace warpsweep
