#include "support/kernels.hpp"

namespace warpsweep::test {
namespace {

Rows run_and_check(const std::string& name) {
  const Sandbox box;
  REQUIRE_STATUS(box.run({"run", example(name), "-o", "out.csv"}), 0);
  REQUIRE_STATUS(box.run({"check", example(name)}), 0);
  check_all(box.rows(), "ok");
  check_no_doubt_of_outputs(box.rows());
  return box.rows();
}

}  // namespace

TEST_CASE("examples: saxpy") { run_and_check("saxpy"); }

TEST_CASE("examples: transpose") {
  CHECK(where(run_and_check("transpose"), {{"variant", "naive"}}).at(0)["define.TILE"] == "");
}

// The answer is numpy.bincount's.
TEST_CASE("examples: histogram") {
  CHECK(where(run_and_check("histogram"), {{"param.bins", "16"}}).at(0)["answer"] == "fullest=7");
}

TEST_CASE("examples: half_gemm") {
  for (const Row& row : run_and_check("half_gemm")) {
    const double operations = 2 * number(row, "param.m") * number(row, "param.n") * number(row, "param.k");
    CHECK(number(row, "gflop_per_s") ==
          doctest::Approx(operations / number(row, "kernel_us") / 1e3).epsilon(1e-3));
    CHECK(number(row, "max_error") <= 2);
    CHECK(row["block.x"] == "");
    CHECK(row["launch_block"] != "");
  }
}

TEST_CASE("check: it catches what a sweep of round numbers misses") {
  const Sandbox box;
  box.write("sloppy.cu", R"(#include <warpsweep/plugin.hpp>
__global__ void no_bounds(int* y, size_t) { y[warpsweep::thread_index()] = 1; }
__global__ void pairs_only(int* y, size_t n) { if (warpsweep::thread_index() < n / 2 * 2) y[warpsweep::thread_index()] = 1; }
__global__ void one_block(int* y, size_t n) { if (size_t i = blockIdx.x * 256 + threadIdx.x; i < n) y[i] = 1; }
WARPSWEEP_PLUGIN(sloppy, "") {
  auto y = plugin.output<int>("y", plugin.size("elements", 4096));
  plugin.reference([=](const warpsweep::Host& at) { for (int& each : at[y]) each = 1; });
  for (auto pair : {std::pair("no_bounds", &no_bounds), std::pair("pairs_only", &pairs_only), std::pair("one_block", &one_block)}) {
    plugin.gpu_variant(pair.first, [=](const warpsweep::Gpu& at) {
      pair.second<<<at.grid_for(at[y].size()), at.block, 0, at.stream>>>(at[y].data(), at[y].size());
    });
  }
})");
  check_all(box.measure("plugin: sloppy.cu"), "ok");
  const Result result = box.run({"check", "sloppy.cu"});
  REQUIRE_STATUS(result, 1);
  CHECK_CONTAINS(result.err, "no_bounds size=1 block=5 memory=global: wrote outside y, at y[1]");
  CHECK_CONTAINS(result.err,
                 "pairs_only size=1 block=1 memory=global: y[0]: expected 1, got -1 (never written)");
  CHECK_CONTAINS(result.err, "one_block size=2 block=1 memory=global: y[1]");
  CHECK_CONTAINS(result.err, "131 more like this: wrong: sloppy no_bounds");
}

TEST_CASE("plugins: one without code for this GPU says so") {
  const Sandbox box;
  const std::string yaml =
      fmt::format("plugin: '{}'\ncompile: {{flags: ['-gencode=arch=compute_87,code=sm_87']}}",
                  example("saxpy", ".cu").string());
  const Row row = only(box.measure(yaml, 1));
  CHECK_CONTAINS(row["message"], "the plugin has no code for this GPU");
}

}  // namespace warpsweep::test
