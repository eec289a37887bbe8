#include "cli/reporter.hpp"

#include "cli/console.hpp"
#include "cli/winners.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t max_rows_kept = 4000, max_winners_shown = 40;

}  // namespace

void Reporter::keep(const Row& row) {
  if (!quiet_ && tally_.count() <= max_rows_kept) rows_.push_back(row);
}

void Reporter::print_closing_table() const {
  const std::vector<Contest> contests = find_best(rows_);
  if (contests.empty()) return;
  if (tally_.count() <= max_rows_kept && contests.size() <= max_winners_shown) {
    print_winners(contests, Axes(rows_));
  } else {
    say("`warpsweep best` shows each problem's winner, and `warpsweep report` plots them");
  }
}

void Reporter::notice(const std::string& text) { say(text); }

void Reporter::reused(const Row& row) {
  ++reused_;
  reused_untimed_ += is_timed(row.status()) ? 0 : 1;
  tally_.add(row.status());
  keep(row);
}

void Reporter::begin(std::size_t points) {
  if (quiet_) return;
  say(fmt::format("measuring {} on {}{}", counted(points, "point"),
                  options_->target ? options_->target->gpu.name : "the CPU",
                  reused_ == 0 ? "" : fmt::format("; {} reused", counted(reused_, "row"))));
  progress_.begin(points);
}

void Reporter::relaunched(const Point& point, const Outcome& outcome) {
  relaunches_.announce(outcome.status, point, outcome.message);
}

void Reporter::measured(const Row& row, double share_done) {
  if (is_timed(row.status())) {
    tally_.add(row.status());
  } else {
    tally_.announce(row.status(), row.point(), row["message"]);
  }
  if (quiet_) return;
  keep(row);
  progress_.advance(share_done);
}

ExitStatus Reporter::finish() const {
  print_closing_table();
  if (!quiet_)
    say(fmt::format("{}: {} ({})", options_->output.string(), tally_.text(),
                    format_seconds(progress_.seconds())));
  if (reused_untimed_ != 0) say(untimed_from_before(reused_untimed_));
  return std::max(tally_.exit_status(), relaunches_.exit_status());
}

}  // namespace warpsweep
