// What a cover loses, on its own problems and on ones that it was not tuned for.
#pragma once

#include "cover/tables.hpp"

namespace warpsweep {

// The slowdowns of some problems, each over its own winner.
struct Slowdowns {
  std::vector<double> known;
  std::size_t unknown = 0;  // These got no configuration, or one that has no time for them.

  double geometric_mean() const;
};

Slowdowns slowdowns_of(const Cover& cover);
// The weighted sum of the cover's times, over that of the winners'.
double total_slowdown(const Cover& cover);

// By cross-validation: a few problems at a time are left out, a cover is chosen from the others, and an
// export of that cover is asked for them. It is empty if there are too few problems to tell.
Slowdowns forecast(const Workload& workload, std::size_t count, const ExportedFields& fields);

}  // namespace warpsweep
