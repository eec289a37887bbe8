// Rows of code, inputs, rules or values that the user no longer has stay in the file, and never compete.
#include <nlohmann/json.hpp>

#include "support/compilers.hpp"
#include "support/rows.hpp"
#include "support/searches.hpp"
#include "support/winners.hpp"

namespace warpsweep::test {
namespace {

std::string edited_sweep(const std::string& axes, const std::string& more = "") {
  return fmt::format("plugin: own.cu\nmeasure: {{samples: 3}}\naxes: {{data: data.bin, variant: a, {}}}\n{}",
                     axes, more);
}

// The time falls by 2 ms with each step of `a`.
std::string falling_sweep(const std::string& more = "", const std::string& values = "{from: 14, to: 20}") {
  return valley_sweep("", "variant: tiled, scale: 2000, b: 20, a: " + values) + more;
}

void change_rows(const Sandbox& box, const Cells& changes) {
  std::vector<Cells> rows;
  for (const Row& row : box.rows()) rows.emplace_back(changes).merge(cells_of(row));
  write_rows(box.path("out.csv"), rows);
}

std::string winning(const Sandbox& box, const Result& run, std::string_view axis) {
  const Strings points = agreed_winners(box, run);
  REQUIRE(points.size() == 1);
  REQUIRE(printed_winners(run.out).size() == 1);
  return std::string(only(box.rows(), {{"point", points[0]}})[axis]);
}

}  // namespace

TEST_CASE(
    "outdated: after an edit, a row that the run did not cover no longer competes, until the edit is "
    "undone") {
  for (const auto& [edit, cause] : {std::pair(&EditedPlugin::write_source, "code"),
                                    {&EditedPlugin::write_header, "code"},
                                    {&EditedPlugin::write_input, "inputs"}}) {
    const EditedPlugin box;
    const std::string sweep = edited_sweep("define.TILE: [1, 2]");
    const Row first = box.resume(sweep).at(0);
    (box.*edit)(5);
    const Result narrowed = box.sweep(sweep, {"--set", "define.TILE=2,4"});
    CHECK_CONTAINS(narrowed.err, "keeping, but not ranking, 1 outdated row");
    CHECK(winning(box, narrowed, "define.TILE") != "1");
    CHECK(column(competing_rows(box), "define.TILE") == split("2 4"));
    CHECK(only(box.rows(), {{"define.TILE", "1"}})["outdated"] == cause);
    CHECK_CONTAINS(box.run(split("best out.csv")).err, "leaving out 1 outdated row");

    (box.*edit)(1);
    REQUIRE_STATUS(box.sweep(sweep, {"--set", "define.TILE=2"}), 0);
    CHECK(column(competing_rows(box), "define.TILE") == split("1 2"));
    CHECK(only(box.rows(), {{"define.TILE", "1"}})["run"] == first["run"]);
  }
}

TEST_CASE(
    "outdated: a row whose input file is gone does not compete, and other plugins' rows are left alone") {
  const EditedPlugin box;
  box.write("other.bin", "1");
  REQUIRE_STATUS(box.sweep(edited_sweep("u: 1"), {"--set", "data=other.bin"}), 0);
  REQUIRE_STATUS(box.sweep(falling_sweep("", "20")), 0);
  fs::remove(box.path("other.bin"));
  CHECK(column(box.resume(edited_sweep("u: 1")), "outdated") == Strings{"inputs", "", ""});
}

TEST_CASE("outdated: a new rule gives every command the same winner, and a slowdown fails the gate") {
  for (const std::string search : {"", "search: 7\n"}) {
    const Sandbox box;
    CHECK(winning(box, box.sweep(falling_sweep(search)), "param.a") == "20");
    fs::copy_file(box.path("out.csv"), box.path("old.csv"));
    CHECK(contains({"14", "15"},
                   winning(box, box.sweep(falling_sweep(search + "require: a <= 15")), "param.a")));
    change_rows(box, {{"caveats", ""}});  // A busy host would excuse the slowdown.
    CHECK(where(box.rows(), {{"outdated", "rules"}}).size() == 5);
    const Result compared = box.run(split("compare old.csv out.csv"));
    REQUIRE_STATUS(compared, 1);
    CHECK_CONTAINS(compared.out, search.empty() ? "5 lost" : "1 slower");

    const Result again = box.sweep(falling_sweep(search));
    CHECK_CONTAINS(again.err, "measuring 0 points");
    CHECK(winning(box, again, "param.a") == "20");
  }
}

TEST_CASE("outdated: a row outside a --set competes, and one whose value the file has dropped does not") {
  const Sandbox box;
  REQUIRE_STATUS(box.sweep(falling_sweep("", "[14, 19]")), 0);
  CHECK(winning(box, box.sweep(falling_sweep("", "[14, 19]"), {"--set", "a=14"}), "param.a") == "19");
  CHECK(winning(box, box.sweep(falling_sweep("", "[14, 15]")), "param.a") != "19");
  REQUIRE_STATUS(box.sweep(falling_sweep("", "[14, 15]"), {"--set", "a=20"}), 0);
  CHECK(winning(box, box.sweep(falling_sweep("", "[14, 15]")), "param.a") == "20");

  box.write("another.yaml", falling_sweep("", "16"));
  REQUIRE_STATUS(box.run(split("run another.yaml -o out.csv")), 0);
  CHECK(column(competing_rows(box), "param.a") == split("14 15 20 16"));
}

TEST_CASE("outdated: a rule of one entry of `sweeps` says nothing of another entry's rows") {
  const Sandbox box;
  const std::string sweep = R"(plugin: valley
measure: {samples: 1}
axes: {variant: tiled, a: [18, 20]}
sweeps: [{axes: {size: 4}, require: a < 20}, {axes: {size: 8}}])";
  REQUIRE_STATUS(box.sweep(sweep), 0);
  CHECK(column(box.resume(sweep, 0, {"--set", "b=2"}), "outdated") == Strings(6, ""));
}

