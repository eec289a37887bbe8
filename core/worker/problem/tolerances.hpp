// Gives a problem's outputs their automatic tolerance, which worker/gpu/margins.hpp explains.
#pragma once

#include "worker/problem/reference.hpp"

namespace warpsweep {

// How far each element of each output of reals has moved when the inputs were nudged.
struct Moves {
  std::vector<Allocation> of_buffer;  // Margins, where the expected values are. Empty if none are known.
  double step = 0;
};

bool has_automatic_tolerance(const Problem& problem, std::size_t buffer);

// The reference has solved the problem. If it fails on nudged inputs or lacks the room, nothing is known to
// move. `before_each_run` is for the heartbeat.
Moves measure_moves(Problem& problem, Reference& reference, const std::function<void()>& before_each_run);

// Gives an output this tolerance, and margins of this share on top. It takes the output's moves.
void allow_for_rounding(Problem& problem, std::size_t buffer, Moves& moves, Tolerance tolerance,
                        double share);

// Works out a filled problem's expected values and their tolerances, and leaves them on the host.
void solve(Problem& problem, Gpu* gpu, bool may_nudge, Heartbeat& heartbeat);

// The time after which an experiment with other inputs has hung, if the usual ones took so long.
inline double patience_after(double seconds) { return 10 + 30 * seconds; }

}  // namespace warpsweep
