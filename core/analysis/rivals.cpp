#include "analysis/rivals.hpp"

namespace warpsweep {
namespace {

Rivals winner_and_rival(const Contest& contest) {
  Rivals others;
  for (const Rank& each : contest.ranks) {
    if (each.row != contest.winner && memory_mode(*each.row) == memory_mode(*contest.winner))
      others.push_back(each.row);
  }
  if (others.empty()) return {contest.winner};
  // More chunks lengthen the kernel time, which would hide what the kernels themselves do differently.
  const auto is_cut_otherwise = [&](const Row* row) {
    return (*row)[chunks_column] != (*contest.winner)[chunks_column];
  };
  if (!std::ranges::all_of(others, is_cut_otherwise)) std::erase_if(others, is_cut_otherwise);
  const auto baseline =
      std::ranges::find(others, "baseline", [](const Row* row) { return (*row)["variant"]; });
  const bool is_contrast = baseline != others.end() && (*contest.winner)["variant"] != "baseline";
  return {contest.winner, is_contrast ? *baseline : others[others.size() / 2]};
}

}  // namespace

std::vector<Rivals> usual_rivals(const std::vector<Contest>& contests) {
  std::vector<Rivals> all;
  for (const Contest& contest : contests) {
    if (contest.winner->on_gpu()) all.push_back(winner_and_rival(contest));
  }
  return all;
}

Rivals rivals_of(const Row& row, const std::vector<Contest>& contests) {
  for (const Contest& contest : contests) {
    if (contest.winner == &row) return winner_and_rival(contest);
    if (std::ranges::count(contest.ranks, &row, &Rank::row) != 0) return {contest.winner, &row};
  }
  return {&row};
}

}  // namespace warpsweep
