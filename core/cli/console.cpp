#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>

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

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0) != 0x80; }));
}

bool is_quantity(std::string_view text) {
  return text.empty() || text.find_first_of("0123456789") == (text[0] == '-' || text[0] == '+' ? 1 : 0);
}

}  // namespace

const Notice print = [](std::string_view text) {
  start_line();
  std::fwrite(text.data(), 1, text.size(), stdout);
};

void print_table(const std::vector<Strings>& lines, std::string_view indent) {
  std::vector<std::size_t> widths(lines.at(0).size());
  std::vector<bool> numeric(widths.size(), true), used(widths.size(), false);
  for (const Strings& line : lines) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      widths[i] = std::max(widths[i], width_of(printable(line[i])));
      if (&line == lines.data()) continue;
      numeric[i] = numeric[i] && is_quantity(line[i]);
      used[i] = used[i] || !line[i].empty();
    }
  }
  for (const Strings& line : lines) {
    std::string text(indent);
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::string cell = printable(line[i]);
      const std::string padding(widths[i] - width_of(cell), ' ');
      if (used[i]) text.append(numeric[i] ? padding + cell : cell + padding).append("  ");
    }
    print(text.substr(0, text.find_last_not_of(' ') + 1) + "\n");
  }
}

void print_csv_line(const Strings& cells) {
  std::string line;
  append_line(line, cells);
  print(line);
}

const Notice say = [](std::string_view line) {
  std::fflush(stdout);
  start_line();
  write_error(std::string(line) + "\n");
};

void relay(std::string_view text) {
  if (cursor == Cursor::after_status) start_line();
  std::string safe(text);
  std::erase_if(safe, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; });
  write_error(safe);
  if (!safe.empty()) cursor = safe.ends_with('\n') ? Cursor::at_start : Cursor::after_relayed;
}

bool is_terminal() { return isatty(STDERR_FILENO) != 0; }

void show_status(std::string_view line) {
  start_line();
  if (line.empty()) return;
  winsize window{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1;
  write_error(line.substr(0, known ? window.ws_col - 1U : 79U));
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
