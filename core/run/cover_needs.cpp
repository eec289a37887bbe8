#include "run/cover_needs.hpp"

#include "cover/cover.hpp"

namespace warpsweep {
namespace {

Point point_of(const Gap& gap, const Workload& workload, const Axes& axes) {
  Point point = gap.candidate->example->point();
  const std::string plugin(point["plugin"]);
  std::erase_if(point.cells, [&](const auto& cell) { return !axes.tunes(plugin, cell.first); });
  for (auto& [column, value] : workload.problems[gap.problem]->winner->point().cells) {
    if (!axes.tunes(plugin, column)) point.cells.emplace(column, value);
  }
  return point;
}

void add_needs(const Cover& cover, std::size_t count, const Axes& axes, CoverNeeds& needs) {
  const Workload& workload = *cover.workload;
  for (const Gap& gap : gaps_of(cover, count)) needs.missing.push_back(point_of(gap, workload, axes));
  for (const std::vector<Cover::Option>& options : cover.options()) {
    if (!options.empty()) needs.chosen.emplace(workload.row_of(options[0].time)["point"]);
  }
}

// Where transfers are timed, `best` ranks by the totals unless it is told otherwise. So that ranking counts
// too.
void add_needs(const Rows& rows, std::size_t count, By searched, CoverNeeds& needs) {
  const Axes axes(rows);
  for (const std::optional<By> by : {std::optional(searched), std::optional<By>()}) {
    const std::vector<Contest> contests = find_best(rows, by);
    for (const Workload& workload : workloads_of(rows, contests, axes))
      add_needs(choose_cover(workload, count), count, axes, needs);
  }
}

}  // namespace

CoverNeeds cover_needs(std::span<const SearchRows> searches) {
  std::map<std::pair<std::size_t, By>, Rows> rows_of_cover;
  for (const SearchRows& search : searches) {
    const SearchSettings& settings = search.space().settings();
    if (settings.cover == 0) continue;
    for (const SearchRows::Result& result : search.all() | std::views::values)
      rows_of_cover[{settings.cover, settings.by}].push_back(result.row);
  }
  CoverNeeds needs;
  for (const auto& [cover, rows] : rows_of_cover) add_needs(rows, cover.first, cover.second, needs);
  return needs;
}

}  // namespace warpsweep
