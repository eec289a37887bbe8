#include "benchmarks/race.hpp"

namespace warpsweep::test {

TEST_CASE("experiments: each takes under a minute") {
  if (lacks_gpu()) return;
  for (const std::string name : {"quickstart", "overlap", "bitmap", "mangle", "string_match", "subset_sum"}) {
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
  const Race race("bitmap", usual_blocks + "size: 2^33, op: [and, or, xor, copy, not, andnot, scan]");
  for (const std::string op : {"and", "or", "xor", "copy", "not", "andnot", "scan"}) {
    const Cells cells{{"param.op", op}};
    report_tie("bitmap " + op, race.best("tuned", cells), race.best("cub", cells));
    report("bitmap " + op, time_and_block(race.best("baseline", cells)));
  }
  report_ceiling("bitmap scan of 8", race.best("tuned", {{"param.op", "scan"}}), 90);
}

TEST_CASE("subset_sum: the table beside the write ceiling") {
  if (lacks_gpu()) return;
  const Race race("subset_sum",
                  usual_blocks + "task: table, size: 28, instance: random, variant: [baseline, tuned]");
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
      if (size == 56)
        report("subset_sum search of 56", time_and_block(race.best("tuned")), "3 ms",
               number(race.best("tuned"), "kernel_us") <= 3000);
      CHECK(race.best("tuned")["answer"] == race.best("cub")["answer"]);
    }
  }
  const Row row = Race("subset_sum", "instance: random, variant: tuned, size: 64").best("tuned");
  report("subset_sum search of 64", time_and_block(row), "2 s", number(row, "kernel_us") <= 2e6);
}

// A search that slices by remainders crowds all of these into one slice, if the factor is its modulus.
TEST_CASE("subset_sum: values with a common factor") {
  if (lacks_gpu()) return;
  const auto time_with = [](std::int64_t factor) {
    std::mt19937_64 random(1);
    Strings values(48);
    for (std::string& value : values)
      value = std::to_string(static_cast<std::int64_t>(random() >> 8) / factor * factor);
    return number(Race("subset_sum", "variant: tuned, values: [" + join(values) + "]").best("tuned"),
                  "kernel_us");
  };
  const double usual_us = time_with(1);
  for (const std::int64_t factor : {8209, 8192, 131101}) {
    const double us = time_with(factor);
    report(fmt::format("subset_sum search of 48 multiples of {}", factor),
           fmt::format("{:.0f} us: {:.2f} times as long as of any values", us, us / usual_us), "1.5 times",
           us <= 1.5 * usual_us);
  }
}

}  // namespace warpsweep::test
