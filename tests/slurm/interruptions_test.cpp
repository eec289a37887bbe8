#include <boost/algorithm/string/replace.hpp>
#include <csignal>

#include "slurm/submission.hpp"
#include "support/cluster.hpp"

namespace warpsweep::test {
namespace {

// Each point takes about 0.2 s.
void write_slow_sweep(const Cluster& cluster, int points) {
  cluster.write("sweep.yaml", fmt::format("plugin: cpu_faults\nmeasure: {{samples: 100}}\n"
                                          "axes: {{variant: cpu, fault: slow, turn: {{from: 1, to: {}}}}}",
                                          points));
}

// Returns the rows that the task has by then.
Rows await_rows(const Cluster& cluster, int task) {
  Rows rows;
  REQUIRE(eventually([&] { return (rows = cluster.task_rows(task)).size() >= 2; }, 60));
  return rows;
}

void check_complete(const Cluster& cluster, int points, const std::vector<Rows>& earlier) {
  const Rows rows = cluster.rows();
  Strings turns;
  for (int turn = 1; turn <= points; ++turn) turns.push_back(std::to_string(turn));
  CHECK(column(rows, "param.turn") == turns);
  check_all(rows, "ok");
  for (const Rows& part : earlier) {
    for (const Row& row : part)
      CHECK(only(rows, {{"point", std::string(row["point"])}})["run"] == row["run"]);
  }
}

std::size_t starts(const Cluster& cluster, int task) {
  return static_cast<std::size_t>(std::ranges::count_if(
      split(cluster.log(task), '\n'),
      [](const std::string& line) { return line.find(" starts on ") != std::string::npos; }));
}

}  // namespace

TEST_CASE("slurm: tasks requeued, warned, killed and cancelled lose no row and double none") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  write_slow_sweep(cluster, 160);
  cluster.write("setup.sh", "echo -n $$ >pid.$SLURM_ARRAY_TASK_ID");
  REQUIRE_STATUS(cluster.submit(4, {"--setup", "setup.sh"}), 0);
  std::vector<Rows> earlier;
  for (int task = 0; task < 4; ++task) earlier.push_back(await_rows(cluster, task));

  cluster.kill(cluster.read("pid.0"));
  REQUIRE_STATUS(cluster.login({"scancel", cluster.task(1)}), 0);
  REQUIRE_STATUS(cluster.login({"scontrol", "requeue", cluster.task(2)}), 0);
  // The last, whose job id is also the whole array's.
  REQUIRE_STATUS(cluster.login({"scancel", "--batch", "--signal=USR1", cluster.task(3)}), 0);
  cluster.drain();
  for (int task = 0; task < 4; ++task) CHECK(starts(cluster, task) == (task < 2 ? 1 : 2));
  CHECK_CONTAINS(cluster.log(3), "goes back into the queue");

  const std::size_t kept = earlier.emplace_back(cluster.rows()).size();
  REQUIRE(kept >= 84);
  REQUIRE(kept < 160);
  const Result status = cluster.slurm({"status", "out.csv"});
  for (const std::string& fact :
       Strings{"FAILED", "CANCELLED", fmt::format("{} done, 0 failed, {} left", kept, 160 - kept)})
    CHECK_CONTAINS(status.out, fact);

  const Result again = cluster.submit(3, {"--wait"});
  REQUIRE_STATUS(again, 0);
  CHECK_CONTAINS(again.err, fmt::format("{} points in 3 tasks; {} rows reused", 160 - kept, kept));
  check_complete(cluster, 160, earlier);
}

TEST_CASE("slurm: a batch that is cancelled whole keeps its rows, with or without its merge job") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  write_slow_sweep(cluster, 60);
  REQUIRE_STATUS(cluster.submit(2), 0);
  std::vector<Rows> earlier{await_rows(cluster, 0), await_rows(cluster, 1)};
  const Result cancelled = cluster.slurm({"cancel", "out"});
  REQUIRE_STATUS(cancelled, 0);
  CHECK_CONTAINS(cancelled.err, "still without a row");
  CHECK(cluster.rows().size() >= 4);

  REQUIRE_STATUS(cluster.submit(1), 0);
  earlier.push_back(await_rows(cluster, 0));
  for (const char* state : {"--state=PENDING", "--state=RUNNING"})
    REQUIRE_STATUS(cluster.login({"scancel", state}), 0);
  cluster.drain();
  REQUIRE_STATUS(cluster.submit(4, {"--wait"}), 0);
  check_complete(cluster, 60, earlier);
}

TEST_CASE("slurm: a task that comes back on another device model keeps its rows") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  write_slow_sweep(cluster, 20);
  REQUIRE_STATUS(cluster.submit(1), 0);
  const Rows earlier = await_rows(cluster, 0);
  REQUIRE_STATUS(cluster.login({"scontrol", "requeuehold", cluster.task(0)}), 0);
  REQUIRE(eventually([&] { return cluster.log(0).find("stopped") != std::string::npos; }));
  const Submission submission = Submission::latest(cluster.path("out.csv")).value();
  for (const fs::path& file : {submission.part(0), submission.numbered(0, "devices")})
    cluster.write(file, boost::replace_all_copy(cluster.read(file), cpu_model(), "another model"));
  REQUIRE_STATUS(cluster.login({"scontrol", "release", cluster.task(0)}), 0);
  cluster.drain();
  check_complete(cluster, 20, {earlier});
}

TEST_CASE("slurm: a task requeues itself at its time limit only if it makes progress") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  write_slow_sweep(cluster, 230);  // Longer than the 40 s by which a limit of a minute is announced.
  cluster.write("stuck.yaml",
                "plugin: cpu_faults\naxes: {variant: cpu, fault: hang}\nmeasure: {timeout: 500s}");
  REQUIRE_STATUS(cluster.submit(1, {"--", "--time=1"}), 0);
  REQUIRE_STATUS(cluster.slurm({"submit", "stuck.yaml", "--shards", "1", "--wait", "--", "--time=1"}),
                 128 + SIGTERM);
  CHECK_CONTAINS(cluster.slurm({"status", "results/stuck.csv"}).out, "TIMEOUT");
  cluster.drain();
  CHECK(starts(cluster, 0) >= 2);
  check_complete(cluster, 230, {});
}

}  // namespace warpsweep::test
