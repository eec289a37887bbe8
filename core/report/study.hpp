// What core/analysis has found, as the files from which the Python package draws a report.
#pragma once

#include "analysis/results_file.hpp"
#include "system/files.hpp"

namespace warpsweep {

// Judges the rows, and writes them as rows.csv and study.json, which the package's _report/study.py reads.
void write_study(const std::vector<ResultsFile>& files, const fs::path& folder);

// Compares the second of two files with the first, as `compare` does by default, and writes changes.json for
// _report/changes.py. It writes nothing if no point has a row in both files, since they are then two studies.
void write_changes(std::span<const ResultsFile> files, const fs::path& folder);

}  // namespace warpsweep
