#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

// 400 configurations, of which those with x = 5 fail. The optimum is in data row 253.
std::string table(const char* separator = ",", const char* ending = "\n") {
  std::string text = fmt::format("x{0}kind{0}ms{0}y{1}", separator, ending);
  for (int x = 0; x < 20; ++x) {
    for (int y = 0; y < 20; ++y) {
      const std::string time = x == 5 ? ""
                                      : fmt::format("{}{}5", 1 + (x - 12) * (x - 12) + (y - 12) * (y - 12),
                                                    *separator == ';' ? ',' : '.');
      text += fmt::format("{1}{0}same{0}{2}{0}{3}{4}", separator, x, time, y, ending);
    }
  }
  return text;
}

Rows visits(const Sandbox& box, const std::string& text, const char* points = "40") {
  box.write("t.csv", text);
  return csv_of(box, {"replay", "t.csv", "--time", "ms", "--points", points, "--seeds", "2", "--csv"});
}

}  // namespace

TEST_CASE("replay: it finds the optimum, and sees only the times that it has paid for") {
  const Sandbox box;
  const Rows rows = visits(box, table());
  REQUIRE(rows.size() == 80);
  CHECK(where(rows, {{"row", "253"}}).size() == 2);
  CHECK(rows[79]["seed"] == "2");
  CHECK(rows[79]["step"sv] == "40");
  CHECK_CONTAINS(box.run({"replay", "t.csv", "--time", "ms", "--points", "40", "--seeds", "2"}).out,
                 "1.000  1.000");

  const Strings visited = column(rows, "row");
  Strings lines = split(table(), '\n');
  for (std::size_t row = 1; row < lines.size(); ++row) {
    Strings cells = split(lines[row], ',');
    if (!contains(visited, std::to_string(row)))
      lines[row] = fmt::format("{},same,0.001,{}", cells[0], cells.back());
  }
  CHECK(column(visits(box, join(lines, "\n")), "row") == visited);
  CHECK(column(visits(box, "\xEF\xBB\xBF" + table(";", "\r\n") + "\r\n"), "row") == visited);
  CHECK(visits(box, "x,ms\n1,2\n2,\n3,1", "99").size() == 6);
}

TEST_CASE("replay: a results file has a search for each problem, which tries every variant") {
  const Sandbox box;
  std::vector<Cells> rows;
  for (const char* size : {"1", "2"}) {
    rows.push_back(timed_row("rare", 1, {{"size", size}}));
    for (int block = 1; block < 100; ++block)
      rows.push_back(timed_row("usual", 5 + block, {{"size", size}, {"block.x", std::to_string(block)}}));
  }
  write_rows(box.path("out.csv"), rows);
  const Strings visited =
      column(csv_of(box, {"replay", "out.csv", "--points", "3", "--seeds", "1", "--csv"}), "row");
  CHECK(visited.size() == 6);
  CHECK(contains(visited, "1"));
  CHECK(contains(visited, "101"));
}

TEST_CASE("replay: a table that would be misread is refused") {
  const Sandbox box;
  for (const auto& [text, message] : Cells{{"x,time\n1,2", "has no column 'ms'"},
                                           {"x,ms\n1,slow", "t.csv:2: 'slow' is not a time"},
                                           {"x,ms\n1,0", "t.csv:2: the time '0' is not above zero"},
                                           {"x,ms\n1,2\n3", "t.csv:3: this line has 1 cells"},
                                           {",x,ms\n0,1,2", "index=False"},
                                           {"ms,ms\n1,2", "the column 'ms' twice"},
                                           {"x,ms\n1,", "no row with a time"},
                                           {"", "has no column 'ms'"}}) {
    box.write("t.csv", text);
    const Result result = box.run({"replay", "t.csv", "--time", "ms", "--points", "5"});
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, message);
  }
  CHECK_CONTAINS(box.run({"replay", "t.csv", "--points", "5"}).err, "--time");
  std::string with_rates = "x,y,rate,ms\n";
  for (int i = 1; i <= 100; ++i) with_rates += fmt::format("{},{},{},{}\n", i % 10, i / 10, 1.0 / i, i);
  box.write("t.csv", with_rates);
  CHECK_CONTAINS(box.run({"replay", "t.csv", "--time", "ms", "--points", "5"}).err,
                 "column 'rate' counts as an axis");
  REQUIRE_STATUS(box.run({"replay", "t.csv", "--points", "0"}), 2);
}

}  // namespace warpsweep::test
