// Decides which configuration solves each problem fastest. `best` and the report only show what is found
// here.
//
// Within a memory mode, kernel time decides, on a Footing. The mode then competes with the total that
// ModeTotals gives its fastest kernel, and that total is the one to show, even if the winner's own row had
// slower or faster transfers.
#pragma once

#include "analysis/axes.hpp"
#include "analysis/footing.hpp"

namespace warpsweep {

// How one memory mode did in a contest.
struct Standing {
  const Row* row;                  // The mode's fastest kernel.
  Estimate time;                   // What the mode competed with.
  const Row* transfers = nullptr;  // By total time, the row whose upload and download stand for the mode's.
  std::vector<const Row*> ties;    // The rows of the slower standings that tie with this one.
};

// A row, and the time or energy with which it competed, in the unit of Row::cost(). By total time, that is
// its single launch and its mode's transfers, but never less than for a row that is ahead of it.
struct Rank {
  const Row* row;
  double cost;
  double kernel_us;  // As its mode's footing ranks it.
  // The figure to show. It is the row's own total, or the single time of a row that is apart, or else `cost`.
  double measured;
};

// A contest ranks the timed rows of one problem, GPU model and cache state. By kernel time or energy, they
// are also of one memory mode. CPU rows compete only where the problem has no timed GPU row.
struct Contest {
  By by = By::kernel;
  const Row* winner = nullptr;
  double kernel_us = 0;
  std::optional<double> total_us;
  Footing footing;                  // That of the winner's memory mode, and of `kernel_us`.
  std::vector<const Row*> ties;     // The fastest comes first.
  std::vector<Standing> standings;  // The fastest comes first.
  std::vector<Rank> ranks;          // Of all its rows. The winner comes first, and the others by their times.
  std::optional<double> over_baseline;  // The winner's speed-up over the best row of the variant `baseline`.
  std::optional<double> over_cpu;       // Its speed-up over the CPU, by total time.
  std::optional<int> lead_over_cpu;  // By the contest's own time: 1 if the GPU wins, 0 for a tie, or else -1.
  // The caveats of the winner, of the rows that its speed-ups are over, and of disturbed rivals: "ungated;
  // cpu: busy-host".
  std::string caveats;
};

// Without `by`, rows with a total compete by it, and a memory mode with a row that has none by kernel time. A
// mode that was searched by energy competes by that.
std::vector<Contest> find_best(const Rows& rows, std::optional<By> by = {});

// The winner's row, with the kind of time that it competed with in `kernel_us`, and rates to match.
Row winner_as_ranked(const Contest& contest);

// The places, from 0, of the first `count` ranks, and then of the best of each variant not among them.
std::vector<std::size_t> leading_places(const Contest& contest, std::size_t count);

}  // namespace warpsweep
