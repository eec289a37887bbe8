// Data goes to standard output; progress and messages go to standard error. On a terminal, each is fitted to
// its width. A pipe or a file gets every line whole.
#pragma once

#include "model/error.hpp"
#include "model/text.hpp"

namespace warpsweep {

extern const Notice print;  // Prose.
// What people copy, such as commands, CSV and JSON. Its lines are never broken.
void print_verbatim(std::string_view text);
void print_csv_line(const Strings& cells);
// Aligned columns under the first line. tables.hpp says how each of the two is fitted.
void print_table(const std::vector<Strings>& lines, std::string_view indent = "");
void print_list(const std::vector<Strings>& lines, const Strings& labels = {});
// Returns whether all that was printed has been written.
bool flush_output();

extern const Notice say;  // One message.
// What a plugin printed, less the bytes that would steer a terminal.
void relay(std::string_view text);

// How wide a status may be. Nothing if standard error cannot show one.
std::optional<std::size_t> status_width();
// A line that the next message or status overwrites. It is the first of these forms that fits.
void show_status(const Strings& forms);

std::string format_microseconds(double time);  // "4.22 us", "1.27 ms"
std::string format_seconds(double seconds);    // "45 s", "3 min 20 s"

}  // namespace warpsweep
