// From a launch to its sweep file. The application runs on a stand-in for the driver, and each sweep's launch
// is made again on the CPU, from what the planner makes of the file.
#include "support/application.hpp"
#include "support/machine_code.hpp"

namespace warpsweep::test {
namespace {

// The sweep file, once every point of it has given the application's results.
std::string replayed_sweep(const ApplicationBox& box, const std::string& kernel, const std::string& steps,
                           bool with_source = false) {
  const Recorded recorded = box.record_here(kernel, steps, with_source);
  const std::string text = read_file(recorded.sweep);
  INFO(text);
  CHECK(recorded.replayed.verdict == Replayed::Verdict::matches);
  const BuiltSweep built(box, recorded.sweep);
  CHECK(built.size() == (with_source ? 2 : 1));
  CHECK_FALSE(has_text(built.notices, "warning"));
  for (std::size_t point = 0; point < built.size(); ++point)
    CHECK(box.replay_on_host(recorded.sweep, point).message.empty());
  return text;
}

Strings files_in(const fs::path& folder) {
  Strings names = each_of(fs::directory_iterator(folder),
                          [](const auto& file) { return file.path().filename().string(); });
  std::ranges::sort(names);
  return names;
}

}  // namespace

TEST_CASE(
    "record: with a source, the sweep has the kernel's own names, and its template's numbers as tuning") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  CHECK(replayed_sweep(box, "scale", "scale", true) == R"(# scale<float, 3>(float const*, float*, int, float)
# Recorded from launch 1 in sh.
plugin:
  name: scale
  source: "../kernels.cu"
  parameters: {n: 1000, offset: 0.5}
  buffers:
    x: {type: float, length: 1000, fill: x.bin}
    y: {type: float, length: 1000, role: output}
  variants:
    baseline:  # The application's own machine code.
      binary: kernel.cubin
      kernel: "scale<float, 3>"
      arguments: [x, y, n, offset]
      block: 128
      items: n
    source:
      kernel: "scale<float, FACTOR>"
      tuning: {FACTOR: 3}
      arguments: [x, y, n, offset]
      block: 128
      items: n
  reference:  # What the application computed.
    y: y.expected.bin
measure: {transfers: false}  # The application had the data on the GPU already.
)");
  CHECK(files_in(box.path("out")) == Strings{"kernel.cubin", "sweep.yaml", "x.bin", "y.expected.bin"});
  CHECK(box.read("out/kernel.cubin") == box.read("kernels.cubin"));
  CHECK_CONTAINS(box.run({"plan", "out/sweep.yaml", "--set", "block=64,128,256"}).out, "6 points");
}

TEST_CASE("record: the grid follows a template's number of items for each thread") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  CHECK_CONTAINS(replayed_sweep(box, "negate", "ones", true),
                 "items: n  # If each thread takes ITEMS items, divide by ITEMS.\n");
  const std::string sweep = replayed_sweep(box, "negate", "fours", true);
  CHECK_CONTAINS(sweep, "items: \"ceil_div(n, 4)\"\n    source:");
  CHECK_CONTAINS(sweep, "items: \"ceil_div(n, ITEMS)\"\n");
}

TEST_CASE("record: a buffer that the launch reads too, or writes only in part, is in-out") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  CHECK_CONTAINS(replayed_sweep(box, "add", "add"),
                 "arg2: {type: float, length: 1000, role: in-out, fill: arg2.bin}");
  CHECK_CONTAINS(replayed_sweep(box, "scale", "part"),
                 "arg2: {type: float, length: 3000, role: in-out, fill: arg2.bin}");
  CHECK_CONTAINS(replayed_sweep(box, "scale", "doubles"), "arguments: [arg1, arg2, 100, 0.1]");
  CHECK_CONTAINS(replayed_sweep(box, "scale", "large"), "arg2: {type: float, length: 3145728, role: output}");
}

TEST_CASE("record: the arrays of a pool are buffers of their own, unless the kernel reads across them") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  const std::string apart = replayed_sweep(box, "add", "pool", true);
  CHECK_CONTAINS(apart, "x: {type: float, length: 2048, fill: x.bin}");
  CHECK_CONTAINS(apart, "y: {type: float, length: 1024, role: in-out, fill: y.bin}");
  CHECK(box.read("out/y.bin").size() == 4096);
  CHECK(files_in(box.path("out")) ==
        Strings{"kernel.cubin", "sweep.yaml", "x.bin", "y.bin", "y.expected.bin"});
  const std::string joined = replayed_sweep(box, "add_left", "left", true);
  CHECK_CONTAINS(joined, "x: {type: float, length: 6144, fill: x.bin}");
  CHECK_CONTAINS(joined, "y: {type: float, length: 1024, role: in-out, fill: y.bin}");
  CHECK_CONTAINS(joined, "arguments: [x + 4096, y, n]");
}

