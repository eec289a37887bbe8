#pragma once

#include "analysis/results_file.hpp"
#include "system/files.hpp"

namespace warpsweep {

// Judges the rows, and writes them as rows.csv and study.json, which scripts/report/study.py reads.
void write_study(const std::vector<ResultsFile>& files, const fs::path& folder);

}  // namespace warpsweep
