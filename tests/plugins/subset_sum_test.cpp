#include "support/families.hpp"

namespace warpsweep::test {
namespace {

Row run_on_cpu(const std::string& axes) {
  // Under the sanitizers, a search of 64 values takes over a minute.
  const std::string patient = "measure: {samples: 1, timeout: 10min}\n";
  return only(Sandbox().measure(patient + "plugin: subset_sum\naxes: {variant: cpu, " + axes + "}"));
}

std::string answer(const std::string& axes) {
  const Row row = run_on_cpu(axes);
  CHECK(row["status"] == "ok");
  return std::string(row["answer"]);
}

}  // namespace

TEST_CASE("subset_sum: known answers") {
  CHECK(answer("size: 28, target: 2000") == "subset=none");
  CHECK(answer("size: 28, target: 406") == "subset=268435455");
  CHECK(answer("size: 64, target: 2080") == "subset=18446744073709551615");
  CHECK(answer("size: 40, target: 400") == "subset=268435423");  // 1 to 28 without 6, of many solutions.
  for (const std::string task : {"task: search, ", "task: table, "}) {
    CHECK(answer(task + "values: [3, -5, 0, 3, 7], target: 0") == "subset=0");
    CHECK(answer(task + "values: [3, -5, 0, 3, 7], target: 1") == "subset=11");
    CHECK(answer(task + "values: [3, -5, 0, 3, 7], target: -2") == "subset=3");
    CHECK(answer(task + "values: [3, -5, 0, 3, 7], target: 4") == "subset=none");
  }
}

TEST_CASE("subset_sum: the table holds each subset's sum") {
  const Sandbox box;
  const Row row =
      only(box.measure(quick + "plugin: subset_sum\naxes: {variant: cpu, task: table, values: [1, -10, 100]}",
                       0, {"--save-buffers", "saved"}));
  CHECK(saved<std::int32_t>(box, row, "sums") == std::vector<std::int32_t>{0, 1, -10, -9, 100, 101, 90, 91});
  CHECK(row["status"] == "ok");
}

TEST_CASE("subset_sum: the search and the table give one answer on hard cases") {
  const Rows rows = Sandbox().measure(subset_sum_cases(), 0, {"--device", "cpu"});
  check_all(rows, "ok");
  for (const Row& table : where(rows, {{"param.task", "table"}, {"param.instance", ""}})) {
    Cells cells = table.point().cells;
    cells["param.task"] = "search";
    CHECK(only(rows, cells)["answer"] == table["answer"]);
  }
}

TEST_CASE("subset_sum: beyond the reference a solution is checked and a none is not") {
  CHECK(run_on_cpu("instance: random, size: 50")["status"] == "ok");
  const Row none = run_on_cpu("instance: random, size: 50, target: 1");
  CHECK(none["status"] == "unchecked");
  CHECK(none["answer"] == "subset=none");
}

TEST_CASE("subset_sum: bad input is refused and a huge table is skipped") {
  const Sandbox box;
  for (const auto& [axes, message] :
       Cells{{"values: [2^62, 2^62]", "overflow 64 bits"},
             {"task: table, values: [-2^30, -2^30, -1]", "overflow the 32 bits"},
             {"values: [1, 2], instance: random", "not both"},
             {"values: [1, 2], size: 3", "which is 2"},
             {"size: 65", "at most 64"}}) {
    const Result result = box.sweep("plugin: subset_sum\naxes: {variant: cpu, " + axes + "}");
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, message);
  }
  for (const std::string size : {"45", "62", "64"}) {
    const Row row = run_on_cpu("task: table, size: " + size);
    CHECK(row["status"] == "skipped");
    CHECK_CONTAINS(row["message"], "of host memory");
  }
}

}  // namespace warpsweep::test
