// What is made of a tuning run: its leaders, one choice for all problems, and a comparison.
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

Cells searched(Cells row) {
  row.insert({{"search", "3"}, {"search_stage", "confirmed"}});
  return row;
}

}  // namespace

TEST_CASE("best: --top lists the leaders, and then the best of each other variant") {
  const Sandbox box;
  write_rows(box.path("out.csv"), tuned_rows());
  const Rows rows = csv_of(box, {"best", "out.csv", "--top", "2", "--csv"});
  CHECK(column(rows, "define.TILE") == Strings{"8", "16", "", "32", "16", ""});
  CHECK(column(rows, "place") == split("1 2 4 1 2 4"));
  CHECK(rows[4]["slowdown"sv] == "1.2000");
  CHECK_CONTAINS(box.run({"best", "out.csv", "--top", "2"}).out, "20.0%");
  REQUIRE_STATUS(box.run({"best", "out.csv", "--top", "0"}), 2);
}

TEST_CASE("best: --overall minimises the worst slowdown, and passes over what went wrong or is unknown") {
  const Sandbox box;
  std::vector<Cells> rows = tuned_rows();
  const auto overall = [&] {
    write_rows(box.path("out.csv"), rows);
    return csv_of(box, {"best", "out.csv", "--overall", "--csv"});
  };
  rows.push_back(tile_row(100, 64, 10.5));
  CHECK(column(overall(), "define.TILE") == Strings{"16", "16"});
  CHECK(column(overall(), "slowdown") == Strings{"1.1000", "1.2000"});

  rows.push_back(tile_row(7, 16, 0, {{"status", "wrong"}}));
  rows.push_back(tile_row(7, 4, 5));
  rows[0] = tile_row(100, 8, 12);
  CHECK(column(overall(), "define.TILE") == Strings{"32", "32", "32"});
  CHECK(overall().at(2)["slowdown"sv] == "");
  CHECK_CONTAINS(box.run({"best", "out.csv", "--overall"}).err,
                 "no configuration has a time for every problem");
}

TEST_CASE("compare: searches are compared by their winners, and only a problem without one is lost") {
  const Sandbox box;
  const auto verdicts = [&](const std::vector<Cells>& rows, int status) {
    write_rows(box.path("new.csv"), rows);
    const Result result = box.run({"compare", "old.csv", "new.csv", "--csv"});
    REQUIRE_STATUS(result, status);
    return column(parse_csv(result.out), "verdict");
  };
  write_rows(box.path("old.csv"), tuned_rows());
  const Cells small = searched(tile_row(100, 9, 10)), large = searched(tile_row(10000, 33, 80));
  CHECK(verdicts({searched(tile_row(100, 16, 99)), small, large}, 0) == Strings{"same", "faster"});
  CHECK_CONTAINS(box.run({"compare", "old.csv", "new.csv"}).out, "define.TILE=32");
  CHECK(verdicts({small, searched(tile_row(10000, 16, 120))}, 1) == Strings{"same", "slower"});
  CHECK(verdicts({small, searched(tile_row(10000, 5, 0, {{"status", "failed"}}))}, 1) ==
        Strings{"same", "lost"});
  CHECK(verdicts({small, large, searched(tile_row(100, 32, 0, {{"status", "wrong"}}))}, 1) ==
        Strings{"same", "faster", "broken"});

  write_rows(box.path("old.csv"), {small, large});
  CHECK(verdicts({searched(tile_row(100, 1, 10))}, 1) == Strings{"same", "lost"});
  CHECK(verdicts({small, large, searched(tile_row(5, 1, 0, {{"status", "wrong"}}))}, 1) ==
        Strings{"same", "same", "broken"});

  write_rows(box.path("old.csv"), {small, timed_row("baseline", 50, {{"size", "100"}})});
  CHECK(verdicts({small, timed_row("baseline", 90, {{"size", "100"}})}, 1) == Strings{"same", "slower"});
}

TEST_CASE("compare: by total time, a search has the winner that best shows") {
  const Sandbox box;
  const auto row = [](int tile, double kernel_us, const char* upload_us) {
    return searched(tile_row(100, tile, kernel_us, {{"upload_us", upload_us}, {"search", "3 total"}}));
  };
  write_rows(box.path("out.csv"), {row(1, 40, "950"), row(2, 20, "1000"), row(3, 60, "1000")});
  const Row change = only(csv_of(box, {"compare", "out.csv", "out.csv", "--csv"}));
  CHECK(change["define.TILE"] == "2");
  CHECK(change["new_us"sv] == only(csv_of(box, {"best", "out.csv", "--csv"}))["total_us"]);
}

}  // namespace warpsweep::test
