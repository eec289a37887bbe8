#include "support/sandbox.hpp"

namespace warpsweep::test {

TEST_CASE("timing: awkward launches end with honest rows") {
  const Rows rows = Sandbox().measure("plugin: clockwork\nmeasure: {max_time: 300ms}");
  check_all(rows, "unchecked");
  const auto row_of = [&](const char* variant) { return only(rows, {{"variant", variant}}); };

  CHECK(row_of("empty")["message"] == "");
  CHECK(row_of("empty")["converged"] == "true");
  CHECK(number(row_of("two_peaks"), "single_us_high") > 1.5 * number(row_of("two_peaks"), "single_us_low"));
  CHECK(row_of("many_launches")["launch_grid"] == "1 1 1");
  for (const char* variant : {"many_launches", "synchronises", "exits_on_errors"}) {
    CHECK(row_of(variant).has(Caveat::ungated));
    CHECK_CONTAINS(row_of(variant)["message"], "timed without the gate");
  }
  // No way of timing can read less than the kernel spins.
  for (const char* variant : {"spin", "default_stream", "synchronises", "exits_on_errors"}) {
    CHECK(number(row_of(variant), "kernel_us") >= 20);
  }
}

TEST_CASE("timing: a kernel of 3 s gets three samples") {
  const Row row = only(Sandbox().measure("plugin: clockwork\naxes: {variant: spin, ns: 3e9}"));
  CHECK(row["samples"] == "3");
  CHECK(row["converged"] == "false");
  CHECK(row["kernel_us_low"] == "");
  CHECK(number(row, "kernel_us") >= 3e6);
}

TEST_CASE("timing: blocking launches are timed without the gate") {
  Sandbox box;
  box.environment["CUDA_LAUNCH_BLOCKING"] = "1";
  const Row row = only(box.measure(
      "plugin: array_sum\naxes: {variant: baseline, memory: pinned}\nmeasure: {max_time: 200ms}"));
  CHECK(row["status"] == "ok");
  CHECK_CONTAINS(row["message"], "timed without the gate");
}

TEST_CASE("timing: each mode has its own transfers and the total is their sum") {
  const Rows rows = Sandbox().measure(R"(
plugin: array_sum
measure: {max_time: 100ms}
axes: {variant: tuned, size: 2^20}
sweeps:
  - axes: {memory: [global, pinned, zero-copy], block: [128, 256]}
  - axes: {memory: pinned, memory.c: zero-copy, block: 64}
  - axes: {cache: warm, block: 512}
)");
  check_all(rows, "ok");
  for (const Row& row : rows) {
    const double parts = number(row, "single_us") + row.number("upload_us").value_or(0) +
                         row.number("download_us").value_or(0);
    CHECK(number(row, "total_us") == doctest::Approx(parts).epsilon(1e-3));
    CHECK(row["upload_us"].empty() == (row["memory"] == "zero-copy"));
    CHECK(row["download_us"].empty() == (row["memory.c"] == "zero-copy"));
    CHECK(row["ceiling_pct"].empty() == (row["cache"] == "warm"));
    CHECK(number(row, "alloc_us") > 0);
    CHECK(number(row, "sm_mhz") > 100);
  }
  const Rows pinned = where(rows, {{"memory", "pinned"}, {"memory.c", "pinned"}});
  CHECK(pinned.at(0)["upload_us"] == pinned.at(1)["upload_us"]);
}

TEST_CASE("timing: launch facts come from the launch itself") {
  const Rows rows = Sandbox().measure(
      "plugin: array_sum\naxes: {variant: [grid2d, cub], size: 2^20, block: 32x4, width: 1024}");
  const Row own = only(rows, {{"variant", "grid2d"}});
  CHECK(own["launch_grid"] == "32 256 1");
  CHECK(own["launch_block"] == "32 4 1");
  CHECK(own["shared_bytes"] == "0");
  CHECK(own["occupancy_pct"] == "100.0");
  const Row library = only(rows, {{"variant", "cub"}});
  CHECK(library["block.x"] == "");
  CHECK(library["launch_block"] != "");
  CHECK(number(library, "registers") >= 8);
}

TEST_CASE("devices: the GPU and its ceilings are listed") {
  const Result result = Sandbox().run({"devices", "--ceilings"});
  REQUIRE_STATUS(result, 0);
  for (const char* part : {"sm_", "GPU-", "device_copy", "pinned_both", "pageable_up", "zero_copy_read"})
    CHECK_CONTAINS(result.out, part);
}

}  // namespace warpsweep::test
