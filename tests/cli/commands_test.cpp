#include "support/rows.hpp"

namespace warpsweep::test {

TEST_CASE("commands: help and version succeed and bad usage is status 2") {
  const Sandbox box;
  CHECK_CONTAINS(box.run({"--help"}).out, "plugins");
  CHECK_CONTAINS(box.run({"run", "--help"}).out, "--retry-failed");
  CHECK(box.run({"--version"}).out == "warpsweep " WARPSWEEP_VERSION "\n");
  for (const auto& [words, message] :
       std::map<Strings, std::string>{{{}, "usage:"},
                                      {{"rnu"}, "did you mean 'run'?"},
                                      {{"run"}, "usage: warpsweep run"},
                                      {{"run", "a.yaml", "--frsh"}, "did you mean '--fresh'?"},
                                      {{"plan", "a.yaml", "b.yaml"}, "unexpected argument"},
                                      {{"plan", "none.yaml"}, "cannot read none.yaml"},
                                      {{"plugins", "aray_sum"}, "did you mean 'array_sum'?"}}) {
    const Result result = box.run(words);
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, message);
    CHECK(result.out == "");
  }
}

TEST_CASE("commands: the help of check names one default device") {
  const Sandbox box;
  CHECK_CONTAINS(box.run({"check", "--help"}).out, "(default auto)");
  CHECK_CONTAINS(box.run({"run", "--help"}).out, "(default 0)");
}

TEST_CASE("commands: best, compare and report take a sweep file for its results") {
  const Sandbox box;
  box.write("tuning/x.yaml", "plugin: never_loaded");
  for (const char* command : {"best", "report"}) {
    const Result early = box.run({command, "tuning/x.yaml"});
    REQUIRE_STATUS(early, 2);
    CHECK_CONTAINS(early.err, "there is no results/x.csv; run tuning/x.yaml first");
  }
  write_rows(box.path("results/x.csv"), tuned_rows());
  CHECK(column(csv_of(box, split("best tuning/x.yaml --csv")), "define.TILE") == Strings{"8", "32"});
  CHECK_CONTAINS(box.run(split("compare results/x.csv tuning/x.yaml")).out, "same");
  box.write("other/x.yaml", "plugin: never_loaded");
  CHECK_CONTAINS(box.run(split("compare tuning/x.yaml other/x.yaml")).err, "both stand for results/x.csv");
  CHECK_CONTAINS(box.run(split("best elsewhere/x.yaml")).err, "cannot read elsewhere/x.yaml");
  const Result report = box.run(split("report tuning/x.yaml"));
  if (has_text(report.err, "a report needs Python")) return skip("no Python with the report's libraries");
  REQUIRE_STATUS(report, 0);
  CHECK(box.has("results/x.html"));
}

TEST_CASE("commands: the command that new suggests can be copied") {
  CHECK_CONTAINS(Sandbox().run({"new", "my dir/bar"}).err,
                 "`warpsweep run 'my dir/bar/bar.yaml' --device auto`");
}

TEST_CASE("commands: plugins lists and describes") {
  const Sandbox box;
  CHECK_CONTAINS(box.run({"plugins"}).out, "baseline grid2d tuned cub cpu");
  const std::string text = box.run({"plugins", "Array-Sum"}).out;
  for (const char* part : {"random | cyclic", "4194304", "float32", "2D, default 128x8"})
    CHECK_CONTAINS(text, part);
}

TEST_CASE("commands: plugins are never taken from the working directory") {
  Sandbox box;
  fs::copy_file(fixture("cpu_faults"), box.path("cpu_faults.so"));
  box.environment["WARPSWEEP_PLUGIN_PATH"] = ":";
  REQUIRE_STATUS(box.run({"plugins", "cpu_faults"}), 2);
  REQUIRE_STATUS(box.run({"plugins", "cpu_faults", "--plugin-path", "."}), 0);
  REQUIRE_STATUS(box.run({"plugins", "cpu_faults.so"}), 0);
}

TEST_CASE("commands: devices says that there is no GPU") {
  const Sandbox box;
  CHECK_CONTAINS(box.run({"devices"}).out, "no GPU");
  REQUIRE_STATUS(box.run({"devices", "--ceilings"}), 3);
}

TEST_CASE("commands: plan shows points and counts and hashes") {
  const Sandbox box;
  box.write("s.yaml", "plugin: array_sum\naxes: {variant: [baseline, cpu], size: [8, 16], block: [64, 8x8]}");
  CHECK(box.run({"plan", "s.yaml", "--count"}).out == "4\n");
  CHECK_CONTAINS(box.run({"plan", "s.yaml"}).out,
                 "2 removed: the block has more dimensions than the variant takes");
  const Strings lines = split(box.run({"plan", "s.yaml", "--csv"}).out, '\n');
  REQUIRE(lines.size() == 5);
  CHECK(lines[0] ==
        "plugin,variant,size,block.x,block.y,block.z,memory,cache,seed,param.fill,param.width,point");
  CHECK(lines[1].starts_with("array_sum,baseline,8,64,1,1,global,cold,1,random,,p"));
  CHECK(lines[2].starts_with("array_sum,cpu,8,,,,,,1,random,,p"));
}

TEST_CASE("commands: every shipped experiment plans without a warning") {
  const Sandbox box;
  std::size_t count = 0;
  for (const auto& file : fs::directory_iterator(SOURCE_FOLDER "/experiments")) {
    if (file.path().extension() != ".yaml") continue;
    const Result result = box.run({"plan", file.path(), "--count"});
    REQUIRE_STATUS(result, 0);
    CHECK(result.err == "");
    ++count;
  }
  CHECK(count >= 2);
}

TEST_CASE("build: a folder of core cannot include one that it may not use") {
  const Sandbox box;
  const auto check = [&](const char* line) {
    box.write("sweep/file.cpp", line);
    return box
        .execute({"cmake", "-DFOLDER=" + box.path("sweep").string(), "-DALLOWED=sweep;model", "-P",
                  fs::path(SOURCE_FOLDER) / "cmake/check-includes.cmake"})
        .status;
  };
  CHECK(check("#include \"model/row.hpp\"\n") == 0);
  CHECK(check("#include \"results/csv.hpp\"\n") == 1);
  CHECK(check("#include <cuda_runtime.h>\n") == 1);
}

TEST_CASE("plan: it warns of a variant that takes none of the blocks") {
  const Sandbox box;
  box.write("s.yaml", "{plugin: array_sum, axes: {variant: [baseline, grid2d], block: 32x8}}");
  CHECK(box.run({"plan", "s.yaml", "--count"}).err ==
        "warning: array_sum baseline has no points: every block in the sweep has more dimensions than this "
        "variant supports\n");
}

TEST_CASE("plan: a mistyped installed plugin hides no mistake in its axes") {
  const Sandbox box;
  box.write("s.yaml", "plugin: aray_sum\naxes: {widht: 4}");
  const Result result = box.run({"plan", "s.yaml"});
  REQUIRE_STATUS(result, 2);
  CHECK_CONTAINS(result.err, "did you mean 'array_sum'?");
  CHECK_CONTAINS(result.err, "did you mean 'width'?");
}

}  // namespace warpsweep::test
