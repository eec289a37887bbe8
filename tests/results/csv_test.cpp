#include "results/csv.hpp"

#include <regex>

#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

std::string line_of(const Strings& cells) {
  std::string line;
  append_line(line, cells);
  return line;
}

std::string replaced(const std::string& text, const char* pattern, const char* by) {
  return std::regex_replace(text, std::regex(pattern), by);
}

// Its cells hold no comma, quote or semicolon, so the tests can respell it by plain replacing.
const char* const plain_sweep =
    "plugin: bitmap\naxes: {variant: cpu, size: [2^20, 2^21], density: [0.25, 1e-5]}\nmeasure: {samples: 6}";

}  // namespace

TEST_CASE("csv: text is quoted and escaped and never a formula") {
  CHECK(line_of({"a,b", "say \"hi\"", "é", "-5", "-1.5e3"}) == "\"a,b\",\"say \"\"hi\"\"\",é,-5,-1.5e3\n");
  CHECK(line_of({"=1+1", "+x", "-3 5", "@a", "'a", " =b", "-inf"}) == "'=1+1,'+x,'-3 5,'@a,''a,' =b,'-inf\n");
  CHECK(line_of({std::string("a\n\0\xFF\t", 5), "\\x0a\\x41", "a\\b"}) ==
        "a\\x0a\\x00\\xff\\x09,\\x5cx0a\\x41,a\\b\n");
}

TEST_CASE("csv: any bytes come back as they were") {
  const std::string alphabet("=+-@'\",;\\x4a1. \n\r\t\0\xC3\xA9\xFF", 22);
  std::mt19937_64 random(8);
  for (int trial = 0; trial < 5000; ++trial) {
    Strings cells(1 + random() % 3);
    for (std::string& cell : cells)
      std::generate_n(std::back_inserter(cell), random() % 8,
                      [&] { return alphabet[random() % alphabet.size()]; });
    const std::string line = line_of(cells);
    Strings back;
    CsvReader(line, ',').read(back);
    REQUIRE(back == cells);
    REQUIRE(printable(line) == line.substr(0, line.size() - 1) + "\\x0a");
  }
}

TEST_CASE("csv: awkward text survives a run and its resuming") {
  const Sandbox box;
  const std::string yaml = R"(plugin: cpu_faults
measure: {samples: 1}
axes: {label: ["=cmd|' /C calc'!A0", "a,\"b\"\nc", "nul\0", " padded ", "010"]})";
  const Strings labels{"=cmd|' /C calc'!A0", "a,\"b\"\nc", std::string("nul\0", 4), " padded ", "010"};
  const Rows rows = box.measure(yaml);
  CHECK(column(rows, "param.label") == labels);
  CHECK(column(rows, "answer") == labels);
  CHECK(box.read("out.csv").find(",=") == std::string::npos);
  CHECK_CONTAINS(box.sweep(yaml).err, "measuring 0 points");
}

TEST_CASE("csv: a no-break space in a device's name does not make it another device") {
  const Sandbox box;
  write_rows(box.path("out.csv"), {timed_row("tuned", 1, {{"device", "Some GPU"}})});
  box.write("out.csv", replaced(box.read("out.csv"), "Some GPU", "Some\u00A0GPU"));
  CHECK(only(box.rows())["device"] == "Some GPU");
}

TEST_CASE("csv: a file saved again by a spreadsheet reads the same and resumes") {
  const Sandbox box;
  box.measure(plain_sweep);
  const std::string clean = box.read("out.csv");
  const std::string semicolons = replaced(clean, ",", ";");
  for (const std::string& saved :
       {"\xEF\xBB\xBF" + replaced(clean, "\n", "\r\n"), "sep=;\n" + semicolons,
        replaced(clean, ",", "\t") + "\n\t\t\n",
        replaced(semicolons, ";(\\d+)\\.(\\d+(e\\+\\d+)?)(?=;)", ";$1,$2"),
        replaced(clean, "([^,\n]*),([^\n]*)", "$2,$1"),
        replaced(replaced(clean, ",1e-05,", ",1.00E-05,"), ",(true|false),", ",$1 ,"),
        replaced(clean, ",", ", "), replaced(clean, "param\\.density", "Param.Density"),
        clean.substr(0, clean.size() - 1)}) {
    box.write("out.csv", saved);
    const Result result = box.sweep(plain_sweep);
    CHECK_CONTAINS(result.err, "measuring 0 points");
    const Table table = read_table(box.path("out.csv"));
    CHECK(table.appendable);
    for (const char* name :
         {"plugin", "size", "param.density", "kernel_us", "items_per_s", "converged", "point"}) {
      CHECK_MESSAGE(column(table.rows, name) == column(parse_table(clean, "").rows, name), saved);
    }
  }
}

