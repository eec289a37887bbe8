// The choice of a few configurations for many problems.
#include "cover/cover.hpp"

#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

Strings tiles_of_cover(const Sandbox& box, const std::vector<Cells>& rows, const char* count) {
  write_rows(box.path("out.csv"), rows);
  return column(csv_of(box, {"best", "out.csv", "--cover", count, "--csv"}), "define.TILE");
}

// The number of problems that it leaves out, and its cost.
std::pair<int, double> merit_of(const Cover& cover) {
  std::pair<int, double> merit;
  for (const std::vector<Cover::Option>& options : cover.options()) {
    if (options.empty()) ++merit.first;
    if (!options.empty()) merit.second += cover.workload->cost_of(options[0].time.slowdown);
  }
  return merit;
}

}  // namespace

TEST_CASE("cover: two configurations may both differ from the best single one") {
  const Sandbox box;
  CHECK(tiles_of_cover(box, tuned_rows(), "1") == split("16 16"));
  CHECK(box.run(split("best out.csv --overall --csv")).out ==
        box.run(split("best out.csv --cover 1 --csv")).out);
  CHECK(tiles_of_cover(box, tuned_rows(), "2") == split("8 32"));
  CHECK(tiles_of_cover(box, tuned_rows(), "1000") == split("8 32"));
  CHECK_CONTAINS(box.run(split("best out.csv --cover 1")).out,
                 "loses 14.9% in the geometric mean, and at most 20.0%");
  for (const char* options : {"--cover 0", "--cover 2 --overall", "--cover 2 --top 2"})
    REQUIRE_STATUS(box.run(split(fmt::format("best out.csv {}", options))), 2);
}

TEST_CASE("cover: with weights it has the least total time") {
  const Sandbox box;
  const auto with_weights = [](const char* small, const char* large) {
    return each_of(tuned_rows(), [&](Cells row) {
      row["weight"] = row["size"] == "100" ? small : large;
      return row;
    });
  };
  CHECK(tiles_of_cover(box, with_weights("1000", "1"), "1") == split("8 8"));
  CHECK_CONTAINS(box.run(split("best out.csv --cover 1")).out, "By the weights, it loses 2.0% in all");
  CHECK(tiles_of_cover(box, with_weights("20", "1"), "1") == split("16 16"));
  CHECK(tiles_of_cover(box, with_weights("1", "1"), "1") == split("32 32"));
  CHECK(tiles_of_cover(box, with_weights("", "0"), "1") == split("8 8"));
}

TEST_CASE("cover: no problem gets a configuration that was wrong for it") {
  const Sandbox box;
  const Cells wrong{{"status", "wrong"}};
  std::vector<Cells> rows{tile_row(1, 8, 10),  tile_row(1, 16, 0, wrong), tile_row(2, 8, 0, wrong),
                          tile_row(2, 16, 10), tile_row(3, 8, 0, wrong),  tile_row(3, 16, 0, wrong),
                          tile_row(3, 32, 10), tile_row(4, 8, 10),        tile_row(5, 16, 10)};
  CHECK(tiles_of_cover(box, rows, "2") == Strings{"8", "16", "", "8", "16"});
  CHECK_CONTAINS(box.run(split("best out.csv --cover 2")).err, "leaves 1 problem unserved");
  CHECK(tiles_of_cover(box, rows, "3") == split("8 16 32 8 16"));
}

TEST_CASE("cover: it names the missing rows that the rules allow") {
  const Sandbox box;
  const Cells even{{"rules", "size % 2 == 0"}}, any{{"rules", "1"}};
  std::vector<Cells> rows{tile_row(100, 8, 10, even), tile_row(100, 1, 20, any), tile_row(101, 1, 20, any),
                          tile_row(102, 1, 20, any)};
  write_rows(box.path("out.csv"), rows);
  const Result result = box.run(split("best out.csv --cover 2"));
  CHECK_CONTAINS(result.err, "lack 1 row");
  CHECK_CONTAINS(result.err, "TILE=8 on toy size=102\n");
  rows.push_back(tile_row(102, 8, 0, {{"status", "skipped"}}));
  write_rows(box.path("out.csv"), rows);
  CHECK(!has_text(box.run(split("best out.csv --cover 2")).err, "lack"));
}

TEST_CASE("cover: its forecast is for problems that it has not seen") {
  const Sandbox box;
  std::vector<Cells> rows;
  for (int i = 0; i < 12; ++i) {  // Neighbours have opposite winners.
    for (const int tile : {0, 1}) rows.push_back(tile_row(1 << (2 * i), 8 + tile, i % 2 == tile ? 10 : 12));
  }
  write_rows(box.path("out.csv"), rows);
  const std::string text = box.run(split("best out.csv --cover 2")).out;
  CHECK_CONTAINS(text, "tuned problems it loses 0.0%");
  CHECK_CONTAINS(text, "expect it to lose 20.0% in the geometric mean");
}

TEST_CASE("cover: it is as good as the best of all triples, on random times with gaps") {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  int optimal = 0;
  for (int round = 0; round < 50; ++round) {
    Workload workload{.problems = std::vector<const Contest*>(15), .shares = std::vector(15, 1.0)};
    workload.candidates.resize(14);
    for (Workload::Candidate& candidate : workload.candidates) {
      for (std::uint32_t problem = 0; problem < 15; ++problem) {
        const auto place = static_cast<std::uint32_t>(random() % 1000);
        if (random() % 4 != 0) candidate.times.push_back({problem, place, 1 + place / 1000.0});
      }
    }
    const auto* all = workload.candidates.data();
    std::pair least(15, 0.0);
    for (int a = 0; a < 14; ++a) {
      for (int b = 0; b < a; ++b) {
        for (int c = 0; c < b; ++c)
          least = std::min(least, merit_of({&workload, {all + a, all + b, all + c}}));
      }
    }
    const auto [unserved, cost] = merit_of(choose_cover(workload, 3));
    CHECK(unserved == least.first);
    CHECK(cost <= 1.02 * least.second);
    optimal += cost <= least.second + 1e-9 ? 1 : 0;
  }
  CHECK(optimal >= 45);
}

}  // namespace warpsweep::test
