#include <boost/algorithm/string/replace.hpp>

#include "slurm/requests.hpp"
#include "slurm/submission.hpp"
#include "support/cluster.hpp"
#include "support/kernels.hpp"
#include "support/planning.hpp"
#include "system/host.hpp"

namespace warpsweep::test {
namespace {

const std::string six_points =
    "plugin: cpu_faults\naxes: {size: {from: 1, to: 6}, variant: cpu}\nmeasure: {samples: 1}";

}  // namespace

TEST_CASE("slurm: eight shards on two nodes give what a local run gives") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  cluster.write("sweep.yaml", R"(measure: {samples: 2}
sweeps:
  - {plugin: string_match, axes: {size: {from: 1Ki, to: 1Mi, times: 2}, pattern: [ipsum, et]}}
  - {plugin: cpu_faults, axes: {fault: [none, wrong, segfault, skip]}})");
  // The first four tasks wait for each other, so that they hold all four GPUs at once.
  cluster.write("setup.sh",
                "\xEF\xBB\xBF"
                "[ -n \"$SLURM_ARRAY_TASK_ID\" ] || return 0\r\n"
                "echo $SLURMD_NODENAME:$CUDA_VISIBLE_DEVICES >>seen\r\n"
                "until [ $(wc -l <seen) -ge 4 ]; do sleep 0.1; done\r\n");
  REQUIRE_STATUS(cluster.run({"run", "sweep.yaml", "--device", "cpu", "-o", "local.csv"}), 1);
  REQUIRE_STATUS(
      cluster.submit(8, {"--device", "cpu", "--setup", "setup.sh", "--wait", "--", "--gres=gpu:1"}), 1);
  for (const char* name : {"point", "problem", "build", "status", "answer"})
    CHECK(column(cluster.rows(), name) == column(cluster.rows("local.csv"), name));

  Strings seen = split(cluster.read("seen"), '\n');
  CHECK(seen.size() == 8);
  seen.resize(4);
  std::ranges::sort(seen);
  CHECK(seen == Strings{"left:0", "left:1", "right:0", "right:1"});
  for (const char* fact :
       {R"("SLURM_ARRAY_TASK_ID": "7")", R"("visible_devices": "1")", "pattern: [ipsum, et]"})
    CHECK_CONTAINS(cluster.read("out.meta.json"), fact);

  const Result status = cluster.slurm({"status", "out.csv"});
  CHECK_CONTAINS(status.out, "26 points: 24 done, 2 failed, 0 left");
  CHECK_CONTAINS(status.out, "out.slurm/logs/" + cluster.task(7) + ".log");
  CHECK_CONTAINS(status.out, "COMPLETED");
  CHECK_CONTAINS(cluster.log(7), "segfault");
}

TEST_CASE("slurm: submitting again measures only what is missing, unless told otherwise") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  cluster.write("sweep.yaml", six_points);
  REQUIRE_STATUS(cluster.submit(50, {"--wait", "--set", "size=2,4"}), 0);
  const std::string first = cluster.read("out.csv");
  const Result again = cluster.submit(3, {"--wait", "--set", "size=2,4"});
  REQUIRE_STATUS(again, 0);
  CHECK_CONTAINS(again.err, "nothing is queued");
  CHECK(cluster.read("out.csv") == first);

  const Result more = cluster.submit(3, {"--wait", "--at-once", "1", "--", "-t", "9"});
  CHECK_CONTAINS(more.err, "4 points in 3 tasks; 2 rows reused");
  CHECK(column(cluster.rows(), "size") == split("1 2 3 4 5 6"));
  for (const std::string& line : split(first, '\n')) CHECK_CONTAINS(cluster.read("out.csv"), line);
  CHECK_FALSE(cluster.has("out.history"));

  const Strings runs = column(cluster.rows(), "run");
  REQUIRE_STATUS(cluster.submit(2, {"--wait", "--fresh"}), 0);
  CHECK(cluster.rows().size() == 6);
  for (const Row& row : cluster.rows()) CHECK_FALSE(contains(runs, row["run"]));
  CHECK(column(cluster.rows(fs::directory_iterator(cluster.path("out.history"))->path()), "run") == runs);
}