TEST_CASE("csv: a space after each comma is no part of an answer") {
  const Sandbox box;
  const Rows clean = box.measure(plain_sweep);
  const Rows spaced = box.rows(box.write("spaced.csv", replaced(box.read("out.csv"), ",", ", ")));
  REQUIRE(clean[0]["answer"] == trim(clean[0]["answer"]));
  for (const char* name : {"answer", "message", "param.density"})
    CHECK(column(spaced, name) == column(clean, name));
}

TEST_CASE("csv: a last line that ends in a number without a newline may be torn") {
  const Sandbox box;
  box.measure(plain_sweep);
  const std::string moved = replaced(box.read("out.csv"), "([^,\n]*,[^,\n]*,)([^,\n]*),([^\n]*)", "$1$3,$2");
  CHECK(parse_table(moved, "").rows.size() == 4);
  CHECK(parse_table(moved.substr(0, moved.size() - 2), "").torn);
}

TEST_CASE("csv: a column that a user added is kept") {
  const Sandbox box;
  box.measure(plain_sweep);
  box.write("out.csv", replaced(box.read("out.csv"), "\n", ",notes\n"));
  REQUIRE_STATUS(box.sweep(plain_sweep, {"--set", "size=8", "--set", "density=1"}), 0);
  CHECK(column(box.rows(), "notes") == Strings{"notes", "notes", "notes", "notes", ""});
}

TEST_CASE("csv: damage is named and the file is left alone") {
  const Sandbox box;
  box.measure(plain_sweep);
  const std::string clean = box.read("out.csv");
  for (const auto& [saved, cause] :
       Cells{{replaced(clean, ",2097152,", ",2.1E+06,"), "out.csv:4: '2.1E+06' in column size"},
             {replaced(clean, ",2097152,", ",\"2,097,152\","), "added separators"},
             {replaced(clean, ",0.25,", ",0.3,"), "out.csv:2: the cells that name this point"},
             {replaced(clean, ",ok,", ","), "out.csv:2: this line has"},
             {replaced(clean, ",ok,", ",\"ok,"), "out.csv:2: a quote here runs into"},
             {"My results\n" + clean, "its first line has no column 'plugin'"},
             {"\xFF\xFEp", "UTF-16"}}) {
    box.write("out.csv", saved);
    const Result result = box.sweep(plain_sweep);
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, cause);
    CHECK(box.read("out.csv") == saved);
  }
}

TEST_CASE("metadata: a later format is refused and a damaged file goes to the history") {
  const Sandbox box;
  box.write("out.meta.json", R"({"format": 3, "runs": []})");
  CHECK_CONTAINS(box.sweep("plugin: cpu_faults").err, "has results format 3");
  box.write("out.meta.json", "{\"format\": 1, \"ru");
  REQUIRE_STATUS(box.sweep("plugin: cpu_faults"), 0);
  CHECK(read_file(*fs::directory_iterator(box.path("out.history"))) == "{\"format\": 1, \"ru");
}

TEST_CASE("csv: a file that R has saved, or that cat has joined, reads as the clean one") {
  const Sandbox box;
  const Rows rows = box.measure(
      "plugin: bitmap\naxes: {variant: cpu, size: 2^20, density: [1/3, 1/7]}\nmeasure: {samples: 6}");
  const std::string clean = box.read("out.csv");
  const Strings lines = split(clean, '\n');
  for (const std::string& text :
       {replaced(replaced(replaced(clean, ",(?=,)", ",NA"), "0.3333333333333333", "0.333333333333333"),
                 "0.14285714285714285", "0.142857142857143"),
        join({lines[0], lines[1], lines[0], lines[2], ""}, "\n")}) {
    REQUIRE(text != clean);
    const Table table = parse_table(text, "saved.csv");
    CHECK_FALSE(table.appendable);
    write_table(box.path("back.csv"), *table.header, table.rows);
    CHECK(box.read("back.csv") == clean);
  }
}

TEST_CASE("csv: a path in a user's column is written back as it was") {
  for (const std::string line : {"C:\\x64\\run\n", "C:\\x86\\xC3\\x5C\n"}) {
    Strings cells;
    CsvReader(line, ',').read(cells);
    CHECK(line_of(cells) == line);
  }
}

}  // namespace warpsweep::test
