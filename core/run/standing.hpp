// A results file outlives the code, the inputs and the rules that its rows were measured with, and `best`,
// `compare` and `report` read nothing but that file. So whatever writes it with the sweep at hand says in
// each row whether that still holds, in the column `outdated`. The mark is worked out anew each time, so
// undoing an edit brings back the rows that are still there. A mark that this run cannot judge stays as it
// is.
#pragma once

#include "plan/membership.hpp"
#include "run/stamps.hpp"

namespace warpsweep {

// Fills in the standing_columns of rows.
class Standings {
 public:
  // `output` is the results file that the rows end up in. With `any_machine`, a row holds whichever compiler
  // has built it.
  Standings(const Plan& plan, const fs::path& output, Stamps& stamps, bool any_machine);

  Cells of_new_row(const Job& job);
  // The row answers this job, and is kept for it.
  void adopt(Row& row, const Job& job);
  void note_local_builds(const Rows& rows);  // It comes before judge().
  // Marks any other row, if it is of a plugin of the plan. `job` is that of its point, if the run has one.
  void judge(Row& row, const std::optional<Job>& job);

  Stamps& stamps() const { return *stamps_; }
  bool has_changed_a_row() const { return has_changed_a_row_; }

 private:
  Membership& membership() { return membership_ ? *membership_ : membership_.emplace(*plan_); }
  std::string columns_set(const Point& point);
  std::string rules_of(const Point& point);
  std::optional<std::string> weight_of(const Point& point) const;
  std::string weight_outside_plan(const Point& point);
  bool is_of_another_file(const Row& row);
  std::string why_outdated(const Row& row);
  std::string why_left_out(const Row& row, const Point& point, std::vector<Membership::Fit> fits);
  bool has_source_of_a_sweep(const Row& row, const Point& point);
  std::string what_has_changed(const Row& row, const Job& job);
  bool has_same_inputs(const Row& row, const Job& job);
  void change(Row& row, const Cells& cells);

  const Plan* plan_;
  Stamps* stamps_;
  bool any_machine_;
  fs::path folder_;       // The output's. The column `sweep` has paths from there.
  std::string own_file_;  // The plan's sweep file, as that column has it.
  std::map<std::string, bool, std::less<>> is_another_file_;
  NameSet plugins_with_conditions_;  // One of their rules depends on the problem.
  NameSet local_builds_;             // Those that have run on this host, or on its GPU's model.
  std::optional<Membership> membership_;
  std::shared_ptr<const Header> header_;  // That of the last row that was changed.
  bool has_changed_a_row_ = false;
};

}  // namespace warpsweep
