#include "support/workers.hpp"

namespace warpsweep::test {

TEST_CASE("survival: each GPU fault gets its own row and the next point is ok") {
  const Rows rows = Sandbox().measure(R"(
plugin: gpu_faults
measure: {timeout: 1s, transfers: false}
axes: {fault: [illegal_address, none, trap, none, device_assert, none, overlong, none], turn: {from: 1, to: 8}}
zip: [[fault, turn]]
)",
                                      1);
  CHECK(column(rows, "status") == Strings{"failed", "ok", "failed", "ok", "failed", "ok", "timeout", "ok"});
  CHECK_CONTAINS(rows[0]["message"], "cudaErrorIllegalAddress");
  CHECK_CONTAINS(rows[2]["message"], "cudaError");
  CHECK_CONTAINS(rows[4]["message"], "cudaErrorAssert");
  CHECK_CONTAINS(rows[6]["message"], "killed after 1 s in a launch");
}

TEST_CASE("survival: a variant that resets the device costs only its own row") {
  const Rows rows = Sandbox().measure("plugin: gpu_faults\naxes: {fault: [reset_device, none]}", 1);
  CHECK(column(rows, "status") == Strings{"failed", "ok"});
}

TEST_CASE("survival: a GPU that does not come back ends the run with status 3") {
  const Sandbox box;
  box.write(
      "s.yaml",
      "plugin: gpu_faults\naxes: {fault: [none, trap], seed: {from: 1, to: 100}}\nmeasure: {samples: 1}");
  const Result result = box.execute(
      {program_with_later_workers(box, "export CUDA_VISIBLE_DEVICES="), "run", "s.yaml", "-o", "out.csv"});
  REQUIRE_STATUS(result, 3);
  CHECK_CONTAINS(result.err, "cannot use GPU 0: cudaSetDevice(index) failed at gpu.cpp:");
  CHECK(column(box.rows(), "status") == Strings{"ok", "failed"});
}

TEST_CASE("memory: a point too large for the device or for pinning is skipped") {
  const Rows rows = Sandbox().measure(
      "plugin: gpu_faults\naxes: {size: [2^40, 8], memory: [global, zero-copy]}\nmeasure: {samples: 1}");
  CHECK(column(rows, "status") == Strings{"skipped", "skipped", "ok", "ok"});
  CHECK_CONTAINS(rows[0]["message"], "needs 8796093022208 bytes (8 TiB) of device memory");
  CHECK_CONTAINS(rows[1]["message"], "of host memory");
}

}  // namespace warpsweep::test
