#pragma once

#include "support/python.hpp"

namespace warpsweep::test {

// Runs `report` with these words, and fails on any warning of Python's. It returns false if the libraries are
// missing, and the test has then been noted as skipped.
bool make_report(const Sandbox& box, Strings words);

// The SVG of all the page's figures.
std::string figures_of(const Sandbox& box, const std::string& page);

// Runs a Python script of tests/ that drives Chromium, with these arguments. Without a browser it returns
// nothing, and the test has then been noted as skipped.
std::optional<Result> browse(const Sandbox& box, const std::string& script, const Strings& arguments);

}  // namespace warpsweep::test
