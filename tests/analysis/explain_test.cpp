// The rules of `explain`. causes.csv is experiments/causes, run with `counters: true` on an H200. The other
// rows are made up.
#include "analysis/causes.hpp"
#include "results/csv.hpp"
#include "support/kernels.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

// A kernel that streams through DRAM, with `changes` on top.
Cells counted_row(const std::string& variant, double kernel_us, const std::string& changes = "") {
  Cells cells;
  for (const std::string& word :
       split(changes + " limiter=memory dram_bytes=1e8 dram_pct=85 l2_pct=60 l1_pct=20 sm_pct=15 "
                       "tensor_pct=0 active_warps_pct=85 instructions=1e6 threads_per_instruction=32 "
                       "global_sectors=4e6 sectors_per_request=4 local_sectors=0 shared_wavefronts=0 "
                       "bank_conflicts=0 top_stall=long_scoreboard local_bytes=0 waves=60"))
    cells.emplace(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
  return timed_row(variant, kernel_us, cells);
}

Strings causes_between(const std::string& slow_changes, const std::string& fast_changes = "") {
  const Sandbox box;
  write_rows(box.path("out.csv"),
             {counted_row("slow", 400, slow_changes), counted_row("fast", 100, fast_changes)});
  const Rows rows = box.rows();
  return names_of(causes_of_slowness(rows[0], rows[1]));
}

Result explain_rows(const std::vector<Cells>& rows, const Strings& options = {}) {
  const Sandbox box;
  box.write("s.yaml", "plugin: valley");
  write_rows(box.path("results/s.csv"), rows);
  Strings words{"explain", "s.yaml"};
  words.insert(words.end(), options.begin(), options.end());
  return box.run(words);
}

}  // namespace

TEST_CASE("explain: recorded counters give each pair its one cause, and equal kernels none") {
  const Sandbox box;
  box.write("out.csv", read_file(fs::path(SOURCE_FOLDER) / "tests/analysis/causes.csv"));
  check_causes_of_shipped_pairs(box);
}

// Some recorded units are just over `limiting_pct`, so a small change of their share changes the limiter.
TEST_CASE("explain: each pair keeps its cause on a card whose units read a few percent busier or idler") {
  const Sandbox box;
  const Rows recorded = read_table(fs::path(SOURCE_FOLDER) / "tests/analysis/causes.csv").rows;
  for (const double factor : {0.92, 0.97, 1.03}) {
    CAPTURE(factor);
    write_table(box.path("out.csv"), recorded[0].header(), each_of(recorded, [&](const Row& row) {
                  Cells shares;
                  for (const char* unit : {"dram_pct", "l2_pct", "l1_pct", "sm_pct"})
                    shares[unit] = fmt::format("{:.1f}", factor * number(row, unit));
                  return row.with(shares);
                }));
    check_causes_of_shipped_pairs(box);
  }
}

TEST_CASE("explain: the causes that the shipped pairs lack are named too") {
  CHECK(causes_between("limiter=compute sm_pct=90", "limiter=compute sm_pct=70 tensor_pct=70") ==
        Strings{"no tensor cores"});
  CHECK(causes_between("dram_bytes=4e8 global_sectors=1.6e7") == Strings{"memory traffic"});
  CHECK(causes_between("limiter=latency dram_pct=21 l2_pct=15 sm_pct=3.7 active_warps_pct=12") ==
        Strings{"low occupancy"});
}

TEST_CASE("explain: what only looks like a fault is not named") {
  CHECK(causes_between("sectors_per_request=16").empty());            // Wider loads.
  CHECK(causes_between("local_bytes=32 local_sectors=100").empty());  // A stack that is hardly used.
  CHECK(causes_between("bank_conflicts=900 shared_wavefronts=1000").empty());
  CHECK(causes_between("waves=0.5").empty());  // It keeps DRAM at its limit all the same.
  CHECK(causes_between("instructions=4e6").empty());
  CHECK(causes_between("global_atomics=100 atomic_pct=3", "global_atomics=0 atomic_pct=0").empty());
  CHECK(causes_between("", "local_bytes=200 local_sectors=9e7 threads_per_instruction=8").empty());
}

