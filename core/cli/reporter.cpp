#include "cli/reporter.hpp"

#include "cli/console.hpp"

namespace warpsweep {

void Reporter::notice(const std::string& text) { say(text); }

void Reporter::reused(const Row& row) {
  ++reused_;
  reused_untimed_ += is_timed(row.status()) ? 0 : 1;
  tally_.add(row.status());
  if (!quiet_) leaders_.add(row);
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
  leaders_.add(row);
  progress_.advance(share_done);
}

ExitStatus Reporter::finish() const {
  leaders_.print();
  if (!quiet_)
    say(fmt::format("{}: {} ({})", options_->output.string(), tally_.text(),
                    format_seconds(progress_.seconds())));
  if (reused_untimed_ != 0) {
    say(fmt::format("{} from before went wrong or could not run; --retry-failed tries again",
                    counted(reused_untimed_, "point")));
  }
  return std::max(tally_.exit_status(), relaunches_.exit_status());
}

}  // namespace warpsweep
