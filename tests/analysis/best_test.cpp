#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

Result run_best(const std::vector<Cells>& rows, Strings options = {}) {
  const Sandbox box;
  write_rows(box.path("out.csv"), rows);
  options.insert(options.begin(), {"best", "out.csv"});
  return box.run(options);
}

Rows winners(const std::vector<Cells>& rows, Strings options = {}) {
  options.emplace_back("--csv");
  const Result result = run_best(rows, options);
  REQUIRE_STATUS(result, 0);
  return parse_csv(result.out);
}

}  // namespace

TEST_CASE("best: the winner, its ties and its speed-ups") {
  const std::vector<Cells> rows{
      timed_row("baseline", 300, {{"upload_us", "100"}}),
      timed_row("baseline", 400, {{"upload_us", "100"}, {"block.x", "64"}}),
      timed_row("tuned", 100.1, {{"upload_us", "100"}, {"block.x", "128"}}),
      timed_row("tuned", 100, {{"upload_us", "100"}, {"ceiling_pct", "93.00"}}),
      timed_row("tuned", 101, {{"upload_us", "100"}, {"block.x", "64"}}),
      timed_row("cheat", 1, {{"status", "wrong"}, {"kernel_us", "1"}, {"total_us", "1"}}),
      cpu_row(1000)};
  const Row winner = only(winners(rows));
  CHECK(winner["variant"] == "tuned");
  CHECK(winner["block.x"] == "256");
  CHECK(winner["by"sv] == "total");
  CHECK(winner["tied"sv] == "tuned block=128 memory=global");
  CHECK(number(winner, "speedup_baseline") == 2);
  CHECK(number(winner, "speedup_cpu") == 5);
  CHECK(number(winner, "ceiling_pct") == 93);
  CHECK(number(only(winners(rows, {"--by", "kernel"})), "speedup_baseline") == 3);

  const Result text = run_best(rows);
  for (const char* part : {"toy size=1024", "tuned block=256 memory=global", "2.00x", "5.00x", "93.0%"})
    CHECK_CONTAINS(text.out, part);
  CHECK_CONTAINS(text.err, "left out: 1 wrong");
}

TEST_CASE("best: noise in transfers never decides between two blocks") {
  const Row winner = only(winners({timed_row("a", 10, {{"upload_us", "5050"}}),
                                   timed_row("a", 12, {{"upload_us", "5000"}, {"block.x", "64"}})}));
  CHECK(winner["block.x"] == "256");
  CHECK(winner["ties"sv] == "0");
}

TEST_CASE("best: one slow transfer does not lose a memory mode its win") {
  const Row winner =
      only(winners({timed_row("a", 10, {{"upload_us", "1300"}}), timed_row("b", 11, {{"upload_us", "1000"}}),
                    timed_row("c", 12, {{"upload_us", "1001"}}),
                    timed_row("d", 1200, {{"upload_us", "0"}, {"memory", "zero-copy"}})}));
  CHECK(winner["variant"] == "a");
  CHECK(winner["total_us"] == "1011.000");  // Its kernel with the mode's median upload, which is what won.
}

TEST_CASE("best: the CPU to beat is that of the winner's host") {
  const std::vector<Cells> rows{timed_row("a", 50, {{"upload_us", "50"}}), cpu_row(500),
                                cpu_row(50, {{"device", "faster"}, {"host", "elsewhere"}})};
  CHECK(number(only(winners(rows)), "speedup_cpu") == 5);
  CHECK_CONTAINS(run_best(rows).err, "mix CPU models");
}

TEST_CASE("best: a tie is named although it only lacks a word of the winner") {
  CHECK_CONTAINS(run_best({timed_row("a", 9, {{"upload_us", "1"}, {"memory.c", "pinned"}}),
                           timed_row("a", 9.1, {{"upload_us", "1"}})})
                     .out,
                 "  memory=global\n");
}

TEST_CASE("best: two files with the same contents do not make their parameter a tuning axis") {
  const auto reading = [](const char* file, const char* problem) {
    return timed_row("a", 9, {{"param.file", file}, {"problem", problem}});
  };
  const Result result = run_best({reading("a.txt", "q1"), reading("copy.txt", "q1"), reading("b.txt", "q2")});
  CHECK_CONTAINS(result.out, "toy size=1024 file=a.txt");
  CHECK_CONTAINS(result.out, "toy size=1024 file=b.txt");
}

