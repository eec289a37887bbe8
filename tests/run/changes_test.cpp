// No row may carry the hash of something that it did not use, or stay when what it rests on has changed.
#include "support/rows.hpp"
#include "support/workers.hpp"

namespace warpsweep::test {
namespace {

constexpr const char* one_point = "plugin: cpu_faults\nmeasure: {samples: 1}";

// Starts a long run, makes a change after its first row, and returns its exit status.
int status_after(const Sandbox& box, const std::string& yaml, const std::function<void()>& change) {
  box.write("sweep.yaml", yaml + "\nmeasure: {samples: 5}");
  const auto run = box.start({"run", "sweep.yaml", "-o", "out.csv"});
  REQUIRE(eventually([&] { return rows_so_far(box) != 0; }));
  change();
  return run->wait_for(std::chrono::minutes(2)).value().status;
}

}  // namespace

TEST_CASE(
    "changes: an input file that is edited in mid-run ends the run, and one that is only touched does not") {
  for (const std::string contents : {"aaaa", "bbbb"}) {
    const Sandbox box;
    box.write("x.raw", "aaaa");
    const int status =
        status_after(box, "plugin: cpu_faults\naxes: {fault: slow, x_file: x.raw, seed: {from: 1, to: 200}}",
                     [&] { replace_file(box.path("x.raw"), contents); });
    CHECK(status == (contents == "aaaa" ? 0 : 3));
    if (status == 0) continue;
    CHECK_CONTAINS(box.read("started.log"), "x.raw changed during the run");
    const std::string first_run(box.rows().at(0)["run"]);
    REQUIRE_STATUS(box.run({"run", "sweep.yaml", "-o", "out.csv", "--set", "seed=1"}), 0);
    CHECK(only(box.rows(), {{"seed", "1"}})["run"] != first_run);
  }
}

TEST_CASE("changes: a library that is rebuilt in mid-run gives no row under the old one's hash") {
  const Sandbox box;
  fs::copy_file(fixture("cpu_faults"), box.path("own.so"));
  const int status =
      status_after(box, "plugin: ./own.so\naxes: {turn: {from: 1, to: 200}, fault: [slow, exit]}", [&] {
        std::string library = box.read("own.so");
        library.replace(library.find("done wrong on purpose"), 4, "DONE");
        replace_file(box.path("own.so"), library);
      });
  CHECK(status == 3);
  CHECK_CONTAINS(box.read("started.log"), "own.so changed during the run");
  CHECK(box.rows().size() < 400);
}

TEST_CASE("changes: a CPU row goes stale with the number of threads, unless it does not record one") {
  Sandbox box;
  const auto run_with = [&](const char* threads) {
    box.environment["OMP_NUM_THREADS"] = threads;
    REQUIRE_STATUS(box.sweep(one_point), 0);
    return only(box.rows());
  };
  const Row first = run_with("1");
  CHECK(first["cpu_threads"] == "1");
  CHECK(run_with("1")["run"] == first["run"]);
  const Row second = run_with("3");
  CHECK(second["cpu_threads"] == "3");
  CHECK(second["run"] != first["run"]);

  Cells released = cells_of(second);
  released.erase("cpu_threads");
  write_rows(box.path("out.csv"), {released});
  CHECK(run_with("2")["run"] == second["run"]);
}

TEST_CASE("changes: a doubtful row is kept and counted until --retry-doubtful measures it again") {
  const Sandbox box;
  const Row measured = only(box.measure(one_point));
  for (const auto& [caveat, doubtful] : std::map<std::string, bool>{
           {"busy-host", true}, {"ungated shared-gpu", true}, {"throttled", true}, {"weak-check", false}}) {
    Cells cells = cells_of(measured);
    cells["caveats"] = caveat;
    write_rows(box.path("out.csv"), {cells});
    CHECK((box.sweep(one_point).err.find("keeping 1 row with the caveat") != std::string::npos) == doubtful);
    CHECK(only(box.rows())["run"] == measured["run"]);
    REQUIRE_STATUS(box.sweep(one_point, {"--retry-doubtful"}), 0);
    CHECK((only(box.rows())["run"] != measured["run"]) == doubtful);
  }
}

}  // namespace warpsweep::test
