// The files of tests/compatibility/v1, v1.1 or v1.2. They are never edited: a later release must work with
// them as they are.
#pragma once

#include "support/sandbox.hpp"

namespace warpsweep::test {

// A sandbox that holds a copy of them. results.csv has the rows of their sweeps, from an H100 or an H200.
class Version1 : public Sandbox {
 public:
  explicit Version1(const char* folder = "v1");

  // Takes the changelog's upgrade step for the file that fills a buffer of sweep.yaml, and gives its rows in
  // results.csv the new name.
  void rename_raw_file();
  // Checks that each row has the problem, status and answer that results.csv has for its point.
  void check_as_stored(const Rows& measured) const;
  // Runs this variant of the plugin that was built against the version 1 headers, and checks its rows.
  void check_library(std::string_view variant) const;

 private:
  Rows stored_;
};

// Checks that each command declares its options, which are separated by spaces.
void check_options(const Cells& by_command);
// Checks that the rows have each of the columns, whose names are separated by spaces.
void check_columns(const Rows& rows, std::string_view columns);

}  // namespace warpsweep::test
