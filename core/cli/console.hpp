// Data goes to standard output; progress and messages go to standard error.
#pragma once

#include "model/error.hpp"
#include "model/text.hpp"

namespace warpsweep {

extern const Notice print;
// Aligned columns under the first line. Those that hold only numbers are aligned right.
void print_table(const std::vector<Strings>& lines, std::string_view indent = "");

void print_csv_line(const Strings& cells);

extern const Notice say;  // One line.
// What a plugin printed, less the bytes that would steer a terminal.
void relay(std::string_view text);

bool is_terminal();
// On a terminal, a line that the next message or status overwrites. Empty removes it.
void show_status(std::string_view line);

std::string format_microseconds(double time);  // "4.22 us", "1.27 ms"
std::string format_seconds(double seconds);    // "45 s", "3 min 20 s"

}  // namespace warpsweep
