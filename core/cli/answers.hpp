// What `best`, `compare` and `report` share.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/estimate.hpp"
#include "system/files.hpp"

namespace warpsweep {

struct ResultsFile {
  std::string name;
  Strings columns;
  Rows rows;  // One for each point and device, and at least one.
  Strings warnings;
};

// Says their warnings. Throws InputError for one that is no results file, or has no rows.
std::vector<ResultsFile> read_results(const Strings& names);

std::optional<By> parse_by(const std::optional<std::string>& typed);
// The identity columns of all the files, in the order of a results file.
Strings identity_columns(std::span<const ResultsFile> files);
// Empty for nothing.
std::string decimal(std::optional<double> number, int places, std::string_view unit = "");

}  // namespace warpsweep
