// A results file in memory.
#pragma once

#include <memory>
#include <string_view>

#include "model/row.hpp"
#include "system/files.hpp"

namespace warpsweep {

struct Table {
  std::shared_ptr<const Header> header;  // Null if the file ends before its header does.
  Rows rows;
  bool torn = false;        // Its last line was cut short, and is left out.
  bool appendable = false;  // It is laid out as warpsweep writes it, and ends in a newline.
};

// Also reads a file as a spreadsheet saves it. Throws InputError for any other text; `name` is for that.
Table parse_table(std::string_view text, std::string_view name);
Table read_table(const fs::path& path);
// Replaces the file in one step.
void write_table(const fs::path& path, const Header& header, const Rows& rows);

}  // namespace warpsweep
