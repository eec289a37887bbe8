#include "cli/console.hpp"

#include <unistd.h>

#include <cmath>
#include <cstdio>

#include "cli/screen.hpp"
#include "cli/tables.hpp"
#include "cli/wrapping.hpp"
#include "results/csv.hpp"

namespace warpsweep {
namespace {

enum class Cursor : std::uint8_t { at_start, after_status, after_relayed };
Cursor cursor = Cursor::at_start;

void write_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void start_line() {
  if (cursor != Cursor::at_start) write_error(cursor == Cursor::after_status ? "\r\033[K" : "\n");
  cursor = Cursor::at_start;
}

void write_output(std::string_view text) {
  start_line();
  std::fwrite(text.data(), 1, text.size(), stdout);
}

// A line of prose may be printed in parts, and can be wrapped only once it is complete.
std::string unwrapped;

// Writes that prose, and returns the terminal of standard output.
std::optional<Screen> settle_output() {
  static const bool is_terminal = Screen::of(STDOUT_FILENO).has_value();  // A long CSV asks for each line.
  const std::optional<Screen> screen = is_terminal ? Screen::of(STDOUT_FILENO) : std::nullopt;
  if (!unwrapped.empty()) write_output(screen ? screen->prose(unwrapped) : unwrapped);
  unwrapped.clear();
  return screen;
}

}  // namespace

const Notice print = [](std::string_view text) {
  unwrapped += text;
  if (text.ends_with('\n')) settle_output();
};

void print_verbatim(std::string_view text) { write_output(settle_output() ? harmless(text) : text); }

void print_table(const std::vector<Strings>& lines, std::string_view indent) {
  const std::optional<Screen> screen = settle_output();
  write_output(screen ? screen->painted(fitted_table(lines, indent, screen->width))
                      : whole_table(lines, indent));
}

void print_list(const std::vector<Strings>& lines, const Strings& labels) {
  const std::optional<Screen> screen = settle_output();
  write_output(screen ? screen->painted(fitted_list(lines, labels, screen->width)) : whole_table(lines, ""));
}

bool flush_output() {
  settle_output();
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
}

void print_csv_line(const Strings& cells) {
  std::string line;
  append_line(line, cells);
  print_verbatim(line);
}

const Notice say = [](std::string_view line) {
  flush_output();
  start_line();
  const std::optional<Screen> screen = Screen::of(STDERR_FILENO);
  write_error((screen ? screen->message(line) : std::string(line)) + "\n");
};

void relay(std::string_view text) {
  if (cursor == Cursor::after_status) start_line();
  std::string safe(text);
  std::erase_if(safe, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; });
  write_error(safe);
  if (!safe.empty()) cursor = safe.ends_with('\n') ? Cursor::at_start : Cursor::after_relayed;
}

// A line that reached the last column would move the cursor to the next on some terminals.
std::optional<std::size_t> status_width() {
  const std::optional<Screen> screen = Screen::of(STDERR_FILENO);
  return screen && screen->has_cursor ? std::optional(screen->width - 1) : std::nullopt;
}

void show_status(const Strings& forms) {
  const std::size_t width = status_width().value_or(0);
  const std::string* line =
      find_where(forms, [&](const std::string& form) { return width_of(form) <= width; });
  if (line == nullptr) return;
  start_line();
  write_error(*line);
  cursor = Cursor::after_status;
}

std::string format_microseconds(double time) {
  if (time < 1e3) return fmt::format("{:.2f} us", time);
  return time < 1e6 ? fmt::format("{:.3f} ms", time / 1e3) : fmt::format("{:.3f} s", time / 1e6);
}

std::string format_seconds(double seconds) {
  const long whole = std::lround(seconds);
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace warpsweep
