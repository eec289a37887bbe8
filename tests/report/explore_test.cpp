// Writes the pages that explore_test.py explores in a browser.
#include "python/interpreter.hpp"
#include "report/study.hpp"
#include "results/csv.hpp"
#include "support/reports.hpp"

namespace warpsweep::test {
namespace {

void explore(const Sandbox& box, const std::string& test_class, int tests) {
  const std::optional<Result> result = browse(box, "report/explore_test.py", {test_class});
  if (!result) return;
  REQUIRE_STATUS(*result, 0);
  CHECK_CONTAINS(result->err, fmt::format("Ran {} test", tests));
}

}  // namespace

TEST_CASE("report: in a browser without a network, a search is sorted, filtered and hovered") {
  const Sandbox box;
  std::vector<Cells> rows = each_of(read_table(SOURCE_FOLDER "/results/reference/sgemm.csv").rows, cells_of);
  for (int count = 70'000; Cells & row : rows) {
    row["instructions"] = std::to_string(count += 13);
    row["counter.x.sum"] = std::to_string(count % 100);
  }
  write_rows(box.path("out.csv"), rows);
  box.write("top.csv", box.run(split("best out.csv --top 20 --csv")).out);
  if (make_report(box, {"out.csv"})) explore(box, "Search", 11);
}

TEST_CASE("report: in a browser, two files show old against new with the verdicts of compare") {
  const Sandbox box;
  write_rows(box.path("old.csv"), {timed_row("a", 10), timed_row("b", 100), timed_row("c", 400),
                                   timed_row("d", 20), timed_row("e", 30)});
  // The two kinds of time have to be compared by the single one.
  write_rows(box.path("new.csv"),
             {steady_row("a", 7, 10), steady_row("b", 147, 150), steady_row("c", 197, 200),
              timed_row("d", 0, {{"status", "wrong"}}), steady_row("f", 27, 30)});
  box.write("verdicts.csv", box.run(split("compare old.csv new.csv --csv")).out);
  if (make_report(box, split("old.csv new.csv -o out.html"))) explore(box, "Changes", 2);
}

TEST_CASE("report: in a browser, no plugin hides another's change, and odd values keep their order") {
  const Sandbox box;
  std::vector<Cells> rows;
  for (const std::string& value : split("B A|B A 0.5f 0.125f -1 -10"))
    rows.push_back(
        timed_row("a", 10 + static_cast<double>(rows.size()), {{"plugin", "first"}, {"define.W", value}}));
  rows.push_back(timed_row("a", 10, {{"plugin", "second"}}));
  write_rows(box.path("old.csv"), rows);
  rows.back() = timed_row("a", 0, {{"plugin", "second"}, {"status", "failed"}});
  write_rows(box.path("new.csv"), rows);
  if (make_report(box, split("old.csv new.csv -o out.html"))) explore(box, "Plugins", 3);
}

TEST_CASE("report: in a browser, measured energy opens against time") {
  const Sandbox box;
  write_rows(box.path("out.csv"), {timed_row("baseline", 300, {{"energy_mj", "80"}}),
                                   timed_row("fast", 100, {{"energy_mj", "50"}}),
                                   timed_row("frugal", 120, {{"energy_mj", "40"}})});
  if (make_report(box, {"out.csv"})) explore(box, "Energy", 1);
}

TEST_CASE("report: in a browser, users' text stays text") {
  const Sandbox box;
  const std::string script = "<script>alert(1)</script>";
  const Strings names{"</script>", "<b>x</b><br><u>", R"("it's" &amp; \)", "<a href='x'>y</a>", "$x$ %{y}",
                      "<!--",      "=a | b",          "constructor"};
  std::vector<Cells> rows;
  for (const std::string& name : names) {
    for (const char* size : {"1", "2"})
      rows.push_back(timed_row(name, 5 + static_cast<double>(rows.size()),
                               {{"size", size}, {"plugin", "<i>"}, {"param.a.b[0]<i>", name}}));
  }
  rows.push_back(
      timed_row("a", 0, {{"plugin", "__proto__"}, {"status", "failed"}, {"message", script}, {"run", "r1"}}));
  write_rows(box.path("<i>.csv"), rows);
  box.write("names.txt", join(names, "\n"));
  box.write("<i>.meta.json",
            fmt::format(R"({{"format": 1, "runs": [{{"run": "r1", "description": "{0}", "sweep": "{0}"}}]}})",
                        "</pre>" + script));
  if (make_report(box, {"<i>.csv", "-o", "out.html"})) explore(box, "Text", 2);
}

TEST_CASE("report: in a browser, a page without room for everything says what it leaves out") {
  const PythonBox box("pandas matplotlib plotly jinja2");
  if (box.lacks_python()) return;
  std::vector<Cells> rows;
  for (int tile = 1; tile < 3000; ++tile)
    rows.push_back(tile_row(1024, tile, 10.125 + tile, {{"instructions", "123456"}, {"waves", "0.3"}}));
  rows.push_back(tile_row(1024, 3000, 0, {{"status", "wrong"}}));
  write_rows(box.path("out.csv"), rows);
  write_study(read_results({box.path("out.csv")}, [](std::string_view) {}), box.path());
  constexpr const char* with_less_room = R"(import os, sys
sys.path.insert(0, sys.argv[1])
from warpsweep._report import draw, explorer, page
explorer._MAX_ROWS, explorer._MAX_EXACT_ROWS = 2000, 1000
for name, page._MAX_BYTES in (("rounded.html", 10**8), ("out.html", 0)):
    draw(".", "")
    os.rename("page.html", name))";
  REQUIRE_STATUS(box.execute({box.python(), "-B", "-c", with_less_room, python_package()}), 0);
  explore(box, "Large", 2);
}

}  // namespace warpsweep::test
