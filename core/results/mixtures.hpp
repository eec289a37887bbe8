// What makes the rows of one file unfit to compare with each other.
#pragma once

#include <optional>
#include <string>

#include "model/row.hpp"

namespace warpsweep {

// A sentence for each plugin that has rows from several builds with the same defines on one device.
Strings mixed_builds(const Rows& rows);
// A sentence, if the rows come from several GPU models.
std::optional<std::string> mixed_gpus(const Rows& rows);
std::optional<std::string> mixed_cpus(const Rows& rows);

}  // namespace warpsweep