TEST_CASE("slurm: a batch that is sent to another device model measures its own rows") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  cluster.write("sweep.yaml", R"(measure: {samples: 1}
sweeps:
  - {plugin: cpu_faults, axes: {size: [1, 2], variant: cpu}}
  - {plugin: valley, axes: {variant: tiled, a: [20, 21, 22, 23], b: 20}, search: 4})");
  REQUIRE_STATUS(cluster.submit(1, {"--wait"}), 0);
  for (const fs::path& file :
       {cluster.path("out.csv"), Submission::latest(cluster.path("out.csv"))->numbered(0, "devices")})
    cluster.write(file, boost::replace_all_copy(cluster.read(file), cpu_model(), "old model"));
  CHECK_CONTAINS(cluster.submit(2, {"--", "--time=9"}).err, "nothing is queued");

  REQUIRE_STATUS(cluster.submit(2, {"--", "-p", "other", "--hold"}), 0);
  CHECK_CONTAINS(cluster.slurm({"status", "out.csv"}).out, "0 done, 0 failed, 6 left");
  REQUIRE_STATUS(cluster.login({"scontrol", "release", cluster.array_job()}), 0);
  cluster.drain();
  CHECK_CONTAINS(cluster.slurm({"status", "out.csv"}).out, "6 done, 0 failed, 0 left");
  for (const std::string& model : Strings{"old model", cpu_model()})
    CHECK(where(cluster.rows(), {{"device", model}}).size() == 6);
  CHECK_CONTAINS(cluster.submit(2, {"--", "-p", "other"}).err, "nothing is queued");
}

TEST_CASE("slurm: tasks reuse the rows of a local run on their own model") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  for (const std::string& sweep :
       Strings{six_points, "plugin: valley\naxes: {variant: tiled, a: [20, 21, 22], b: 20}\nsearch: 3"}) {
    const Strings runs = column(cluster.measure(sweep), "run");
    fs::remove_all(cluster.path("out.slurm"));
    cluster.write("sweep.yaml", sweep);
    REQUIRE_STATUS(cluster.submit(2, {"--wait"}), 0);
    cluster.drain();
    CHECK(column(cluster.rows(), "run") == runs);
    CHECK_CONTAINS(cluster.submit(2).err, "nothing is queued");
  }
}

TEST_CASE("slurm: a refused submission says why, and changes nothing") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  REQUIRE_STATUS(cluster.sweep(six_points), 0);
  const std::string before = cluster.read("out.csv");
  const auto check_refused = [&](const Result& result, int status, const char* cause) {
    REQUIRE_STATUS(result, status);
    CHECK_CONTAINS(result.err, cause);
    CHECK(cluster.read("out.csv") == before);
    CHECK_FALSE(cluster.has("out.slurm"));
    CHECK(cluster.login({"squeue", "--noheader"}).out == "");
  };
  check_refused(cluster.submit(2, {"--omit", "memory"}), 2, "--omit knows no request 'memory'");
  check_refused(cluster.submit(2, {"--fresh", "--", "--partition=nowhere"}), 2, "nvalid partition");
  check_refused(cluster.submit(2, {"--fresh", "--", "--mem=1T"}), 2, "Slurm refused");
  check_refused(cluster.submit(2, {"--", "--array=1-2"}), 2, "use --shards");
  check_refused(cluster.submit(2, {"--set", "fault=nonne"}), 2, "did you mean 'none'");
  check_refused(cluster.submit(2, {"--setup", "absent.sh"}), 2, "cannot read absent.sh");
  check_refused(cluster.submit(2, {"--device", "auto"}), 2, "give --device cpu");
  check_refused(cluster.submit(2, {"--", "--time=5", "modules.sh"}), 2, "goes with --setup");
  check_refused(cluster.submit(0), 2, "1 or more");
  check_refused(cluster.slurm({"status", "out.csv"}), 2, "nothing was submitted");
  check_refused(
      cluster.login({"env", "PATH=/nowhere", program(), "slurm", "submit", "sweep.yaml", "--shards=2"}), 3,
      "sbatch");
  const Result dry = cluster.submit(2, {"--fresh", "--dry-run", "--", "--comment=it's"});
  check_refused(dry, 0, "would queue 6 points in 2 tasks");
  CHECK_CONTAINS(dry.out, R"(--cpus-per-task=4 --mem=1537M '--comment=it'\''s' --parsable)");
}