TEST_CASE("explain: a grid has too few blocks only beside one that has more") {
  const std::string idle = "limiter=latency dram_pct=1 l2_pct=1 l1_pct=1 sm_pct=1 ";
  const auto causes_beside = [&](const char* grid) {
    return causes_between(idle + "launch_grid=1 waves=0.0002 active_warps_pct=2",
                          idle + fmt::format("launch_grid={} waves=0.004 active_warps_pct=50", grid));
  };
  CHECK(causes_beside("1") == Strings{"low occupancy"});
  CHECK(causes_beside("16") == Strings{"too few blocks"});
}

TEST_CASE("explain: a GPU that does not count its DRAM is not said to be limited by latency") {
  const auto said = [](const std::string& ceiling) {
    return explain_rows(
               {counted_row("one", 100, "limiter=unknown dram_bytes= dram_pct= l2_pct=30 " + ceiling)})
        .out;
  };
  CHECK_CONTAINS(said("ceiling_pct=88"), "limited by memory: DRAM runs at 88% of its measured bandwidth");
  CHECK_CONTAINS(said("ceiling_pct="), "may be limited by DRAM");
  CHECK_CONTAINS(said("ceiling_pct=10"), "limited by latency: the L2 cache runs at 30%");
}

TEST_CASE("explain: rows with counters need no GPU, and the winner is set beside its baseline") {
  const Result result =
      explain_rows({counted_row("other", 200), counted_row("tuned", 100),
                    counted_row("baseline", 400, "sectors_per_request=32 global_sectors=3.2e7 l1_pct=97")});
  REQUIRE_STATUS(result, 0);
  for (const char* part :
       {"A is tuned", "B is baseline", "A is limited by memory: DRAM runs at 85% of its peak.",
        "B is limited by memory: L1", "B takes 4.00 times as long as A.", "Cause: uncoalesced access.",
        "32.0 (against 4.0) sectors", "Advice needs more counters"})
    CHECK_CONTAINS(result.out, part);
  CHECK(result.out.find("is other") == std::string::npos);
}

TEST_CASE("explain: it says so where it finds no difference, or no cause") {
  const Cells first = counted_row("one", 100);
  CHECK_CONTAINS(explain_rows({first, counted_row("twin", 100.9, "dram_bytes=1.01e8")}).out,
                 "the counters show no difference");
  CHECK_CONTAINS(explain_rows({first, counted_row("twin", 100.9, "threads_per_instruction=8")}).out,
                 "They differ in divergence, but that costs nothing here.");
  const std::string unexplained = explain_rows({first, counted_row("twin", 150, "caveats=throttled")}).out;
  CHECK_CONTAINS(unexplained, "The counters show no cause.");
  CHECK_CONTAINS(unexplained, "Only B has the caveat throttled");
}

TEST_CASE("explain: --point chooses the rows, and without a baseline a middling row is shown") {
  const std::vector<Cells> rows{counted_row("a", 100),
                                counted_row("b", 200),
                                counted_row("c", 300),
                                counted_row("d", 400),
                                timed_row("e", 0, {{"status", "wrong"}, {"message", "off by one"}}),
                                cpu_row(900)};
  const auto hash = [&](std::size_t place) { return rows[place].at("point"); };
  CHECK_CONTAINS(explain_rows(rows).out, "B is c");
  CHECK_CONTAINS(explain_rows(rows, {"--point", hash(3)}).out, "B takes 4.00 times as long as A.");
  CHECK_CONTAINS(explain_rows(rows, {"--point", hash(3), "--point", hash(1)}).out,
                 "B takes 2.00 times as long as A.");
  for (const auto& [point, message] :
       Cells{{hash(4), "it is wrong: off by one"}, {hash(5), "a CPU variant"}, {"pzz", "no point of"}}) {
    const Result result = explain_rows(rows, {"--point", point});
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, message);
  }
  CHECK_CONTAINS(explain_rows({cpu_row(900)}).err, "no timed row of a GPU variant");
  CHECK_CONTAINS(explain_rows(rows, {"-o", "none.csv"}).err, "run the sweep first");
}

}  // namespace warpsweep::test
