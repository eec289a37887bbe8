// Results files as CSV, whose lines hold any bytes, stay on one line, and are never formulas.
#pragma once

#include "model/row.hpp"
#include "system/files.hpp"

namespace warpsweep {

// Append a line with its newline. A row gets the cells of `header`, which need not be its own.
void append_line(std::string& text, const Strings& cells);
void append_line(std::string& text, const Header& header, const Row& row);

bool is_blank(const Strings& cells);

// Reads the records of RFC 4180 text, and undoes what append_line did to each cell.
class CsvReader {
 public:
  enum class End : std::uint8_t { newline, end_of_text, open_quote };

  CsvReader(std::string_view text, char separator) : text_(text), separator_(separator) {}

  bool done() const { return at_ == text_.size(); }
  std::size_t line() const { return line_; }  // Where the latest record began, from 1.
  bool spans_lines() const { return next_line_ > line_ + 1; }
  End read(Strings& cells);

 private:
  bool read_quoted(std::string& cell);

  std::string_view text_;
  char separator_;
  std::size_t at_ = 0;
  std::size_t line_ = 0, next_line_ = 1;
};

// A results file in memory.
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
