// Searches of a CPU plugin, through the real program.
#include <csignal>
#include <thread>

#include "support/cluster.hpp"
#include "support/rows.hpp"
#include "support/searches.hpp"
#include "support/workers.hpp"

namespace warpsweep::test {
namespace {

const std::string safe_axes = "a: {from: 14, to: 40}, b: {from: 8, to: 40}";

std::set<std::string> points_of(const Rows& rows) {
  const Strings points = column(rows, "point");
  return {points.begin(), points.end()};
}

Rows resume_with(const Sandbox& box, const std::string& sweep, int status = 0) {
  REQUIRE_STATUS(box.sweep(sweep), status);
  return box.rows();
}

void check_winners_are_confirmed(const Sandbox& box, std::size_t count) {
  const Rows winners = csv_of(box, {"best", "out.csv", "--csv"});
  CHECK(winners.size() == count);
  for (const Row& winner : winners)
    CHECK(only(box.rows(), {{"point", std::string(winner["point"])}})["search_stage"] == "confirmed");
}

}  // namespace

TEST_CASE("search: slow points stop early, winners are confirmed, and a later problem starts from them") {
  const Sandbox box;
  const Rows rows = box.measure(valley_sweep("{points: 40}", safe_axes + ", size: [8, 9]"));
  check_all(rows, "ok");
  REQUIRE(points_of(rows).size() == 80);
  REQUIRE(rows.size() == 80);
  check_winners_are_confirmed(box, 2);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool is_stopped = rows[i]["search_stage"] == "stopped";
    CHECK(rows[i]["search"] == "40");
    CHECK(number(rows[i], "search_step") == 1 + i % 40);
    CHECK(rows[i]["samples"] == (is_stopped ? "3" : "8"));
    CHECK(number(rows[i], "checked") >= 3);
    if (is_stopped) CHECK(rows[i]["converged"] == "false");
  }
  CHECK(where(rows, {{"search_stage", "stopped"}}).size() >= 10);
  CHECK(where(rows, {{"variant", "baseline"}}).size() == 2);
  const Row winner = csv_of(box, {"best", "out.csv", "--csv"}).at(0);
  CHECK(number(only(rows, {{"size", "9"},
                           {"param.a", std::string(winner["param.a"])},
                           {"param.b", std::string(winner["param.b"])}}),
               "search_step") <= 3);
  CHECK_FALSE(box.has("out.history"));
}

TEST_CASE("search: it resumes, a larger budget continues it, and a sweep finishes its stopped rows") {
  const Sandbox box;
  const std::string axes = "a: [14, 18, 20, 30, 40], b: [8, 15, 20, 30]";
  const std::set<std::string> first = points_of(box.measure(valley_sweep("10", axes)));
  const std::string text = box.read("out.csv");
  CHECK_CONTAINS(box.sweep(valley_sweep("10", axes)).err, "measuring 0 points");
  CHECK(box.read("out.csv") == text);
  CHECK(std::ranges::includes(points_of(resume_with(box, valley_sweep("15", axes))), first));
  CHECK(box.rows().size() == 15);
  CHECK(resume_with(box, valley_sweep("1000", axes)).size() == 21);
  CHECK_CONTAINS(box.sweep(valley_sweep("1000", axes)).err, "measuring 0 points");

  const std::size_t stopped = where(box.rows(), {{"search_stage", "stopped"}}).size();
  REQUIRE(stopped > 1);
  CHECK_CONTAINS(box.sweep(valley_sweep("", axes)).err, fmt::format("measuring {} points", stopped));
  CHECK(column(box.rows(), "samples") == Strings(21, "8"));
}

