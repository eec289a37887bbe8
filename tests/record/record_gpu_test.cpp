#include "support/application.hpp"
#include "support/checkout.hpp"

namespace warpsweep::test {

TEST_CASE("record: each launch of the application goes from its binary to ok rows") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box(true);
  for (const auto& [steps, kernel] : Cells{{"scale", "scale"},
                                           {"part", "scale"},
                                           {"fours", "negate"},
                                           {"threads", "scale"},
                                           {"add", "add"},
                                           {"pool", "add"},
                                           {"left", "add_left"},
                                           {"rows", "sum_rows"},
                                           {"copies", "scale"},
                                           {"redirected", "add_to_total"},
                                           {"total", "add_to_total"},
                                           {"count", "count_positives"},
                                           {"noted-count", "count_positives"},
                                           {"packed", "plain"}}) {
    INFO(steps);
    const Result recorded =
        box.record(fmt::format("--kernel {} --source kernels.cu -o {}", kernel, steps), steps);
    REQUIRE_STATUS(recorded, 0);
    CHECK_CONTAINS(recorded.err, "its replay matches");
    CHECK(recorded.out == box.execute(box.command(steps)).out);
    REQUIRE_STATUS(
        box.run({"run", steps + "/sweep.yaml", "--set", "memory=global,zero-copy", "-o", steps + ".csv"}), 0);
    CHECK(column(box.rows(steps + ".csv"), "status") == Strings(4, "ok"));
  }
}

TEST_CASE("record: an edit is judged against the application's results, by run and by diff") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box(true);
  commit(box, {"kernels.cu"});
  REQUIRE_STATUS(box.record("--kernel add --source kernels.cu", "add"), 0);
  std::string source = box.read("kernels.cu");
  box.write("kernels.cu", source.insert(source.find("y[i] += x[i];") + 8, "2 * "));

  REQUIRE_STATUS(box.run({"run", "recording/sweep.yaml", "-o", "out.csv"}), 1);
  CHECK(only(box.rows(), {{"variant", "baseline"}})["status"] == "ok"sv);
  CHECK(only(box.rows(), {{"variant", "source"}})["status"] == "wrong"sv);
  const Result diff = box.run({"diff", "recording/sweep.yaml"});
  REQUIRE_STATUS(diff, 1);
  CHECK_CONTAINS(diff.out, "add source");
}

TEST_CASE("record: replays find the outputs that are rewritten, reordered or erratic") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box(true);
  for (const auto& [steps, options, wanted] : std::vector<std::array<std::string, 3>>{
           {"twice-part", "--kernel scale --launch 2", "arg2: {type: float, length: 3000, role: in-out"},
           {"split", "--kernel split", "arg3: {type: float, length: 1000, role: output}"},
           {"odd", "--kernel list_odd", "any_order: [arg2]"},
           {"stamp", "--kernel stamp", "fill: arg3.bin, tolerance: "}}) {
    INFO(steps);
    const Result recorded = box.record(options + " -o " + steps, steps);
    REQUIRE_STATUS(recorded, 0);
    CHECK_CONTAINS(recorded.err, "its replay matches");
    CHECK_CONTAINS(box.read(steps + "/sweep.yaml"), wanted);
  }
}

TEST_CASE("record: the driver's own kernels are listed, and its textures and graphs are refused") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box(true);
  const Strings lines = split(box.record("", "add").out, '\n');
  CHECK(split(lines.at(2)).at(0) == "100.0");
  CHECK(split(lines.at(2)).at(2) == "3");
  CHECK_CONTAINS(box.record("--kernel sample", "texture").err, "uses textures");
  CHECK_CONTAINS(box.record("--kernel add", "graph").err, "only inside a graph");
}

}  // namespace warpsweep::test
