#include "support/families.hpp"

#include "benchmarks/scoreboard.hpp"

namespace warpsweep::test {
namespace {

// The rows of one problem.
class Race {
 public:
  Race(const std::string& plugin, const std::string& axes)
      : rows_(timed(fmt::format(
            "plugin: {}\nmeasure: {{transfers: false, max_time: 100ms, timeout: 8s}}\naxes: {{{}}}", plugin,
            axes))) {}

  Row best(const char* variant, Cells cells = {}) const {
    cells["variant"] = variant;
    return fastest(rows_, cells);
  }

 private:
  Rows rows_;
};

const std::string blocks = "block: [128, 256, 512, 1024], ";

}  // namespace

TEST_CASE("experiments: each takes under a minute") {
  if (lacks_gpu()) return;
  for (const std::string name : {"quickstart", "bitmap", "mangle", "string_match", "subset_sum"}) {
    const Sandbox box;
    const Result result =
        box.run({"run", installation() / "share/warpsweep/experiments" / (name + ".yaml"), "-o", "out.csv"});
    check_all(box.rows(), "ok");
    report(name + ".yaml", fmt::format("{} rows in {:.1f} s", box.rows().size(), result.seconds), "a minute",
           result.seconds < 60);
  }
}

TEST_CASE("bitmap: tuned beside cub") {
  if (lacks_gpu()) return;
  const Race race("bitmap", blocks + "size: 2^33, op: [and, or, xor, copy, not, andnot, scan]");
  for (const std::string op : {"and", "or", "xor", "copy", "not", "andnot", "scan"}) {
    const Cells cells{{"param.op", op}};
    report_tie("bitmap " + op, race.best("tuned", cells), race.best("cub", cells));
    report("bitmap " + op, time_and_block(race.best("baseline", cells)));
  }
  report_ceiling("bitmap scan of 8", race.best("tuned", {{"param.op", "scan"}}), 90);
}

TEST_CASE("mangle: tuned beside the copy ceiling") {
  if (lacks_gpu()) return;
  const Race race("mangle", blocks + "size: 1GiB, key: [1000, 1798218000, 1800000000]");
  for (const std::string key : {"1000", "1798218000", "1800000000"}) {
    report_ceiling("mangle key " + key, race.best("tuned", {{"param.key", key}}), key == "1000" ? 95 : 85);
    report("mangle key " + key, time_and_block(race.best("baseline", {{"param.key", key}})));
  }
}

TEST_CASE("string_match: tuned beside cub and the read ceiling") {
  if (lacks_gpu()) return;
  std::vector<std::tuple<std::string, std::string, bool>> jobs{
      {"rare word", "pattern: ipsum", true},
      {"absent DNA", "corpus: dna, planted: 0, pattern: GATTACAGATTACC", true},
      {"1% of positions", "pattern: itom, planted: 10486", false}};
  const Sandbox box;
  for (const RealText& text : real_texts(box)) {
    jobs.emplace_back(text.name, fmt::format("text_file: '{}', pattern: {}", text.path.string(), text.word),
                      true);
  }
  for (const auto& [name, axes, reads_only] : jobs) {
    const Race race("string_match", blocks + "size: 1GiB, " + axes);
    const Row tuned = race.best("tuned");
    report_speed_up("string_match " + name, tuned, race.best("cub"), 5);
    if (reads_only) report_ceiling("string_match " + name, tuned, 80);
    report("string_match " + name,
           fmt::format("{}; {}", time_and_block(race.best("baseline")), tuned["answer"]));
  }
}

TEST_CASE("string_match: a text of one letter") {
  if (lacks_gpu()) return;
  for (const std::size_t length : {16UL, 1024UL}) {
    Strings patterns(5, std::string(length, 'a'));
    patterns[1].front() = patterns[2][5] = patterns[3][length / 2] = patterns[4].back() = 'b';
    const Race race(
        "string_match",
        "block: [128, 256], variant: tuned, corpus: repeat, size: 256MiB, pattern: [" + join(patterns) + "]");
    Rows results;
    for (const std::string& pattern : patterns)
      results.push_back(race.best("tuned", {{"param.pattern", pattern}}));
    report_ceiling(fmt::format("string_match {} bytes, matching everywhere", length), results[0], 25);
    const auto slowest = std::ranges::max_element(results.begin() + 1, results.end(), {},
                                                  [](const Row& row) { return number(row, "kernel_us"); });
    report_ceiling(fmt::format("string_match {} bytes, one differing, worst of 4 places", length), *slowest,
                   25);
  }
}

TEST_CASE("subset_sum: the table beside the write ceiling") {
  if (lacks_gpu()) return;
  const Race race("subset_sum",
                  blocks + "task: table, size: 28, instance: random, variant: [baseline, tuned]");
  report_ceiling("subset_sum table of 28", race.best("tuned"), 95);
  report("subset_sum table of 28", time_and_block(race.best("baseline")));
}

TEST_CASE("subset_sum: the search beside cub") {
  if (lacks_gpu()) return;
  // The values have 56 bits, so that a target of size * 2^54 lies in the thick of the sums.
  for (const int size : {28, 48, 56}) {
    for (const std::string& target : {std::string(), fmt::format(", target: {} * 2^54", size)}) {
      const Race race(
          "subset_sum",
          fmt::format("block: [128, 256, 512], instance: random, variant: [tuned, cub], size: {}{}", size,
                      target));
      report_speed_up(fmt::format("subset_sum search of {}, {}", size, race.best("tuned")["answer"]),
                      race.best("tuned"), race.best("cub"), 2);
      CHECK(race.best("tuned")["answer"] == race.best("cub")["answer"]);
    }
  }
  const Row row = Race("subset_sum", "instance: random, variant: tuned, size: 64").best("tuned");
  report("subset_sum search of 64", time_and_block(row), "2 s", number(row, "kernel_us") <= 2e6);
}

}  // namespace warpsweep::test