TEST_CASE("best: totals compete across memory modes, and kernel times within one") {
  const std::vector<Cells> rows{timed_row("a", 10, {{"upload_us", "500"}}),
                                timed_row("a", 200, {{"upload_us", "0"}, {"memory", "zero-copy"}})};
  CHECK(column(winners(rows), "memory") == Strings{"zero-copy"});
  CHECK(column(winners(rows, {"--by", "kernel"}), "memory") == Strings{"global", "zero-copy"});

  const std::vector<Cells> kernels{timed_row("a", 10), timed_row("a", 200, {{"memory", "zero-copy"}})};
  CHECK(column(winners(kernels), "by") == Strings{"kernel", "kernel"});
  const Result refused = run_best(kernels, {"--by", "total"});
  REQUIRE_STATUS(refused, 2);
  CHECK_CONTAINS(refused.err, "use --by kernel");
}

TEST_CASE("best: two series of one kernel whose intervals nearly meet are a tie") {
  CHECK(only(winners({timed_row("a", 60.3, {{"kernel_us_high", "60.5"}}),
                      timed_row("b", 60.9, {{"kernel_us_low", "60.6"}})}))["ties"sv] == "1");
}

TEST_CASE("best: times tie within 0.2 us, or if their intervals overlap") {
  const auto ties = [](double time, const Cells& changes) {
    return only(winners({timed_row("a", 4), timed_row("b", time, changes)}))["ties"sv] == "1";
  };
  CHECK(ties(4.15, {}));
  CHECK_FALSE(ties(4.25, {}));
  CHECK(ties(5, {{"kernel_us_low", "3.9"}}));
  CHECK(ties(4.4, {{"kernel_us_low", ""}, {"kernel_us_high", ""}}));
  CHECK_FALSE(ties(5, {{"kernel_us_low", ""}, {"kernel_us_high", ""}}));
}

TEST_CASE("best: each problem, GPU model and cache state has a winner of its own") {
  const Rows found =
      winners({timed_row("a", 1), timed_row("b", 2), timed_row("b", 3, {{"size", "7"}}),
               timed_row("b", 4, {{"device", "other"}}), timed_row("b", 5, {{"cache", "warm"}}), cpu_row(0.1),
               cpu_row(6, {{"size", "8"}})});
  CHECK(column(found, "kernel_us") == Strings{"1.000", "4.000", "5.000", "3.000", "6.000"});
}

TEST_CASE("best: a define that tunes is part of the winner, and a warning names mixed builds") {
  const Result result =
      run_best({timed_row("a", 9, {{"define.TILE", "16"}}), timed_row("a", 5, {{"define.TILE", "32"}}),
                timed_row("b", 7, {{"define.TILE", "32"}, {"build", "b0000000000000002"}})});
  CHECK_CONTAINS(result.out, "a block=256 memory=global define.TILE=32");
  CHECK_CONTAINS(result.err, "builds");
}

TEST_CASE("best, compare and report: a file without usable rows is refused") {
  const Sandbox box;
  write_rows(box.path("good.csv"), {timed_row("a", 1)});
  write_rows(box.path("header.csv"), {});
  write_rows(box.path("failed.csv"), {timed_row("a", 1, {{"status", "failed"}})});
  box.write("empty.csv", "");
  box.write("other.csv", "name,age\nAda,36\n");
  box.write("sweep.yaml", "plugin: array_sum\n");
  box.write("binary.csv", read_file(program(), 4096));
  for (const char* name :
       {"header.csv", "empty.csv", "other.csv", "sweep.yaml", "binary.csv", "absent.csv", "."}) {
    for (const Strings& words :
         {Strings{"best", name}, {"compare", "good.csv", name}, {"report", name, "-o", "page.html"}}) {
      const Result result = box.run(words);
      REQUIRE_STATUS(result, 2);
      CHECK_CONTAINS(result.err, name);
      CHECK(result.out.empty());
    }
  }
  CHECK_FALSE(box.has("page.html"));
  CHECK_CONTAINS(box.run({"best", "failed.csv"}).err, "has no timed row: 1 failed");
}

TEST_CASE("best: the caveats of every row that a figure rests on stand beside it") {
  const std::vector<Cells> rows{timed_row("tuned", 100, {{"upload_us", "0"}, {"caveats", "weak-check"}}),
                                timed_row("twin", 100.1, {{"upload_us", "0"}, {"caveats", "throttled"}}),
                                timed_row("baseline", 300, {{"upload_us", "0"}, {"caveats", "ungated"}}),
                                timed_row("other", 200, {{"upload_us", "0"}, {"caveats", "shared-gpu"}}),
                                cpu_row(1000, {{"caveats", "busy-host"}})};
  const std::string caveats = "weak-check; baseline: ungated; a rival: throttled shared-gpu; cpu: busy-host";
  CHECK(only(winners(rows))["caveats"] == caveats);
  const std::string text = run_best(rows).out;
  CHECK_CONTAINS(text, caveats);
  CHECK_CONTAINS(text, "twin block=256 (throttled)");
}

}  // namespace warpsweep::test
