// Benchmarks measure and report. A missed target is shown beside its figure, and sets the exit status.
#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

void report(const std::string& what, const std::string& figure, const std::string& target, bool met);
void report(const std::string& what, const std::string& figure);  // It has no target.

struct Footprint : Result {
  double peak_megabytes;

  std::string text() const { return fmt::format("{:.3f} s, {:.0f} MB", seconds, peak_megabytes); }
};

// The time and memory of warpsweep with these words, which must end with this status.
Footprint footprint(const Sandbox& box, Strings words, int status = 0);

double median(std::vector<double> values);

// Notes the benchmark as skipped if so.
bool lacks_gpu();
// Runs a sweep in which every row must be timed. With WARPSWEEP_KEEP set to a folder, its rows are added to
// benchmarks.csv there.
Rows timed(const std::string& yaml);
Row fastest(const Rows& rows, const Cells& cells);

// `ours` is at most 1% slower than `peer`, or within the 0.2 us in which medians move between processes.
void report_tie(const std::string& what, const Row& ours, const Row& peer);
void report_ceiling(const std::string& what, const Row& row, int least_pct);
void report_speed_up(const std::string& what, const Row& ours, const Row& peer, int least);
std::string time_and_block(const Row& row);

}  // namespace warpsweep::test
