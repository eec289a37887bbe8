// A results file outlives the code, the inputs and the rules that its rows were measured with, and `best`,
// `compare` and `report` read nothing but that file. So whatever writes it with the sweep at hand says in
// each row whether that still holds, in the column `outdated`. The mark is worked out anew each time, so
// undoing an edit brings its rows back.
#pragma once

#include "run/stamps.hpp"
#include "sweep/membership.hpp"

namespace warpsweep {

// Fills in the standing_columns of rows.
class Standings {
 public:
  // With `any_machine`, a row holds whichever compiler has built it.
  Standings(const Plan& plan, Stamps& stamps, bool any_machine)
      : plan_(&plan), stamps_(&stamps), any_machine_(any_machine) {}

  Cells of_new_row(const Job& job);
  // The row answers this job, and is kept for it.
  void adopt(Row& row, const Job& job);
  // Marks any other row, if it is of a plugin of the plan. `job` is that of its point, if the run has one.
  void judge(Row& row, const std::optional<Job>& job);

  bool has_changed_a_row() const { return has_changed_a_row_; }

 private:
  Membership& membership();
  std::string columns_set(const Point& point);
  std::string what_has_changed(const Row& row, const Job& job);
  std::string why_outdated(const Row& row);
  std::string why_left_out(const Row& row, const Point& point, std::vector<Membership::Fit> fits) const;
  void change(Row& row, const Cells& cells);

  const Plan* plan_;
  Stamps* stamps_;
  bool any_machine_;
  std::string file_name_ = fs::path(plan_->text.file).filename();
  std::optional<Membership> membership_;
  std::shared_ptr<const Header> header_;  // That of the last row that was changed.
  bool has_changed_a_row_ = false;
};

}  // namespace warpsweep
