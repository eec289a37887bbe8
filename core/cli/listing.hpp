// The tables of `best --top` and `best --overall`.
#pragma once

#include "analysis/overall.hpp"

namespace warpsweep {

// One line of `--top` or `--overall`.
struct Listed {
  const Contest* contest;
  // The row that supplies the configuration. If `cost` is empty, it comes from another contest.
  const Row* row;
  std::optional<double> cost;
  std::size_t place = 0;

  std::optional<double> slowdown() const {
    const double best = contest->ranks[0].cost;
    return cost && best > 0 ? std::optional(*cost / best) : std::nullopt;
  }
  std::string own(std::string_view column) const { return std::string(cost ? (*row)[column] : ""); }
};

std::vector<Listed> list_top(const std::vector<Contest>& contests, std::size_t count);
std::vector<Listed> list_overall(const std::vector<Overall>& choices);
void print_listed(const std::vector<Listed>& all, const Axes& axes);
void print_listed_csv(const std::vector<Listed>& all, const Axes& axes, const Strings& identity);

}  // namespace warpsweep
