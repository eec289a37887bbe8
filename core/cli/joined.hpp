// What `merge` and a batch's merge job share: reading the parts, and writing their rows with what the user
// should know of them.
#pragma once

#include <span>

#include "results/join.hpp"
#include "results/store.hpp"

namespace warpsweep {

// The rows of all the files, under a header with all their columns.
Table read_parts(std::span<const fs::path> parts);
std::string describe_conflict(const std::pair<Row, Row>& conflict);
// Replaces the store's rows, and adds the parts' runs to its metadata.
void write_joined(Store& store, const Strings& columns, const Joined& joined,
                  std::span<const fs::path> parts);

}  // namespace warpsweep
