// Pipelined copies beside a loop that an engineer would write, and beside the other memory modes.
#include "benchmarks/round_trip.hpp"
#include "benchmarks/scoreboard.hpp"

namespace warpsweep::test {
namespace {

Overlap best_overlap(std::size_t elements) {
  std::vector<Overlap> ways;
  for (std::size_t chunks = 4; chunks <= 128; chunks *= 2)
    ways.insert(ways.end(), {{chunks, true}, {chunks, false}});
  const std::vector<double> times = overlapped_round_trips_us(elements, ways);
  return ways[static_cast<std::size_t>(std::ranges::min_element(times) - times.begin())];
}

}  // namespace

// Others share the link, so the two take turns.
TEST_CASE("pipelined: array_sum beside a hand-written loop on three streams") {
  if (lacks_gpu()) return;
  for (const int power : {24, 26, 28}) {
    const Overlap way = best_overlap(std::size_t{1} << power);
    std::vector<double> ours, loops;
    std::string chunks;
    for (int turn = 0; turn < 3; ++turn) {
      const Row row =
          only(timed(fmt::format("plugin: array_sum\naxes: {{variant: baseline, size: 2^{}, memory: "
                                 "pipelined}}\nmeasure: {{max_time: 200ms}}",
                                 power)));
      ours.push_back(number(row, "total_us"));
      chunks = row["chunks_used"];
      loops.push_back(overlapped_round_trips_us(std::size_t{1} << power, {way})[0]);
    }
    report(
        fmt::format("pipelined array_sum 2^{}", power),
        fmt::format("{:.0f} us in {} chunks; the loop {:.0f} us in {}, with a {} to a stream: ratio {:.3f}",
                    median(ours), chunks, median(loops), way.chunks,
                    way.stream_has_one_stage ? "stage" : "chunk", median(ours) / median(loops)),
        "1.05", median(ours) <= 1.05 * median(loops));
  }
}

TEST_CASE("pipelined: a kernel that takes as long as its copies, and reads its input many times") {
  if (lacks_gpu()) return;
  const auto measure = [](long reads, const char* modes) {
    return timed(
        fmt::format("plugin: rereading\naxes: {{variant: plain, size: 2^24, reads: {}, memory: "
                    "{}}}\nmeasure: {{max_time: 200ms}}",
                    reads, modes));
  };
  constexpr long trial_reads = 100;
  const Row trial = only(measure(trial_reads, "pinned"));
  const long reads = std::lround(trial_reads * number(trial, "upload_us") / number(trial, "single_us"));
  const Rows rows = measure(reads, "[pinned, pipelined, zero-copy]");
  const auto of = [&](const char* mode, const char* name) {
    return number(only(rows, {{"memory", mode}}), name);
  };
  const double total = of("pipelined", "total_us");
  const double slowest =
      std::max({of("pinned", "upload_us"), of("pinned", "single_us"), of("pinned", "download_us")});
  report(fmt::format("pipelined total of {} reads over the slowest stage", reads),
         fmt::format("{:.0f} us; the stages take {:.0f}, {:.0f} and {:.0f} us: ratio {:.3f}", total,
                     of("pinned", "upload_us"), of("pinned", "single_us"), of("pinned", "download_us"),
                     total / slowest),
         "1.15", total <= 1.15 * slowest);
  for (const char* mode : {"pinned", "zero-copy"})
    report(fmt::format("the same job's {} total", mode),
           fmt::format("{:.0f} us: {:.2f} times as long", of(mode, "total_us"), of(mode, "total_us") / total),
           "longer", of(mode, "total_us") > total);
}

}  // namespace warpsweep::test
