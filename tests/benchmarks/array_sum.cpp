#include "benchmarks/scoreboard.hpp"

namespace warpsweep::test {

TEST_CASE("array_sum: tuned beside cub") {
  if (lacks_gpu()) return;
  const Rows rows = timed(R"(
plugin: array_sum
axes: {size: {from: 2^16, to: 2^28, times: 16}, block: [128, 256, 512, 1024, 128x8]}
measure: {transfers: false}
)");
  for (const int power : {16, 20, 24, 28}) {
    const auto best = [&](const char* variant) {
      return fastest(rows, {{"size", std::to_string(1L << power)}, {"variant", variant}});
    };
    report_tie(fmt::format("array_sum 2^{}", power), best("tuned"), best("cub"));
    report(fmt::format("array_sum 2^{}", power),
           fmt::format("{}, {}; tuned at {}% of the ceiling", time_and_block(best("baseline")),
                       time_and_block(best("grid2d")), best("tuned")["ceiling_pct"]));
  }
}

TEST_CASE("array_sum: the shipped experiment in all memory modes") {
  if (lacks_gpu()) return;
  const Sandbox box;
  const Result result =
      box.run({"run", installation() / "share/warpsweep/experiments/array_sum.yaml", "-o", "out.csv"});
  REQUIRE_STATUS(result, 0);
  const Rows rows = box.rows();
  const std::size_t ok = where(rows, {{"status", "ok"}}).size();
  report("array_sum.yaml", fmt::format("{} of {} rows ok in {:.1f} s", ok, rows.size(), result.seconds),
         "all, in a minute", ok == rows.size() && result.seconds < 60);
  double highest = 0;
  for (const Row& row : rows) {
    if (number(row, "size") >= 0x1p24) highest = std::max(highest, row.number("ceiling_pct").value_or(0));
  }
  report("highest ceiling_pct from 2^24 elements, all modes", fmt::format("{:.1f}%", highest), "103% at most",
         highest <= 103);
  for (const char* mode : {"global", "pinned", "zero-copy", "pipelined"}) {
    const Row row = fastest(rows, {{"size", "268435456"}, {"variant", "tuned"}, {"memory", mode}});
    report(fmt::format("array_sum 2^28 host to host, {}", mode),
           fmt::format("{:.1f} ms", number(row, "total_us") / 1e3));
  }
}

}  // namespace warpsweep::test
