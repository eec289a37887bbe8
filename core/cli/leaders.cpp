#include "cli/leaders.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t most_lines = 40;

bool compete(const Row& left, const Row& right) {
  if (left["problem"] != right["problem"] || left["cache"] != right["cache"]) return false;
  return std::ranges::all_of(left.header().names(), [&](const std::string& column) {
    return !column.starts_with("memory") || left[column] == right[column];
  });
}

std::string time_in(const Row& row, std::string_view column) {
  const auto time = row.number(column);
  return time ? format_microseconds(*time) : "";
}

std::string rounded(const Row& row, std::string_view column, std::string_view unit) {
  const auto number = row.number(column);
  return number ? fmt::format("{:.1f}{}", *number, unit) : "";
}

}  // namespace

void Leaders::add(const Row& row) {
  if (!row.number("kernel_us")) return;
  const auto rival = std::ranges::find_if(rows_, [&](const Row& each) { return compete(each, row); });
  if (rival == rows_.end()) {
    rows_.push_back(row);
  } else if (row.number("kernel_us") < rival->number("kernel_us")) {
    *rival = row;
  }
  if (rows_.size() > most_lines) {
    rows_.pop_front();
    dropped_some_ = true;
  }
}

void Leaders::print() const {
  if (rows_.empty()) return;
  std::vector<Names> lines{{dropped_some_ ? "fastest points of the last problems" : "fastest points",
                            "kernel", "total", "GB/s", "of ceiling", "answer"}};
  for (const Row& row : rows_) {
    lines.push_back({row.point().label(), time_in(row, "kernel_us"), time_in(row, "total_us"),
                     rounded(row, "gb_per_s", ""), rounded(row, "ceiling_pct", "%"),
                     printable(row["answer"], 32)});
  }
  print_table(lines);
}

}  // namespace warpsweep