TEST_CASE("outdated: two sweep files with one output keep their own rules") {
  const Sandbox box;
  const auto run = [&](const char* file, int size, const char* rule) {
    box.write(file, valley_sweep("", fmt::format("variant: tiled, size: {}, a: [18, 20]", size)) + rule);
    REQUIRE_STATUS(box.run({"run", file, "-o", "out.csv"}), 0);
    return column(box.rows(), "outdated");
  };
  run("small.yaml", 4, "");
  CHECK(run("large.yaml", 8, "require: a > 18") == Strings(3, ""));
  CHECK(run("small.yaml", 4, "require: a < 20") == Strings{"", "rules", ""});
  CHECK(run("large.yaml", 8, "require: a > 18") == Strings{"", "rules", ""});
  CHECK(run("copy.yaml", 8, "require: a < 20") == Strings{"", "rules", "rules", ""});
}

TEST_CASE("outdated: sweep files with other flags or folders share an output, until their source is edited") {
  const EditedPlugin box;
  box.write("sweep.yaml", edited_sweep("size: 4, u: 1"));
  box.write("sub/sweep.yaml",
            "plugin: ../own.cu\nmeasure: {samples: 3}\naxes: {data: ../data.bin, variant: a, size: 4, u: 2}");
  box.write("flags.yaml", edited_sweep("size: 8", "compile: {flags: [-O1]}"));
  const auto run = [&](const char* file) {
    REQUIRE_STATUS(box.run({"run", file, "-o", "results/out.csv"}), 0);
    return column(box.rows("results/out.csv"), "outdated");
  };
  run("sub/sweep.yaml");
  run("flags.yaml");
  CHECK(run("sweep.yaml") == Strings(3, ""));
  CHECK(column(box.rows("results/out.csv"), "sweep") ==
        split("../sub/sweep.yaml ../flags.yaml ../sweep.yaml"));
  box.write_header(5);
  CHECK(run("sweep.yaml") == Strings{"code", "code", ""});
}