TEST_CASE("slurm: paths stay paths") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  const std::string odd = R"odd(a b,'c' "d" 100%j %%A $(touch hit) `touch hit`)odd";
  cluster.write(odd + "/" + odd + ".yaml", "plugin: ./mine.so\naxes: {variant: cpu, x_file: [x.bin]}");
  cluster.write(odd + "/x.bin", std::string(400, '\0'));
  cluster.write(odd + "/set up.sh", "echo from ${BASH_SOURCE[0]##*/}; cd /");
  fs::copy_file(fixture("cpu_faults"), cluster.path(odd) / "mine.so");
  const std::string output = odd + "/" + odd + ".csv";
  REQUIRE_STATUS(cluster.slurm({"submit", odd + "/" + odd + ".yaml", "--shards", "2", "-o", output, "--wait",
                                "--setup", odd + "/set up.sh", "--save-buffers", odd + "/saved"}),
                 0);
  const Row row = only(cluster.rows(output), {{"status", "ok"}});
  CHECK(cluster.has(fmt::format("{}/saved/{}/y.npy", odd, row["point"])));
  CHECK_CONTAINS(cluster.read(odd + "/" + odd + ".slurm/logs/1_0.log"), "from set up.sh");
  cluster.drain();
  CHECK_CONTAINS(cluster.read(odd + "/" + odd + ".slurm/logs/1_merge.log"), "1 ok");
  CHECK(cluster.execute({"find", "-name", "hit"}).out == "");
}

TEST_CASE("slurm: edits after submission do not reach queued tasks") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  cluster.write("sweep.yaml", R"(axes: {variant: cpu}
sweeps:
  - {plugin: ./mine.so, axes: {x_file: x.bin}}
  - {plugin: ./mine.so}
  - {plugin: code/own.cu, compile: {flags: [-Iheaders]}, axes: {define.N: [1, 2]}})");
  cluster.write("x.bin", std::string(400, '\0'));
  cluster.write("headers/word.h", "#include \"../word.h\"\n");
  cluster.write("word.h", "#define WORD \"before\"\n");
  cluster.write("code/own.cu", R"(#include <warpsweep/plugin.hpp>
#include <word.h>
#ifndef N
#define N 0
#endif
WARPSWEEP_PLUGIN(own, "") {
  plugin.answer([](const warpsweep::Host&) { return std::string(WORD); });
  plugin.cpu_variant("cpu", [](const warpsweep::Host&) {});
})");
  fs::copy_file(fixture("cpu_faults"), cluster.path("mine.so"));
  REQUIRE_STATUS(cluster.submit(4, {"--", "--hold"}), 0);
  CHECK_CONTAINS(cluster.slurm({"status", "out.csv"}).out, "PENDING (JobHeld");
  const Result twice = cluster.submit(4);
  REQUIRE_STATUS(twice, 3);
  CHECK_CONTAINS(twice.err, "in use by job " + cluster.array_job());

  for (const char* name : {"sweep.yaml", "mine.so", "word.h", "code/own.cu"}) cluster.write(name, "edited");
  fs::remove_all(cluster.path("headers"));
  cluster.write("x.bin", std::string(400, '\1'));
  REQUIRE_STATUS(cluster.login({"scontrol", "release", cluster.array_job()}), 0);
  cluster.drain();
  CHECK(column(cluster.rows(), "answer") == Strings{"", "before", "before"});
  CHECK_CONTAINS(cluster.log(0), "an input file or a linked library has changed");
  CHECK_CONTAINS(cluster.slurm({"status", "out.csv"}).out, "3 done, 0 failed, 1 left");
}

TEST_CASE("slurm: --wait exits as run would on a node that cannot measure") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  cluster.write("sweep.yaml", "plugin: array_sum\naxes: {size: 100}");
  cluster.write("setup.sh", "export CUDA_VISIBLE_DEVICES=");
  REQUIRE_STATUS(cluster.submit(2, {"--wait", "--setup", "setup.sh"}), 3);
  CHECK_CONTAINS(cluster.log(0), "needs a GPU");

  cluster.write("setup.sh", "false");
  REQUIRE_STATUS(cluster.submit(1, {"--wait", "--setup", "setup.sh", "--device", "cpu"}), 3);
  CHECK_CONTAINS(cluster.log(0), "--setup file failed");

  REQUIRE_STATUS(cluster.run({"new", "demo"}), 0);
  cluster.write("setup.sh", "export NVCC_APPEND_FLAGS=--broken");
  REQUIRE_STATUS(cluster.slurm(split(
                     "submit demo/demo.yaml -o out.csv --shards 1 --device cpu --wait --setup setup.sh")),
                 3);
  CHECK_CONTAINS(cluster.log(0), "worked at submission fails on this node");
  CHECK(cluster.rows().empty());
}