TEST_CASE("search: a sweep's rows count towards its budget, and stay as they are") {
  const Sandbox box;
  const Rows swept = box.measure(valley_sweep("", "a: [19, 20, 21], b: 20"));
  const Rows rows = resume_with(box, valley_sweep("10", safe_axes));
  CHECK(rows.size() == 10);
  CHECK(column(where(rows, {{"search", ""}}), "kernel_us") == column(swept, "kernel_us"));

  const Rows mixed = Sandbox().measure(
      "plugin: valley\nmeasure: {samples: 3}\nsweeps:\n- {search: 5, axes: {variant: tiled, a: {from: 14, "
      "to: 40}}}\n"
      "- axes: {variant: baseline}\n- {search: 5, axes: {size: 99, a: [1, 2, 3]}}");
  CHECK(column(mixed, "status") == split("ok ok ok ok ok ok skipped skipped"));
}

TEST_CASE("search: --retry-failed measures the same points again") {
  for (const char* search : {"12", "{time: 300ms}"}) {
    const Sandbox box;
    const std::string sweep = valley_sweep(search, "a: {from: 14, to: 4000}, b: 7, scale: 0");
    const Rows first = box.measure(sweep, 1);
    REQUIRE_STATUS(box.sweep(sweep, {"--retry-failed"}), 1);
    CHECK(points_of(box.rows()) == points_of(first));
    const Strings steps = column(box.rows(), "search_step");
    CHECK(std::set(steps.begin(), steps.end()).size() == first.size());
  }
}

TEST_CASE("search: two that overlap share their rows") {
  const Sandbox box;
  const std::string sweep =
      "plugin: valley\nmeasure: {samples: 3}\nsweeps:\n- {search: 6, axes: {a: [19, 20, 21], b: [19, 20, "
      "21]}}\n"
      "- {search: 20, axes: {a: {from: 18, to: 22}, b: {from: 18, to: 22}}}";
  const Rows rows = box.measure(sweep);
  CHECK(rows.size() == 20);
  CHECK(points_of(rows).size() == 20);
  CHECK_CONTAINS(box.sweep(sweep).err, "measuring 0 points");
}

TEST_CASE("search: a time ends it, once each variant has its row") {
  const Sandbox box;
  CHECK(column(box.measure(valley_sweep("{time: 1us}", safe_axes)), "variant") ==
        Strings{"baseline", "tiled"});
  const std::string sweep = valley_sweep("{time: 1500ms}", "a: {from: 14, to: 400}, b: {from: 8, to: 400}");
  const Result result = box.sweep(sweep);
  REQUIRE_STATUS(result, 0);
  CHECK_CONTAINS(result.err, "best so far");
  check_winners_are_confirmed(box, 1);
  CHECK_CONTAINS(box.sweep(sweep).err, "measuring 0 points");
}

TEST_CASE("search: killed 50 times, it loses no row and keeps to its budget") {
  const Sandbox box;
  const std::string sweep = valley_sweep("200", "a: {from: 1, to: 40}, b: {from: 1, to: 40}, size: [8, 9]");
  box.write("s.yaml", sweep);
  std::mt19937 random(1);
  std::set<std::string> seen;
  for (int kills = 0; kills < 50; ++kills) {
    const std::size_t before = seen.size();
    const auto run = box.start({"run", "s.yaml", "-o", "out.csv"});
    REQUIRE(eventually([&] { return rows_so_far(box) > std::min<std::size_t>(before, 399); }));
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 8000));
    kill(run->id(), SIGKILL);
    run->wait_for(std::chrono::seconds(30));
    const Rows rows = box.rows();
    REQUIRE(std::ranges::includes(points_of(rows), seen));
    seen = points_of(rows);
    REQUIRE(rows.size() == seen.size());
    for (const char* size : {"8", "9"}) REQUIRE(where(rows, {{"size", size}}).size() <= 200);
  }
  const Rows rows = resume_with(box, sweep, 1);
  CHECK(rows.size() == 400);
  CHECK(std::ranges::includes(points_of(rows), seen));
  check_winners_are_confirmed(box, 2);
  for (const Row& row : rows)
    CHECK(row["status"] == (row["param.a"] == "13" ? "failed" : row["param.b"] == "7" ? "wrong" : "ok"));
}

