// What `best`, `compare` and the end of a run share.
#pragma once

#include <span>

#include "analysis/best.hpp"

namespace warpsweep {

std::optional<By> parse_by(const std::optional<std::string>& typed);
// An empty optional gives an empty text.
std::string decimal(std::optional<double> number, int places, std::string_view unit = "");
// "4.22 us" or "1.27 mJ", of a figure in the unit of Row::cost().
std::string format_cost(By by, double cost);
// The same as a CSV cell, which is in microseconds or millijoules.
std::string cost_cell(By by, std::optional<double> cost);
// The table of `best`, which also closes a run.
void print_winners(std::span<const Contest> contests, const Axes& axes);
void warn_of_unaudited(std::span<const Contest> contests);

// One line of `--top` or `--cover`.
struct Listed {
  const Contest* contest;
  // The row that supplies the configuration. If `cost` is empty, it comes from another contest, or is null.
  const Row* row = nullptr;
  std::optional<double> cost;
  std::size_t place = 0;

  std::optional<double> slowdown() const {
    const double best = contest->ranks[0].cost;
    return cost && best > 0 ? std::optional(*cost / best) : std::nullopt;
  }
  // What is printed for it. A row that is apart has its single time, and its slowdown is by single times.
  std::optional<double> measured() const {
    return cost ? std::optional(contest->ranks[place - 1].measured) : std::nullopt;
  }
  bool is_apart() const { return cost && contest->by == By::kernel && contest->footing.is_apart(*row); }
  std::string own(std::string_view column) const {
    if (!cost) return "";
    return std::string(contest->footing.has_fallen_back() ? with_single_time(*row)[column] : (*row)[column]);
  }
};

std::vector<Listed> list_top(const std::vector<Contest>& contests, std::size_t count);
void print_listed(const std::vector<Listed>& all, const Axes& axes);
void print_listed_csv(const std::vector<Listed>& all, const Axes& axes, const Strings& identity);

}  // namespace warpsweep
