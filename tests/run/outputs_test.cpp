// Results files that are reached, or changed, in ways that could lose rows.
#include "support/workers.hpp"

namespace warpsweep::test {
namespace {

const std::string two_points = "plugin: cpu_faults\naxes: {size: [1, 2]}\nmeasure: {samples: 1}";

Result in_a_shell(const Sandbox& box, const std::string& options) {
  box.write("s.yaml", two_points);
  return box.execute({"sh", "-c", "\"$0\" run s.yaml " + options, program()});
}

}  // namespace

TEST_CASE("output: the file that the command prints to is refused") {
  for (const char* options : {"-o /dev/stdout >out.csv", "-o out.csv >>out.csv"}) {
    const Result result = in_a_shell(Sandbox(), options);
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, "is also where this command prints");
  }
}

TEST_CASE("output: closed standard descriptors leave a clean file, and a dangling link is followed") {
  const Sandbox box;
  fs::create_symlink("real.csv", box.path("out.csv"));
  REQUIRE_STATUS(in_a_shell(box, "-q -o out.csv <&- >&- 2>&-"), 0);
  CHECK(fs::is_symlink(box.path("out.csv")));
  CHECK(box.rows("real.csv").size() == 2);
  in_a_shell(box, "--fresh -o out.csv <&- >&- 2>&-");
  CHECK(split(box.read("real.csv"), '\n').size() == 3);
}

TEST_CASE("output: one that is overwritten in place ends the run") {
  const Sandbox box;
  box.write("s.yaml",
            "plugin: cpu_faults\naxes: {fault: slow, turn: {from: 1, to: 5000}}\nmeasure: {samples: 1}");
  const auto run = box.start({"run", "s.yaml", "-o", "out.csv"});
  REQUIRE(eventually([&] { return rows_so_far(box) >= 3; }));
  fs::resize_file(box.path("out.csv"), box.read("out.csv").find('\n') + 1);
  CHECK(run->wait_for(std::chrono::seconds(60)).value().status == 3);
}

TEST_CASE("output: another timeout measures again only the points without a time") {
  const Sandbox box;
  const std::string sweep = "plugin: cpu_faults\naxes: {fault: [none, abort]}\nmeasure: {samples: 1";
  const Rows first = box.measure(sweep + "}", 1);
  CHECK_CONTAINS(box.sweep(sweep + ", timeout: 5min}").err, "measuring 1 point");
  CHECK(box.rows().at(0)["run"] == first.at(0)["run"]);
}

TEST_CASE("merge: parts without metadata get a warning") {
  const Sandbox box;
  box.write("s.yaml", "plugin: cpu_faults\naxes: {size: [1, 2, 3]}\nmeasure: {samples: 1}");
  for (const std::string shard : {"0", "1"}) {
    REQUIRE_STATUS(box.run({"run", "s.yaml", "--shard", shard + "/3", "-o", shard + ".csv"}), 0);
    fs::remove(box.path(shard + ".meta.json"));
  }
  CHECK_CONTAINS(box.run({"merge", "0.csv", "1.csv", "-o", "out.csv"}).err,
                 "a missing part would go unnoticed");
}

}  // namespace warpsweep::test
