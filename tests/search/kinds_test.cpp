// A search ranks its rows as `best` does, whatever their kinds of time.
#include "analysis/best.hpp"
#include "run/search_rows.hpp"
#include "support/planning.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {

TEST_CASE("search: its leader is the winner that best names, also among times of two kinds") {
  std::mt19937_64 random(5);
  std::uniform_real_distribution<double> share;
  std::set<TimeKind> kinds_of_winners;
  for (const std::string by : {"kernel", "total"}) {
    const Plan plan =
        plan_toy(
            "plugin: toy\naxes: {block: {from: 32, to: 1024, step: 32}}\nsearch: {points: 12, minimize: " +
            by + "}")
            .plan;
    for (int trial = 0; trial < 40; ++trial) {
      SearchSpaces spaces(plan);
      SearchSpace& space = spaces.all()[0];
      SearchRows searched(space);
      Rows rows;
      for (const Configuration& configuration : space.draw(12, 1000)) {
        Cells cells = space.point_of(configuration).cells;
        cells["upload_us"] = "40";
        const double steady_us = 1 + 20 * share(random), single_us = steady_us + 2 + 2 * share(random);
        cells = share(random) < 0.15 ? timed_row("", single_us, cells)
                                     : steady_row("", steady_us, single_us, cells);
        const auto header = std::make_shared<const Header>(each_of(cells, &Cells::value_type::first));
        searched.add(configuration, rows.emplace_back(header, cells));
        const Contest contest = find_best(rows, by == "total" ? By::total : By::kernel).at(0);
        CHECK(searched.best()->second.row["point"] == (*contest.winner)["point"]);
        kinds_of_winners.insert(contest.footing.kind());
      }
    }
  }
  CHECK(kinds_of_winners.size() == 2);
}

}  // namespace warpsweep::test
