#pragma once

#include "report/study.hpp"

namespace warpsweep {

// Writes one page about these results files, and each figure into the folder `figures` unless that is empty.
// The rows are judged here, by core/analysis. The Python package in scripts/python only draws what it is
// handed.
void write_report(const Strings& names, const fs::path& page, const std::string& figures,
                  const Notice& notice);

}  // namespace warpsweep