TEST_CASE("outdated: a sweep answers for the rows of a file that is renamed, and of an older version") {
  for (const bool is_renamed : {true, false}) {
    const Sandbox box;
    box.write("first.yaml", falling_sweep("", "[14, 20]"));
    REQUIRE_STATUS(box.run(split("run first.yaml -o out.csv")), 0);
    if (is_renamed) {
      fs::remove(box.path("first.yaml"));
    } else {
      change_rows(box, {{"sweep", ""}, {"tunes", ""}, {"source", ""}});
    }
    CHECK(winning(box, box.sweep(falling_sweep("", "14")), "param.a") == "14");
  }
}

TEST_CASE("outdated: a problem that is dropped along with its zipped value keeps its winner") {
  const Sandbox box;
  box.measure(valley_sweep("", "variant: tiled, size: [4, 8], a: [18, 20]") + "zip: [size, a]");
  CHECK(column(box.resume(valley_sweep("", "variant: tiled, size: 4, a: 18")), "outdated") == Strings(2, ""));
}

TEST_CASE("outdated: another machine's rows of a built plugin hold, unless this machine had their library") {
  for (const std::string& host : {std::string("elsewhere"), host_name()}) {
    const Sandbox box;
    box.measure(falling_sweep("", "20"));
    change_rows(box, {{"device", "another"}, {"host", host}, {"build", "b0123456789abcdef"}});
    CHECK(box.resume(falling_sweep("", "20")).at(0)["outdated"] == (host == "elsewhere" ? "" : "code"));
  }
}

TEST_CASE("roles: a define that sets a type is a part of the problem, even where it has only its default") {
  const Sandbox box;
  box.write("own.cu", R"(#include <warpsweep/plugin.hpp>
#ifndef REAL
#define REAL float
#endif
WARPSWEEP_PLUGIN(own, "") {
  auto y = plugin.output<REAL>("y", 1);
  plugin.cpu_variant("cpu", [=](const warpsweep::Host& at) { at[y][0] = 1; });
})");
  const std::string sweep = "plugin: own.cu\nmeasure: {samples: 1}\n";
  box.measure(sweep + "axes: {define.REAL: [float, double]}");
  CHECK_CONTAINS(box.sweep(sweep + "axes: {define.REAL: float}").err, "measuring 0 points");
  CHECK(column(box.resume(sweep), "outdated") == Strings(3, ""));
}

TEST_CASE("outdated: merge --sweep marks the rows of an old shard, and counts their points as missing") {
  const EditedPlugin box;
  box.write("sweep.yaml", edited_sweep("size: [4, 8]"));
  REQUIRE_STATUS(box.run(split("run sweep.yaml --shard 0/2 -o 0.csv")), 0);
  box.write_header(4);
  REQUIRE_STATUS(box.run(split("run sweep.yaml --shard 1/2 -o 1.csv")), 0);
  const Result merged = box.run(split("merge 0.csv 1.csv --sweep sweep.yaml -o out.csv"));
  REQUIRE_STATUS(merged, 1);
  CHECK_CONTAINS(merged.err, "missing: edited a size=4");
  CHECK(column(competing_rows(box), "size") == Strings{"8"});
}

TEST_CASE("roles: a tuning parameter that is zipped with the size is still a part of the configuration") {
  const Sandbox box;
  const Result run =
      box.sweep(valley_sweep("", "variant: tiled, size: [4, 8], a: [18, 20]") + "zip: [size, a]");
  CHECK(column(box.rows(), "tunes") == Strings(2, "param.a param.b variant"));
  CHECK(printed_winners(run.out) ==
        Cells{{"valley size=4", "tiled a=18 b=1"}, {"valley size=8", "tiled a=20 b=1"}});
  CHECK_CONTAINS(box.run(split("best out.csv --overall")).err,
                 "no configuration has a time for every problem");
  agreed_winners(box, run);
  const auto exported = nlohmann::json::parse(box.read("winners.json")).at("winners").at(0);
  CHECK(exported.at("problem").dump() == R"({"scale":20,"size":4})");
  CHECK(exported.at("configuration").at("a") == 18);
  CHECK_CONTAINS(box.read("study.json"), R"("tuning":["param.a","param.b"])");
}

}  // namespace warpsweep::test
