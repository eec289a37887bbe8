// The policies and habits of other people's clusters. Each ends in one whole CSV, or in a refusal.
#include "slurm/submission.hpp"
#include "support/cluster.hpp"

namespace warpsweep::test {
namespace {

void write_four_points(const Cluster& cluster) {
  cluster.write("sweep.yaml",
                "plugin: cpu_faults\naxes: {size: [1, 2, 3, 4], variant: cpu}\nmeasure: {samples: 1}");
}

void check_whole(const Cluster& cluster) {
  CHECK(column(cluster.rows(), "size") == split("1 2 3 4"));
  check_all(cluster.rows(), "ok");
}

std::string job_state(const Cluster& cluster, std::string_view job) {
  const Strings words{"squeue", "--noheader", "--states=all", "--format=%T",
                      fmt::format("--jobs={}", trim(job))};
  return std::string(trim(cluster.login(words).out));
}

const std::string if_merge = "if string.find(job.name, '.merge', 1, true) then ";

}  // namespace

TEST_CASE("sites: a merge job that never starts holds up neither the CSV, --wait, status nor submit") {
  if (!Cluster::can_start()) return;
  const Cluster cluster("", if_merge + "job.begin_time = os.time() + 86400 end");
  write_four_points(cluster);
  const Result first = cluster.submit(4);
  REQUIRE_STATUS(first, 0);
  REQUIRE(eventually([&] { return cluster.rows().size() == 4; }, 60));
  check_whole(cluster);
  CHECK_CONTAINS(cluster.slurm({"status", "out.csv"}).out, "4 done, 0 failed, 0 left");
  CHECK(job_state(cluster, first.out) == "PENDING");
  REQUIRE(eventually([&] { return cluster.login({"squeue", "--noheader", "--name=out"}).out.empty(); }));

  REQUIRE_STATUS(cluster.submit(2, {"--fresh", "--wait"}), 0);
  check_whole(cluster);

  // The last task is killed, so that it cannot merge either.
  cluster.write("setup.sh", "[ $SLURM_ARRAY_TASK_ID = 0 ] || kill -KILL $$");
  const Result killed = cluster.submit(2, {"--fresh", "--wait", "--at-once", "1", "--setup", "setup.sh"});
  REQUIRE_STATUS(killed, 1);
  CHECK(column(cluster.rows(), "size") == split("1 2"));

  // Jobs that depend on a merge job get its own batch's verdict, however late it starts.
  fs::remove(cluster.path("out.csv"));
  for (const Result* result : {&first, &killed})
    REQUIRE_STATUS(
        cluster.login({"scontrol", "update", "job=" + std::string(trim(result->out)), "starttime=now"}), 0);
  CHECK(eventually([&] { return job_state(cluster, first.out) == "COMPLETED"; }));
  CHECK(eventually([&] { return job_state(cluster, killed.out) == "FAILED"; }));
}

TEST_CASE("sites: a batch does without a merge job that Slurm refuses") {
  if (!Cluster::can_start()) return;
  const Cluster cluster("", if_merge + "return refuse('one job a user') end");
  write_four_points(cluster);
  const Result result = cluster.submit(2);
  REQUIRE_STATUS(result, 0);
  CHECK_CONTAINS(result.err, "one job a user");
  CHECK(trim(result.out) == cluster.array_job());
  cluster.drain();
  check_whole(cluster);
  REQUIRE_STATUS(cluster.slurm({"status", "out.csv"}), 0);
}

TEST_CASE("sites: a request that is forbidden can be left out") {
  if (!Cluster::can_start()) return;
  const Cluster cluster("", "if job.min_mem_per_node then return refuse('memory comes with the GPU') end");
  write_four_points(cluster);
  const Result refused = cluster.submit(2);
  REQUIRE_STATUS(refused, 2);
  for (const char* fact : {"memory comes with the GPU", "--mem=1537M", "--omit"})
    CHECK_CONTAINS(refused.err, fact);
  CHECK(cluster.login({"squeue", "--noheader"}).out == "");

  const Result result = cluster.submit(2, {"--omit", "mem"});
  REQUIRE_STATUS(result, 0);
  cluster.drain();
  check_whole(cluster);
  CHECK(job_state(cluster, result.out) == "COMPLETED");
}

TEST_CASE("sites: a profile's defaults and a quiet sbatch lose no job, log or set-up") {
  if (!Cluster::can_start()) return;
  Cluster cluster;
  write_four_points(cluster);
  cluster.environment.insert({{"SBATCH_EXPORT", "NONE"}, {"SBATCH_ERROR", "/dev/null"}});
  // The tasks cannot ask Slurm whether they are the last, so the merge job has to merge.
  fs::permissions(cluster.write("bin/squeue", "#!/bin/sh\nexit 1"), fs::perms::owner_all);
  cluster.write("setup.sh", "echo the modules are loaded; export PATH=$PWD/bin:$PATH");
  REQUIRE_STATUS(cluster.submit(2, {"--setup", "setup.sh", "--", "--quiet"}), 0);
  cluster.drain();
  check_whole(cluster);
  CHECK_CONTAINS(cluster.log(1), "task 1 starts on");
  const std::string merge_log = cluster.read("out.slurm/logs/" + cluster.array_job() + "_merge.log");
  for (const char* fact : {"the modules are loaded", "4 ok"}) CHECK_CONTAINS(merge_log, fact);

  cluster.write("setup.sh", cluster.read("setup.sh") + "; set -eu; echo $SLURM_ARRAY_TASK_ID");
  const Result for_tasks_only = cluster.submit(2, {"--fresh", "--setup", "setup.sh"});
  cluster.drain();
  check_whole(cluster);
  CHECK(job_state(cluster, for_tasks_only.out) == "COMPLETED");

  // Here sbatch queues the array and gives no id, so the array is taken back.
  const Result unnamed = cluster.submit(2, {"--fresh", "--", "-HQ"});
  REQUIRE_STATUS(unnamed, 3);
  CHECK_CONTAINS(unnamed.err, "printed no job id");
  CHECK(cluster.login({"squeue", "--noheader"}).out == "");
  check_whole(cluster);
}

TEST_CASE("sites: an array is no larger than the cluster allows") {
  if (!Cluster::can_start()) return;
  for (const char* site : {"MaxArraySize=3", "SchedulerParameters=max_array_tasks=3,batch_sched_delay=0"}) {
    const Cluster cluster(site);
    write_four_points(cluster);
    const Result result = cluster.submit(2000, {"--wait"});
    REQUIRE_STATUS(result, 0);
    CHECK_CONTAINS(result.err, "using 3 tasks, the most");
    check_whole(cluster);
  }
}

TEST_CASE("sites: --wait says what keeps the tasks from starting") {
  if (!Cluster::can_start()) return;
  const Cluster cluster("PartitionName=short Nodes=left MaxTime=1");
  write_four_points(cluster);
  cluster.write("wait.sh",
                R"("$1" slurm submit sweep.yaml -o out.csv --shards 2 --wait -- -p short -t 9 2>said &
until grep -q PartitionTimeLimit said || ! kill -0 $!; do sleep 0.1; done
scontrol update partition=short maxtime=10 && wait $!)");
  REQUIRE_STATUS(cluster.login({"timeout", "120", "sh", "wait.sh", program()}), 0);
  CHECK_CONTAINS(cluster.read("said"), "for now: PartitionTimeLimit");
  check_whole(cluster);
}

TEST_CASE("sites: a job that a federation has revoked is not waited for") {
  CHECK_FALSE(slurm::State{"REVOKED"}.is_active());
  CHECK(slurm::State{"REQUEUED"}.is_active());
}

TEST_CASE(
    "sites: with accounting, the merge job runs under a minimum of one GPU, and on the array's cluster") {
  if (!Cluster::can_start_with_accounting()) return;
  const Cluster cluster(Cluster::accounting);
  write_four_points(cluster);
  REQUIRE_STATUS(cluster.login(split("sacctmgr --immediate add qos gpu MinTRESPerJob=gres/gpu=1")), 0);
  REQUIRE(eventually(
      [&] { return cluster.login(split("scontrol update partition=other qos=gpu")).status == 0; }));
  const Result result = cluster.submit(2, {"--", "--partition=other", "--gres=gpu:1"});
  REQUIRE_STATUS(result, 0);
  cluster.drain();
  check_whole(cluster);
  CHECK(job_state(cluster, result.out) == "COMPLETED");

  // The array fills the cluster that it goes to, so sbatch would choose the other for the merge job.
  cluster.write("setup.sh", "echo on $SLURM_CLUSTER_NAME; sleep 1");
  REQUIRE_STATUS(
      cluster.submit(4, split("--fresh --wait --setup setup.sh -- --clusters=annex,warpsweep --exclusive")),
      0);
  check_whole(cluster);
  const Submission submission = Submission::latest(cluster.path("out.csv")).value();
  REQUIRE(eventually([&] {
    return cluster.has(submission.merge_log()) &&
           cluster.read(submission.merge_log()).find("4 ok") != std::string::npos;
  }));
  CHECK_CONTAINS(cluster.read(submission.task_log(3)), "on " + submission.array.cluster);
  const Result merge = cluster.login(
      {"scontrol", "--clusters=" + submission.array.cluster, "show", "job", submission.merge.id});
  CHECK_CONTAINS(merge.out, submission.name + "/files");
  CHECK_CONTAINS(merge.out, "JobName=out.merge");

  // Taking an array back spares the jobs that have its id on another cluster.
  for (int job = 0; job < 30; ++job) cluster.login(split("sbatch --clusters=annex --hold --wrap=true"));
  REQUIRE_STATUS(cluster.login(split("scontrol --clusters=annex update partition=main state=inactive")), 0);
  REQUIRE_STATUS(cluster.submit(2, split("--fresh -- --clusters=all -HQ")), 3);
  CHECK(split(cluster.login(split("squeue --noheader --clusters=annex --name=wrap --format=%i")).out, '\n')
            .size() >= 30);
  CHECK(cluster.login(split("squeue --noheader --name=out")).out == "");
}

}  // namespace warpsweep::test
