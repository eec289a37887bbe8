#include "benchmarks/scoreboard.hpp"
#include "support/kernels.hpp"

namespace warpsweep::test {
namespace {

Rows run_example(const std::string& name) {
  const Sandbox box;
  REQUIRE_STATUS(box.run({"run", example(name), "-o", "out.csv"}), 0);
  return box.rows();
}

}  // namespace

TEST_CASE("own plugins: from new to rows and 64 builds") {
  const Sandbox box;
  const double writing = box.run({"new", "demo"}).seconds;
  const Result first = box.run({"run", "demo/demo.yaml", "--device", "auto"});
  check_all(box.rows("results/demo.csv"), "ok");
  report("new and a first run", fmt::format("{:.1f} s", writing + first.seconds), "20 s",
         writing + first.seconds < 20);

  // No standard library is of this release, so the plugin compiles all of the SDK itself.
  const auto build_seconds = [&](const char* release) {
    std::vector<double> seconds;
    for (int turn = 0; turn < 3; ++turn) {
      box.write("build.yaml",
                fmt::format("plugin: demo/demo.cu\ncompile: {{flags: [-DTURN={}{}]}}", turn, release));
      seconds.push_back(box.run({"plan", "build.yaml"}).seconds);
    }
    return std::ranges::min(seconds);
  };
  const double prebuilt = build_seconds(""), whole = build_seconds(", -DWARPSWEEP_PREBUILT_FOR=999");
  report("one build of a C++ plugin", fmt::format("{:.2f} s; {:.2f} s without the prebuilt SDK: ratio {:.2f}",
                                                  prebuilt, whole, prebuilt / whole));

  if (usable_cores() < 16) return skip("the builds' benchmark needs 16 cores");
  box.write("demo/demo.cu", box.read("demo/demo.cu") + "#ifdef TILE\nint tile = TILE;\n#endif\n");
  const double one = box.execute({program(), "plan", "demo/demo.yaml"}).seconds;
  const Result many = box.sweep(
      "plugin: demo/demo.cu\naxes: {variant: cpu, size: 1, define.TILE: {from: 1, to: 64}}\nmeasure: "
      "{samples: 1}");
  check_all(box.rows(), "ok");
  report("64 builds on 16 cores",
         fmt::format("{:.1f} s, one {:.1f} s: {:.1f} times", many.seconds, one, many.seconds / one),
         "8 times", many.seconds <= 8 * one);
}

TEST_CASE("own plugins: the examples") {
  if (lacks_gpu()) return;
  const Rows turned = run_example("transpose");
  for (const Cells& cells :
       {Cells{{"variant", "naive"}}, Cells{{"define.PAD", "0"}}, Cells{{"define.PAD", "1"}}}) {
    const Row row = fastest(turned, cells);
    report("transpose", fmt::format("{}, TILE {} PAD {}: {}% of the ceiling", time_and_block(row),
                                    row["define.TILE"], row["define.PAD"], row["ceiling_pct"]));
  }
  const Rows products = run_example("half_gemm");
  for (const char* variant : {"wmma", "cublas"}) {
    const Row row = fastest(products, {{"variant", variant}, {"param.m", "4096"}});
    report("half_gemm 4096", fmt::format("{}: {} GFLOP/s, max_error {}", time_and_block(row),
                                         row["gflop_per_s"], row["max_error"]));
  }
}

}  // namespace warpsweep::test
