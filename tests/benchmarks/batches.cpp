#include "benchmarks/scoreboard.hpp"
#include "plan/shards.hpp"
#include "results/csv.hpp"
#include "slurm/submission.hpp"
#include "support/planning.hpp"
#include "worker/timing/series.hpp"

namespace warpsweep::test {
namespace {

constexpr int shard_count = 1000, turns = 50'000;
constexpr const char* million_points = R"(plugin: cpu_faults
axes: {variant: cpu, size: {from: 2^4, to: 2^23, times: 2}, turn: {from: 1, to: 50000}}
measure: {samples: 1})";

double seconds_until_a_row(const Sandbox& box, const Strings& words, const fs::path& output) {
  const double start = steady_seconds();
  const auto process = box.start(words);
  REQUIRE_MESSAGE(eventually([&] { return box.has(output) && !box.rows(output).empty(); }),
                  box.read("started.log"));
  return steady_seconds() - start;
}

// Each size is measured once, and its row repeated for every turn.
Strings write_parts(const Sandbox& box) {
  const Rows measured = box.measure(million_points, 0, {"--set", "turn=1"});
  const auto header = std::make_shared<const Header>(measured[0].header().names());
  Strings parts;
  Rows rows;
  for (const Row& row : measured) {
    Cells cells;
    for (const std::string& name : header->names()) cells[name] = row[name];
    Point point = row.point();
    for (int turn = 1; turn <= turns; ++turn) {
      cells["param.turn"] = point.cells["param.turn"] = std::to_string(turn);
      cells["point"] = point.hash();
      rows.emplace_back(header, cells);
      if (rows.size() < 1000) continue;
      write_table(box.path(parts.emplace_back(fmt::format("{}.csv", parts.size()))), *header, rows);
      rows.clear();
    }
  }
  return parts;
}

}  // namespace

TEST_CASE("batches: a million points in a thousand shards are balanced") {
  const Plan plan = plan_toy(R"(plugin: toy
axes: {variant: flat, size: {from: 2^12, to: 2^31, times: 2}, block: {from: 32, to: 800, step: 32},
       memory: [global, zero-copy], tx: {from: 1, to: 1000}})")
                        .plan;
  REQUIRE(plan.size() == 1'000'000);
  const Shards shards(plan, shard_count);
  double largest = 0;
  double mean = 0;
  for (std::size_t index = 0; index < shard_count; ++index) {
    const auto cost = static_cast<double>(cost_of(plan, shards[index]));
    largest = std::max(largest, cost);
    mean += cost / shard_count;
  }
  report("the largest shard's estimated cost over the mean", fmt::format("{:.3f}", largest / mean), "1.1",
         largest <= 1.1 * mean);
}

TEST_CASE("batches: a task of a million points starts at once") {
  Sandbox box;
  box.write("sweep.yaml", million_points);
  const double shard =
      seconds_until_a_row(box, {"run", "sweep.yaml", "--shard", "0/1000", "-o", "part.csv"}, "part.csv");
  report("run --shard, to its first row", fmt::format("{:.2f} s", shard), "2 s", shard <= 2);

  // Slurm's own time is not the subject.
  for (const char* name : {"slurm/sbatch", "slurm/scontrol"})
    fs::permissions(box.write(name, "#!/bin/sh\necho 1"), fs::perms::owner_all);
  box.environment["PATH"] = fmt::format("{}:{}", box.path("slurm").string(), environment_variable("PATH"));
  box.environment["SLURM_ARRAY_TASK_ID"] = "0";
  const Result submitted = box.run({"slurm", "submit", "sweep.yaml", "--shards", "1000", "-o", "out.csv"});
  REQUIRE_STATUS(submitted, 0);
  report("submitting them", fmt::format("{:.1f} s", submitted.seconds));
  const Submission submission = Submission::latest(box.path("out.csv")).value();
  const double task =
      seconds_until_a_row(box, {"slurm", "task", submission.output, submission.name}, submission.part(0));
  report("a Slurm task, to its first row", fmt::format("{:.2f} s", task), "2 s", task <= 2);
}

TEST_CASE("batches: merging a million rows") {
  const Sandbox box;
  Strings words = write_parts(box);
  words.insert(words.begin(), {"merge", "-o", "merged.csv"});
  for (const Strings& options : {Strings(), Strings{"--sweep", "sweep.yaml"}}) {
    fs::remove(box.path("merged.csv"));
    words.insert(words.end(), options.begin(), options.end());
    const Footprint merged = footprint(box, words);
    CHECK(merged.err.ends_with("merged.csv: 1000000 ok\n"));
    report("merging 1,000 parts" + std::string(options.empty() ? "" : ", with --sweep"), merged.text(),
           "20 s, 2 GB", merged.seconds <= 20 && merged.peak_megabytes <= 2000);
  }
}

}  // namespace warpsweep::test