TEST_CASE("search: shards take whole problems, and a merge counts against the budget") {
  const Sandbox box;
  box.write("s.yaml", valley_sweep("12", safe_axes + ", size: [1, 2, 3]"));
  CHECK(box.run({"plan", "s.yaml", "--count"}).out == "36\n");
  for (const std::string shard : {"0", "1", "2", "3"})
    REQUIRE_STATUS(box.run({"run", "s.yaml", "--shard", shard + "/4", "-o", shard + ".csv"}), 0);
  CHECK(column(box.rows("1.csv"), "size") == Strings(12, "2"));
  CHECK_CONTAINS(box.run({"merge", "0.csv", "2.csv", "-o", "out.csv"}).err, "12 of 36 points have no row");
  REQUIRE_STATUS(box.run({"merge", "0.csv", "1.csv", "2.csv", "3.csv", "-o", "out.csv"}), 0);
  REQUIRE_STATUS(box.run({"merge", "2.csv", "1.csv", "0.csv", "--sweep", "s.yaml", "-o", "out.csv"}), 0);
  CHECK(box.rows().at(0)["size"] == "1");

  box.write("s.yaml", valley_sweep("20", safe_axes + ", size: [1, 2, 3]"));
  const Result short_of_it =
      box.run({"merge", "0.csv", "1.csv", "2.csv", "--sweep", "s.yaml", "-o", "out.csv"});
  REQUIRE_STATUS(short_of_it, 1);
  CHECK_CONTAINS(short_of_it.err, "missing: the search of valley size=2 scale=20 has 12 of its 20 points");
}

TEST_CASE("search: check takes a sample of it, and --profile refuses it") {
  const Sandbox box;
  box.write("s.yaml", valley_sweep("12", "a: {from: 14, to: 24}, b: {from: 15, to: 25}"));
  CHECK_CONTAINS(box.run({"check", "s.yaml"}).err, "checked 300 points");
  REQUIRE_STATUS(box.run({"run", "s.yaml", "--profile"}), 2);
}

TEST_CASE("slurm: a search is shared out by problem, and goes on from its rows") {
  if (!Cluster::can_start()) return;
  const Cluster cluster;
  const std::string axes = safe_axes + ", size: [1, 2, 3]";
  cluster.write("sweep.yaml", valley_sweep("10", axes));
  CHECK_CONTAINS(cluster.submit(8, {"--wait"}).err, "30 points in 3 tasks");
  const std::set<std::string> first = points_of(cluster.rows());
  CHECK_CONTAINS(cluster.submit(8, {"--wait"}).err, "nothing is queued");

  cluster.write("sweep.yaml", valley_sweep("16", axes));
  cluster.write("setup.sh", "until [ -e go ]; do sleep 0.1; done");
  REQUIRE_STATUS(cluster.submit(2, {"--setup", "setup.sh"}), 0);
  CHECK_CONTAINS(cluster.slurm({"status", "out.csv"}).out, "48 points: 30 done, 0 failed, 18 left");
  cluster.write("go", "");
  cluster.drain();
  CHECK_CONTAINS(cluster.slurm({"status", "out.csv"}).out, "48 points: 48 done, 0 failed, 0 left");
  CHECK(cluster.rows().size() == 48);
  CHECK(std::ranges::includes(points_of(cluster.rows()), first));
  check_winners_are_confirmed(cluster, 3);

  cluster.write("sweep.yaml",
                valley_sweep("{time: 1us, points: 500}", "a: {from: 41, to: 99}, b: 20, size: [1, 4]"));
  REQUIRE_STATUS(cluster.submit(2, {"--wait"}), 0);
  CHECK_CONTAINS(cluster.slurm({"status", "out.csv"}).out, "4 points: 4 done, 0 failed, 0 left");
}

}  // namespace warpsweep::test