TEST_CASE("slurm: --wait shows why a search has ended early") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  cluster.write("sweep.yaml",
                "plugin: valley\nmeasure: {samples: 1}\naxes: {variant: tiled, a: {from: 14, to: 40}, b: "
                "{from: 8, to: 40}}\nsearch: {time: 1min}\n"
                "require: 9 / (a * 100 + b - 3030) < 10");
  const Result failed = cluster.submit(1, {"--wait", "--device", "cpu"});
  REQUIRE_STATUS(failed, 2);
  CHECK_CONTAINS(failed.err, "task 0: sweep.yaml:5:10: error: ");
  CHECK_CONTAINS(failed.err, "divides by zero, where a = 30, b = 30");
}

TEST_CASE("slurm: a second submission measures what a cover lacks across the tasks") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  cluster.write("sweep.yaml", R"(plugin: valley
measure: {samples: 8}
axes: {variant: tiled, size: [1, 2, 20, 21], a: {from: 20, to: 62}, b: 20, scale: 200}
require: a % size == 0
search: {points: 3, cover: 2})");
  for (const bool lacks_rows : {true, false}) {
    REQUIRE_STATUS(cluster.submit(2, {"--wait", "--device", "cpu"}), 0);
    CHECK(has_text(cluster.run(split("best out.csv --cover 2")).err, "lack") == lacks_rows);
  }
}

TEST_CASE("slurm: requests follow the plan, and give way to the user's") {
  const Plan large = plan_toy("plugin: toy\naxes: {size: 2GiB}").plan;
  const auto asked = [&](const Strings& typed, const char* omitted = "") {
    return task_options(large, 1, SbatchChoices::read(typed, omitted));
  };
  CHECK(asked({}) == split("--requeue --signal=B:USR1@20 --cpus-per-task=8 --mem=7680M --gres=gpu:1"));
  CHECK(asked({"--gres", "scratch:9"}).back() == "--gres=gpu:1,scratch:9");
  CHECK(asked({"--gres=none"}).back() == "--gres=none");
  CHECK(asked({"-t5"}, "gres,cpus-per-task,mem,requeue,signal") == Strings{"-t5"});
  const Strings typed = split("-G1 --mem-per-gpu 9G --cpus-per-t=2 --part a -Ab --exclusive -t 5 --qos=c");
  CHECK(join(asked(typed), " ") == "--requeue --signal=B:USR1@20 " + join(typed, " "));
  CHECK(merge_options(0, {typed}) == split("--mem=256M --part a -Ab -t 5 --qos=c"));
  CHECK(SbatchChoices{split("-Ma --clusters b,c -t5")}.clusters() == Strings{"b", "c"});

  // A task may be the one that merges, and needs no GPU for CPU variants.
  CHECK(task_options(plan_toy("plugin: toy\naxes: {variant: cpu}").plan, 1'000'000, {}).back() ==
        "--mem=2164M");
}

TEST_CASE("slurm: a task compiles declared kernels from the source as it was at submission") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  cluster.write("own_sum.cu", read_file(example("own_sum", ".cu")));
  cluster.write("sweep.yaml", read_file(example("own_sum")));
  cluster.write("setup.sh", "echo broken >own_sum.cu; export WARPSWEEP_CACHE=$PWD/cache-of-the-node");
  REQUIRE_STATUS(
      cluster.submit(2, {"--device", "cpu", "--set", "size=100,200", "--setup", "setup.sh", "--wait"}), 0);
  CHECK(column(cluster.rows(), "status") == Strings{"ok", "ok"});
  CHECK_CONTAINS(cluster.read("out.meta.json"), "NVRTC");
  CHECK_FALSE(fs::is_empty(cluster.path("cache-of-the-node")));
}

}  // namespace warpsweep::test