TEST_CASE("record: a buffer that gets the values which it has already is an output too") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  const auto second_launch = [&](const std::string& steps) {
    const Recorded recorded =
        record_launch({box.quiet_command(steps), "scale", 2, box.path(steps)}, box, [](std::string_view) {});
    CHECK(recorded.replayed.verdict == Replayed::Verdict::matches);
    return read_file(recorded.sweep);
  };
  CHECK_CONTAINS(second_launch("twice"), "arg2: {type: float, length: 1000, role: output}");
  CHECK_CONTAINS(second_launch("twice-part"),
                 "arg2: {type: float, length: 3000, role: in-out, fill: arg2.bin}");
  const std::string before = box.read("twice-part/arg2.bin"),
                    after = box.read("twice-part/arg2.expected.bin");
  CHECK(std::ranges::equal(before.substr(0, 4000), after.substr(0, 4000), std::not_equal_to()));
  CHECK(before.substr(4000) == after.substr(4000));

  CHECK_CONTAINS(replayed_sweep(box, "split", "split", true),
                 "fractions: {type: float, length: 1000, role: output}");
  CHECK(box.read("out/fractions.expected.bin") == std::string(4000, '\0'));

  CHECK_CONTAINS(replayed_sweep(box, "drain", "drain", true),
                 "pending: {type: int, length: 128, role: in-out");
  CHECK(box.read("out/pending.bin") == std::string(512, '\0'));
  CHECK_THROWS_WITH(box.record_here("idle", "idle"), doctest::Contains("writes no memory"));
}

TEST_CASE("record: such an output is found among many buffers, and without any `const`") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  const std::string text = replayed_sweep(box, "clear_last", "clear", true);
  CHECK_CONTAINS(text,
                 "computed.\n    y: y.expected.bin\n    rows_data_34: rows_data_34.expected.bin\nmeasure");
  CHECK(box.read("out/rows_data_34.expected.bin") == std::string(512, '\0'));
}

TEST_CASE("record: an output that a replay leaves in another order may come in any") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  CHECK_CONTAINS(replayed_sweep(box, "list_odd", "odd", true), "any_order: [places]");
}

TEST_CASE("record: an output that differs from launch to launch is excused, unless it is the only one") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  const std::string text = replayed_sweep(box, "stamp", "stamp", true);
  CHECK_CONTAINS(text, "fill: ticks.bin, tolerance: {absolute: 1.0e+300}}");
  CHECK_CONTAINS(text, "fill: y.bin}");

  CHECK(box.record_here("stamp", "pool-stamp").remarks ==
        Strings{"arg3 differs from launch to launch, so it is not checked"});

  const Recorded alone = box.record_here("stamp", "only-stamp");
  CHECK(alone.replayed.verdict == Replayed::Verdict::differs);
  CHECK_CONTAINS(join(alone.doubts), "two replays on the same data differ in every output");
  CHECK_FALSE(has_text(read_file(alone.sweep), "tolerance"));
}

TEST_CASE("record: a variable that the launch changes is checked, unless it is given an address") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  const std::string counter =
      "positives: {type: uint8_t, length: 4, role: in-out, fill: positives.bin, symbol: positives}";
  CHECK_CONTAINS(replayed_sweep(box, "count_positives", "count", true), counter);
  CHECK(number_at<int>(box.read("out/positives.expected.bin")) == 1000);
  CHECK_CONTAINS(replayed_sweep(box, "add_to_total", "total", true),
                 "spare_total: {type: float, length: 1, role");

  for (const char* steps : {"noted-count", "stamped-count"}) {
    const std::string noted = replayed_sweep(box, "count_positives", steps);
    CHECK_CONTAINS(noted, counter);
    CHECK_CONTAINS(noted, "symbol: last_counted}  # The launch changes it, and that is not checked.");
  }
  CHECK_THROWS_WITH(box.record_here("count_positives", "only-note"),
                    doctest::Contains("changes only variables that hold addresses, such as last_counted"));
}

