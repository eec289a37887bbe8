#pragma once

#include "analysis/results_file.hpp"
#include "system/files.hpp"

namespace warpsweep {

// Judges the rows, and writes them as rows.csv and study.json, which the package's _report/study.py reads.
void write_study(const std::vector<ResultsFile>& files, const fs::path& folder);

// Writes one page about these results files, and each figure into the folder `figures` unless that is empty.
// The rows are judged here, by core/analysis. The Python package in scripts/python only draws what it is
// handed.
void write_report(const Strings& names, const fs::path& page, const std::string& figures,
                  const Notice& notice);

}  // namespace warpsweep
