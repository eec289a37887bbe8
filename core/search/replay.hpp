// Runs the search on recorded times, to show what a budget buys.
#pragma once

#include "search/domain.hpp"

namespace warpsweep {

// Measured configurations, all of one problem. Only these are valid.
struct Recording {
  std::vector<SearchAxis> axes;
  std::vector<Configuration> configurations;
  std::vector<std::optional<double>> times;  // A failure has none.

  std::optional<std::size_t> variant_axis;

  // Each line has a cell for each column. A search tries each value of the variants' column first.
  Recording(const std::vector<Strings>& lines, std::vector<std::optional<double>> recorded_times,
            std::optional<std::size_t> variant_column = {});
};

// The indices of the configurations that a search visits, in order. It learns a time only by visiting.
std::vector<std::size_t> replay(const Recording& recording, std::size_t points, std::uint64_t seed);

}  // namespace warpsweep