TEST_CASE("record: pointers in structs, in device memory and in variables are followed") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  const std::string text = replayed_sweep(box, "sum_rows", "rows", true);
  CHECK_CONTAINS(text, "[{0: rows, 8: sums, 16: 4, ");
  CHECK_CONTAINS(text, "[{rows: rows, sums: sums, count: 4, weight: 0.25, sign: -1}]");
  CHECK_CONTAINS(text, "sums: {type: float, length: 128, role: in-out, fill: sums.bin}\n");
  CHECK_CONTAINS(text, "symbol: taps}");
  CHECK_CONTAINS(text, "symbol: bias, pointers: {bias_data: bias.to.bias_data.bin}}");
  CHECK_FALSE(has_text(text, "first_row"));  // It still has the value that the cubin gives it.

  fs::rename(box.path("out"), box.path("moved"));
  CHECK(box.replay_on_host("moved/sweep.yaml").message.empty());
  CHECK_CONTAINS(replayed_sweep(box, "sum_rows", "rows"), "[{0: arg1_0, 8: arg1_8, 16: 4, ");
  CHECK_CONTAINS(replayed_sweep(box, "add_to_total", "redirected", true),
                 "symbol: total, pointers: {total_data: ");
}

TEST_CASE("record: a kernel whose symbol has no types keeps its packed arguments and its kind of launch") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  const std::string text = replayed_sweep(box, "plain", "packed");
  CHECK_CONTAINS(text, "arguments: [arg1, arg2, 1000, -1.5, -56]");
  CHECK_CONTAINS(text, "block: 256\n      items: 1000\n      shared: 64\n      cooperative: true\n");
  CHECK_CONTAINS(replayed_sweep(box, "plain", "packed", true), "parameters: {n: 1000, a: -1.5, b: 200}");
}

TEST_CASE("record: an overloaded kernel has the names of its own declaration") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  box.write("kernels.cu",
            "__global__ void add(const double* a, double* b, int m) {}\n" + box.read("kernels.cu"));
  CHECK_CONTAINS(read_file(box.record_here("add", "add", true).sweep), "arguments: [x, y, n]");
}

TEST_CASE("record: the cubin is that of the launch's own module") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  box.compile("other.cubin", {"-G"});
  replayed_sweep(box, "scale", "other scale");
  CHECK(box.read("out/kernel.cubin") == box.read("kernels.cubin"));
}

TEST_CASE("record: other threads wait while a launch is saved") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  CHECK_CONTAINS(replayed_sweep(box, "scale", "threads"), "role: output");
  CHECK_CONTAINS(replayed_sweep(box, "scale", "copies"), "arg2: {type: float, length: 1024, role: output}");
}

TEST_CASE("record: a recording that never matches is kept in the form that assumes least") {
  if (!ApplicationBox::can_record()) return;
  struct NeverMatching final : ApplicationBox {
    Replayed judge(const fs::path& sweep) const override {
      last = read_file(sweep);
      return {Replayed::Verdict::differs, "it differs"};
    }

    mutable std::string last;
  };
  const NeverMatching box;
  CHECK(box.record_here("add", "pool").replayed.message == "it differs");
  CHECK(box.last == box.read("out/sweep.yaml"));
  CHECK_CONTAINS(box.last, "arg1: {type: float, length: 8192, role: in-out, fill: arg1.bin}");
  CHECK_CONTAINS(box.last, "arguments: [arg1 + 4096, arg1 + 6144, 1000]");
  CHECK(box.replay_on_host("out/sweep.yaml").message.empty());
  CHECK(box.record_here("stamp", "stamp").remarks.empty());  // Excusing an output has not helped.
}

TEST_CASE("record: a damaged recording is refused, with the name of the damaged file") {
  if (!ApplicationBox::can_record()) return;
  const ApplicationBox box;
  box.record_here("sum_rows", "rows");
  REQUIRE_STATUS(box.run({"plan", "out/sweep.yaml"}), 0);
  for (const std::string& name : files_in(box.path("out"))) {
    if (name == "sweep.yaml") continue;
    const std::string whole = box.read("out/" + name);
    for (const std::optional<std::size_t> bytes : {std::optional(whole.size() / 2 - 1), {0}, {}}) {
      bytes ? void(box.write("out/" + name, whole.substr(0, *bytes)))
            : void(fs::remove(box.path("out/" + name)));
      const Result result = box.run({"plan", "out/sweep.yaml"});
      INFO(name, " with ", bytes.value_or(-1), " bytes");
      REQUIRE_STATUS(result, 2);
      CHECK_CONTAINS(result.err, name);
    }
    box.write("out/" + name, whole);
  }
  box.write("out/bias.to.bias_data.bin", std::string(16, '\1'));
  CHECK_CONTAINS(box.run({"plan", "out/sweep.yaml"}).err, "but those have 8 and 512 bytes");
}

}  // namespace warpsweep::test
