#include <csignal>

#include "support/workers.hpp"

namespace warpsweep::test {

TEST_CASE("survival: each way to die gets its own row and the next point is ok") {
  const std::vector<Strings> faults{{"segfault", "failed", "in a launch"},
                                    {"abort", "failed", "killed by signal 6 (Aborted) in a launch"},
                                    {"throw", "failed", "exception: thrown on purpose"},
                                    {"exit", "failed", "the worker exited in a launch"},
                                    {"kill", "failed", "killed by signal 9"},
                                    {"hang", "timeout", "killed after 2 s in a launch"},
                                    {"endless_flood", "timeout", "its last output: x"},
                                    {"flood", "ok", ""}};
  std::string yaml = "plugin: cpu_faults\nmeasure: {samples: 2, timeout: 2s}\nsweeps:\n";
  for (std::size_t i = 0; i < faults.size(); ++i)
    yaml += fmt::format("  - axes: {{seed: {}, fault: [{}, none]}}\n", i, faults[i][0]);
  const Sandbox box;
  const Result result = box.sweep(yaml + "  - axes: {judge: [crashing_reference, reference], seed: 99}");
  REQUIRE_STATUS(result, 1);
  const Rows rows = box.rows();
  REQUIRE(rows.size() == 2 * faults.size() + 2);
  for (std::size_t i = 0; i < faults.size(); ++i) {
    CHECK(rows[2 * i]["status"] == faults[i][1]);
    CHECK_CONTAINS(rows[2 * i]["message"], faults[i][2]);
    CHECK_CONTAINS(result.err, faults[i][2]);
    CHECK(rows[2 * i + 1]["status"] == "ok");
  }
  CHECK_CONTAINS(rows[rows.size() - 2]["message"], "while computing the reference");
  CHECK(rows.back()["status"] == "ok");
  CHECK(result.err.size() < 100'000);
}

TEST_CASE("survival: a worker that cannot come back ends the run with status 3") {
  const Sandbox box;
  box.write("s.yaml", "plugin: cpu_faults\naxes: {fault: [none, abort], seed: {from: 1, to: 100}}");
  const Result result =
      box.execute({program_with_later_workers(box, "exit 1"), "run", "s.yaml", "-o", "out.csv"});
  REQUIRE_STATUS(result, 3);
  CHECK_CONTAINS(result.err, "tried 3 times");
  CHECK(column(box.rows(), "status") == Strings{"ok", "failed"});
}

TEST_CASE("survival: each signal stops the run and its worker and trouble is shown as it happens") {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGKILL}) {
    const Sandbox box;
    box.write("s.yaml", "plugin: cpu_faults\naxes: {fault: [throw, none, hang]}");
    std::signal(SIGHUP, SIG_DFL);  // These tests may run under nohup.
    const auto run = box.start({"run", "s.yaml", "-o", "out.csv"});
    REQUIRE(eventually([&] { return rows_so_far(box) == 2; }));
    CHECK_CONTAINS(box.read("started.log"), "thrown on purpose");

    const pid_t worker = children_of(run->id()).at(0);
    if (signal != SIGKILL) kill(worker, signal);  // As a scheduler does.
    kill(run->id(), signal);
    const ProcessExit ending = run->wait_for(std::chrono::seconds(30)).value();
    CHECK((signal == SIGKILL ? ending.signal : ending.status - 128) == signal);
    CHECK(eventually([&] { return !is_alive(worker); }));
    CHECK_MESSAGE(box.rows().size() == 2, "the interrupted point has no row, so it is measured again");
  }
}

TEST_CASE("memory: a point that is too large is skipped with the bytes and no count overflows") {
  const Rows rows =
      Sandbox().measure("plugin: cpu_faults\naxes: {size: [2^42, 2^62, 9223372036854775807, 8]}");
  CHECK(column(rows, "status") == Strings{"skipped", "skipped", "skipped", "ok"});
  CHECK_CONTAINS(rows[0]["message"], "needs 70368744177664 bytes (64 TiB) of host memory");
  CHECK_CONTAINS(rows[0]["message"], "are available");
  CHECK_CONTAINS(rows[1]["message"], "(64 EiB)");
}

TEST_CASE("memory: the tightest control group counts and its file cache is free") {
  const Sandbox box;
  box.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  CHECK(available_memory(box.path()) == 8000 * 1024);

  box.write("proc/self/cgroup", "0::/job/step\n");
  box.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  box.write("sys/fs/cgroup/job/memory.max", "5000\n");
  box.write("sys/fs/cgroup/job/memory.current", "3000\n");
  box.write("sys/fs/cgroup/job/memory.stat", "anon 2000\ninactive_file 700\nactive_file 300\n");
  CHECK(available_memory(box.path()) == 3000);

  box.write("proc/self/cgroup", "5:cpu,cpuacct:/\n4:memory:/job\n");
  box.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "900\n");
  box.write("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "100\n");
  CHECK(available_memory(box.path()) == 800);
}

}  // namespace warpsweep::test
