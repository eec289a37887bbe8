// What the searches that have `cover` still need, once each has spent its budget.
#pragma once

#include "run/search_rows.hpp"

namespace warpsweep {

struct CoverNeeds {
  std::vector<Point> missing;  // A search's space may not have some of them.
  NameSet chosen;              // The hashes of the points that the cover has so far, which are to be audited.
};

CoverNeeds cover_needs(std::span<const SearchRows> searches);

}  // namespace warpsweep
