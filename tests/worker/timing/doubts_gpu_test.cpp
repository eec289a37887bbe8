// What keeps a false `ok`, time or winner out of the rows of GPU variants.
#include <csignal>

#include "support/workers.hpp"
#include "worker/timing/ceilings.hpp"

namespace warpsweep::test {
namespace {

Rows measure(const char* plugin, const std::string& axes, int status = 0) {
  return Sandbox().measure(
      fmt::format("plugin: {}\nmeasure: {{transfers: false, max_time: 200ms}}\naxes: {{{}}}", plugin, axes),
      status);
}

// Every way of taking samples: with a check after each, and with checked launches besides them.
constexpr const char* all_ways = "cache: [cold, clean, warm], memory: [global, zero-copy]";

}  // namespace

TEST_CASE("doubts: each sample is checked where that does not disturb it, and others are added elsewhere") {
  const Rows rows = measure("shortcuts", fmt::format("variant: honest, {}", all_ways));
  check_all(rows, "ok");
  for (const Row& row : rows) {
    const bool checks_each = row["cache"] != "warm" && row["memory"] == "global";
    CHECK(number(row, "checked") > (checks_each ? number(row, "samples") : 2));
    CHECK(row["caveats"] == "");
    CHECK(row["ceiling_pct"].empty() == (row["cache"] == "warm"));
  }
}

TEST_CASE("doubts: a variant that is wrong in a few of its launches is wrong") {
  check_all(measure("shortcuts", "variant: slips, period: [2, 9, 14], cache: [cold, clean]", 1), "wrong");
  check_all(measure("shortcuts", fmt::format("variant: slips, period: 3, {}", all_ways), 1), "wrong");
}

TEST_CASE("doubts: the last launch's outputs do not make the next one fast") {
  // On spoilt outputs the kernel spins for 400,000 cycles, which is over 100 us on any GPU.
  const Rows rows = measure("shortcuts", "variant: reuses_output, cache: [cold, clean, warm]");
  check_all(rows, "ok");
  for (const Row& row : rows) CHECK(number(row, "kernel_us") > 100);
  CHECK_CONTAINS(only(rows, {{"cache", "warm"}})["message"], "the last one's outputs are still there");
}

TEST_CASE("doubts: check tries a GPU variant on other inputs") {
  const Sandbox box;
  box.write("sweep.yaml", "plugin: shortcuts\naxes: {variant: [honest, ignores_sign, remembers]}");
  const Result result = box.run({"check", "sweep.yaml"});
  REQUIRE_STATUS(result, 1);
  const Strings lines = split(result.err, '\n');
  const auto about = [&](const char* variant) {
    const auto line = std::ranges::find_if(
        lines, [&](const std::string& each) { return each.find(variant) != std::string::npos; });
    return line == lines.end() ? "" : *line;
  };
  CHECK(about("honest") == "");
  CHECK_CONTAINS(about("ignores_sign"), "it is fragile on");
  CHECK_CONTAINS(about("remembers"), "gives the old answer");
}

TEST_CASE("doubts: a rate that memory cannot deliver is over the ceiling") {
  const Rows rows =
      measure("shortcuts", "variant: honest, size: 2^26, claimed: [1, 20], cache: [cold, clean, warm]");
  for (const Row& row : rows) CHECK(row.has(Caveat::over_ceiling) == (row["param.claimed"] == "20"));
}

TEST_CASE("doubts: the metadata has the ceiling that was measured again, and used") {
  const Sandbox box;
  const Row last = box.measure(
                          "plugin: shortcuts\nmeasure: {transfers: false}\naxes: {variant: honest, size: "
                          "2^26, claimed: [1, 20, 21]}")
                       .back();
  const std::string metadata = box.read("out.meta.json");
  const auto rate = [&](const std::string& path) {
    return std::stod(metadata.substr(metadata.find(':', metadata.find(path)) + 1));
  };
  const double least_us = min_time_on_device(
      {21.0 * (4 << 26), 4 << 26}, {rate("device_read"), rate("device_write"), rate("device_copy")});
  CHECK(number(last, "ceiling_pct") ==
        doctest::Approx(100 * least_us / number(last, "kernel_us")).epsilon(2e-5));
}

TEST_CASE("doubts: every way of launching is timed behind the gate") {
  const Rows rows =
      measure("launchers",
              "variant: [own_stream, default_stream, per_thread, extended, cooperative, graph, host_work]");
  check_all(rows, "ok");
  for (const Row& row : rows) {
    CHECK_MESSAGE(row["caveats"] == (row["variant"] == "host_work" ? "host-work" : ""), row["variant"]);
    CHECK(number(row, "host_us") > (row["variant"] == "host_work" ? 15'000 : 0));
    CHECK(number(row, "checked") > number(row, "samples"));
  }
}

TEST_CASE("doubts: a launch that ends on another blocking stream is timed whole") {
  const Rows rows = measure("launchers", fmt::format("variant: two_streams, {}", all_ways));
  check_all(rows, "ok");
  for (const Row& row : rows) CHECK(number(row, "kernel_us") > 100);
}

TEST_CASE("doubts: a launch with much shared memory is told of the opt-in") {
  CHECK_CONTAINS(only(measure("launchers", "variant: no_opt_in", 1))["message"], "cudaFuncSetAttribute");
}

TEST_CASE("doubts: no state of the context, the stream or a kernel reaches the next point") {
  std::string yaml = "plugin: litter\nmeasure: {transfers: false, samples: 5}\nsweeps:\n";
  for (const char* what : {"stack", "granularity", "persisting", "policy", "cache_config", "carveout",
                           "prefer_shared", "prefer_l1", "unreported_shared", "unreported_carveout"})
    yaml += fmt::format("  - axes: {{variant: [litters, witness], what: {}}}\n", what);
  const Rows rows = Sandbox().measure(yaml);
  REQUIRE(column(rows, "variant").back() == "witness");
  check_all(rows, "ok");
  for (const Row& row : rows) CHECK_MESSAGE(row["caveats"] == "", row.point().label());
}

TEST_CASE("doubts: a kernel's preference does not reach another block, whether or not it can be captured") {
  for (const char* variant : {"some_blocks", "some_blocks_uncaptured", "every_block"}) {
    for (const char* what : {"carveout", "prefer_shared"}) {
      const Rows rows =
          measure("litter", fmt::format("variant: {}, what: {}, block: [128, 256]", variant, what));
      check_all(rows, "ok");
      for (const Row& row : rows) CHECK_MESSAGE(row["caveats"] == "", row.point().label());
    }
  }
}

TEST_CASE("doubts: a process that computes on the GPU is noticed, and one that only holds a context is not") {
  const Sandbox neighbour;
  neighbour.write(
      "busy.yaml",
      "plugin: clockwork\nmeasure: {samples: 1}\naxes: {variant: spin, ns: {from: 2e7, to: 20001000}}");
  const auto busy = neighbour.start({"run", "busy.yaml", "-o", "out.csv"});
  REQUIRE(eventually([&] { return rows_so_far(neighbour) != 0; }));
  const Sandbox box;
  const std::string yaml =
      "plugin: shortcuts\nmeasure: {transfers: false, max_time: 200ms}\naxes: {variant: honest, size: [2^12, "
      "2^26]}";
  CHECK(column(box.measure(yaml), "caveats") == Strings{"shared-gpu", "shared-gpu"});

  // Stopped, the neighbour's worker keeps its context.
  for (const pid_t worker : children_of(busy->id())) REQUIRE(kill(worker, SIGSTOP) == 0);
  REQUIRE_STATUS(box.sweep(yaml, {"--retry-doubtful"}), 0);
  CHECK(column(box.rows(), "caveats") == Strings{"", ""});
}

}  // namespace warpsweep::test
