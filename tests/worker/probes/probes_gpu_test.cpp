#include "support/kernels.hpp"
#include "support/sandbox.hpp"
#include "worker/probes/chip.hpp"

namespace warpsweep::test {
namespace {

// A call of CUPTI's that fails for no known reason is no cause to skip, since the fault may be ours.
bool cannot_count() {
  const Result result = Sandbox().sweep("plugin: churn\naxes: {variant: once}\nmeasure: {counters: true}");
  const bool is_missing = result.err.find("lack counters") != std::string::npos &&
                          result.err.find("failed with") == std::string::npos;
  if (is_missing) skip(result.err);
  return is_missing;
}

bool is_within(double value, double wanted, double share) { return std::abs(value / wanted - 1) <= share; }

}  // namespace

TEST_CASE("probes: counters cover all the kernels of a launch, however it is made") {
  if (cannot_count()) return;
  const Rows rows = Sandbox().measure(
      "plugin: churn\naxes: {variant: [once, twice]}\nmeasure: {counters: [sm__ctas_launched.sum]}");
  check_all(rows, "ok");
  CHECK(column(rows, "counter.sm__ctas_launched.sum") == Strings{"1024", "2048"});
  CHECK(column(rows, "limiter") == Strings{"compute", "compute"});
  CHECK(is_within(number(rows[1], "instructions"), 2 * number(rows[0], "instructions"), 0.001));

  const Rows launched = Sandbox().measure(
      "plugin: launchers\nmeasure: {transfers: false, counters: true}\naxes: {variant: [own_stream, "
      "default_stream, per_thread, extended, cooperative, graph], cache: [cold, warm]}");
  for (const Row& row : launched) CHECK_MESSAGE(number(row, "instructions") > 0, row.point().label());
}

TEST_CASE("probes: an add moves its true bytes, in coalesced requests") {
  if (cannot_count()) return;
  const Row row =
      only(Sandbox().measure("plugin: array_sum\naxes: {variant: baseline, size: 2^28}\nmeasure: {transfers: "
                             "false, counters: true}"));
  CHECK(is_within(number(row, "dram_bytes"), 12.0 * (1 << 28), 0.02));
  CHECK(row["sectors_per_request"] == "4.00");
  CHECK(row["sectors_per_load"] == "4.00");
  CHECK(number(row, "cycles_per_load") < 2);
  CHECK(row["limiter"] == "memory");
  CHECK(row["top_stall"] == "long_scoreboard");
}

TEST_CASE("probes: explain names the one cause of each shipped pair") {
  if (cannot_count()) return;
  const Sandbox box;
  REQUIRE_STATUS(box.run({"run", example("causes"), "-o", "out.csv"}), 0);
  check_causes_of_shipped_pairs(box);
}

TEST_CASE("probes: every row shows its spills, its waves and its share of the arithmetic") {
  const Sandbox box;
  REQUIRE_STATUS(box.run({"run", example("causes"), "-o", "out.csv"}), 0);
  const auto of = [&](const char* plugin, const char* variant, const char* name) {
    return number(only(box.rows(), {{"plugin", plugin}, {"variant", variant}}), name);
  };
  CHECK(of("registers", "baseline", "local_bytes") > 100);
  CHECK(of("registers", "mended", "local_bytes") == 0);
  CHECK(is_within(of("grid", "mended", "waves"), 512 * of("grid", "baseline", "waves"), 0.01));

  const Row sum = only(Sandbox().measure("plugin: array_sum\naxes: {variant: baseline, size: 2^24}"));
  CHECK(sum["compute_type"] == "fp32");
  CHECK(number(sum, "compute_pct") < number(sum, "ceiling_pct"));
}

TEST_CASE("probes: twice the work takes twice the energy, and a search finds that") {
  const Sandbox box;
  const Result result =
      box.sweep("plugin: churn\naxes: {variant: [once, twice]}\nsearch: {points: 2, minimize: energy}");
  if (result.err.find("no energy counter") != std::string::npos)
    return skip("this GPU has no energy counter");
  REQUIRE_STATUS(result, 0);
  const auto energy_of = [&](const char* variant) {
    return number(only(box.rows(), {{"variant", variant}}), "energy_mj");
  };
  CHECK(is_within(energy_of("twice"), 2 * energy_of("once"), 0.1));
  CHECK(only(box.rows(), {{"search_stage", "confirmed"}})["variant"] == "once");
}

TEST_CASE("probes: in-place buffers are restored in order, wherever they are and whatever the stream") {
  const std::string measure = "\nmeasure: {counters: true, energy: true, timeout: 300ms}";
  for (const std::string& sweep :
       {fmt::format("plugin: '{}'\naxes: {{size: 2^20, memory: [global, zero-copy]}}",
                    example("saxpy", ".cu").string()),
        std::string("plugin: launchers\naxes: {variant: [default_stream, per_thread]}")}) {
    const Sandbox box;
    const Result result = box.sweep(sweep + measure);
    REQUIRE_STATUS(result, 0);
    check_all(box.rows(), "ok");
    CHECK_MESSAGE(result.err.find("keeps its time") == std::string::npos, result.err);
  }
}

TEST_CASE("probes: what the machine lacks is said once, and the rows keep their times") {
  for (const bool is_installed : {true, false}) {
    Sandbox box;
    for (const char* name : {"libcupti.so.12", "libcupti.so.13", "libnvidia-ml.so.1"})
      box.write(fs::path("lib") / name,
                is_installed ? read_file(fixture("aside/vendor_library")) : "no library");
    box.environment["LD_LIBRARY_PATH"] =
        box.path("lib").string() + ":" + environment_variable("LD_LIBRARY_PATH");
    const Result result =
        box.sweep("plugin: churn\naxes: {variant: [once, twice]}\nmeasure: {counters: true, energy: true}");
    REQUIRE_STATUS(result, 0);
    check_all(box.rows(), "ok");
    CHECK(column(box.rows(), "energy_mj") == Strings{"", ""});
    CHECK_CONTAINS(result.err, is_installed ? "has no energy counter" : "libnvidia-ml.so.1 cannot be opened");
    if (!mistake_in_metric("no__such.sum").empty())
      CHECK_CONTAINS(result.err, is_installed ? "NVreg_RestrictProfilingToAdminUsers=0"
                                              : "cannot be opened; install CUPTI");
    for (const char* warning : {"lack counters", "lack energy"}) {
      CHECK_CONTAINS(result.err, warning);
      CHECK(result.err.find(warning) == result.err.rfind(warning));
    }
    REQUIRE_STATUS(box.sweep("plugin: churn\nsearch: {points: 3, minimize: energy}", {"--fresh"}), 3);
  }
}

TEST_CASE("probes: a variant that crashes under a probe keeps its time") {
  const Row row = only(Sandbox().measure("plugin: churn\naxes: {variant: fragile}\nmeasure: {energy: true}"));
  CHECK(row["status"] == "ok");
  CHECK_CONTAINS(row["message"], "it has no counters or energy");
}

}  // namespace warpsweep::test
