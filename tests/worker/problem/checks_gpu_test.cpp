#include "support/sandbox.hpp"

namespace warpsweep::test {

TEST_CASE("checks: each fault gets its status and no time in every memory mode") {
  const Rows rows = Sandbox().measure(R"(
plugin: gpu_faults
axes:
  memory: [global, pinned, zero-copy]
  fault: [skip_last, overrun, scratch_overrun, change_input, nan, first_only, other_stream, half_on_other_stream,
          forked_and_left, threads_2048, none]
measure: {max_time: 50ms}
)",
                                      1);
  for (const auto& [fault, message] : Cells{{"skip_last", "y[99999]: expected 1."},
                                            {"overrun", "wrote outside y, at y[100000]"},
                                            {"scratch_overrun", "wrote outside scratch, at scratch[16]"},
                                            {"change_input", "changed its input x[5]"},
                                            {"nan", "got nan"},
                                            {"first_only", "passed on its first launch"},
                                            {"other_stream", "another stream without joining"},
                                            {"half_on_other_stream", "another stream without joining"},
                                            {"forked_and_left", "another stream without joining"},
                                            {"threads_2048", "1024 threads"}}) {
    const Rows found = where(rows, {{"param.fault", fault}});
    REQUIRE(found.size() == 3);
    check_all(found, fault == "threads_2048" ? "failed" : "wrong");
    for (const Row& row : found) {
      CHECK_CONTAINS(row["message"], message);
      CHECK(row["kernel_us"] == "");
    }
  }
  check_all(where(rows, {{"param.fault", "none"}}), "ok");
}

TEST_CASE("checks: a block beyond the device's limit is skipped") {
  const Row row = only(Sandbox().measure("plugin: gpu_faults\naxes: {block: 2048}"));
  CHECK(row["status"] == "skipped");
  CHECK_CONTAINS(row["message"], "block 2048 has 2048 threads; this GPU allows 1024");
}

}  // namespace warpsweep::test
