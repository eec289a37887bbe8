// Files of results format version 1, beside the steady times of version 2.
#include "run/stamps.hpp"
#include "support/rows.hpp"
#include "support/version1.hpp"

namespace warpsweep::test {

TEST_CASE("format 1: its rows are compared with steady ones, and drawn beside them, by single times") {
  for (const char* folder : {"v1", "v1.1"}) {
    const Version1 box(folder);
    std::vector<Cells> rows = each_of(box.rows("results.csv"), cells_of);
    for (Cells& cells : rows) {
      if (cells["memory"].empty() || cells["kernel_us"].empty()) continue;
      cells["timing"] = "steady";
      for (const std::string ending : {"", "_low", "_high"})
        cells["single_us" + ending] = std::exchange(cells["kernel_us" + ending], "1.000");
    }
    write_rows(box.path("now.csv"), rows);
    const Rows verdicts = csv_of(box, split("compare results.csv now.csv --csv"));
    CHECK(!where(verdicts, {{"timing", "single"}}).empty());
    for (const Row& line : verdicts) CHECK(contains({"", "1.0000"}, line["ratio"sv]));
    const Result report = box.run(split("report results.csv now.csv -o both.html"));
    REQUIRE_STATUS(report, 0);
    CHECK_CONTAINS(report.err, "now.csv: its single times are shown");
  }
}

TEST_CASE("format 1: a GPU row resumes a sweep of steady or single times, and not one of sustained times") {
  const Row row = only(Version1("v1.1").rows("results.csv"), {{"variant", "tuned"}});
  const auto resumes = [&](const std::string& timing) {
    return Stamp{std::string(row["problem"]), std::string(row["build"]), timing + std::string(row["measure"])}
        .matches(row);
  };
  CHECK(resumes(""));
  CHECK(resumes("timing=single "));
  CHECK_FALSE(resumes("timing=sustained "));
}

TEST_CASE("format 1: a file that is run into becomes one of version 2, and keeps its runs") {
  const Version1 box("v1.1");
  CHECK_CONTAINS(box.read("results.meta.json"), R"("format": 1)");
  box.write("other.yaml", "plugin: array_sum\naxes: {variant: cpu, size: 77}\nmeasure: {samples: 1}");
  REQUIRE_STATUS(box.run(split("run other.yaml -o results.csv")), 0);
  CHECK_CONTAINS(box.read("results.meta.json"), R"("format": 2)");
  CHECK_CONTAINS(box.read("results.meta.json"), box.rows("results.csv").at(0)["run"]);
}

}  // namespace warpsweep::test
