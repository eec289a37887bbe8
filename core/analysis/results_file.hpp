#pragma once

#include <span>

#include "model/row.hpp"

namespace warpsweep {

// A results file as `best`, `compare` and `report` see it.
struct ResultsFile {
  std::string name;
  Strings columns;
  Rows rows;  // There is one for each point and device, and at least one. None is outdated.
  Strings warnings;
  Cells gpu_of_run;  // The UUID of each run's GPU, if the metadata has it.
};

// Passes on the files' warnings. Throws InputError for a file that is not a results file, or has no rows.
std::vector<ResultsFile> read_results(const Strings& names, const Notice& notice);
// The identity columns of all the files, in the order of a results file.
Strings identity_columns(std::span<const ResultsFile> files);

}  // namespace warpsweep
