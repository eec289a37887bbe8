#include "support/kernels.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {

TEST_CASE(
    "search: the SGEMM example is right at each point, stops slow ones early, and confirms its winner") {
  const Sandbox box;
  REQUIRE_STATUS(box.run({"run", example("sgemm"), "-o", "out.csv", "--set", "size=1024"}), 0);
  const Rows rows = box.rows();
  CHECK(rows.size() == 150);
  check_all(where(rows, {{"variant", "tiled"}}), "ok");
  const Rows stopped = where(rows, {{"search_stage", "stopped"}});
  CHECK(stopped.size() > 20);
  for (const Row& row : stopped) CHECK(number(row, "checked") >= 3);
  const Row winner = only(csv_of(box, {"best", "out.csv", "--csv"}));
  CHECK(only(rows, {{"point", std::string(winner["point"])}})["search_stage"] == "confirmed");
  CHECK(number(winner, "speedup_baseline") > 2);
}

TEST_CASE("search: by total time, it also chooses the memory mode") {
  const Sandbox box;
  const Rows rows = box.measure(
      "plugin: array_sum\nsearch: {points: 30, minimize: total}\n"
      "axes: {size: 2^22, memory: [global, pinned, zero-copy], block: {from: 32, to: 1024, step: 32}}");
  CHECK(rows.size() == 30);
  check_all(rows, "ok");
  const Row winner = only(csv_of(box, {"best", "out.csv", "--csv"}));
  CHECK(winner["memory"] != "global");
  CHECK(only(rows, {{"point", std::string(winner["point"])}})["search_stage"] == "confirmed");
}

}  // namespace warpsweep::test
