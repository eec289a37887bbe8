#include "benchmarks/gemm.hpp"
#include "benchmarks/scoreboard.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

constexpr const char* steady_sweep = R"(measure: {max_time: 500ms, transfers: false}
sweeps:
  - plugin: array_sum
    axes:
      variant: [baseline, grid2d, tuned]
      size: {from: 2^12, to: 2^26, times: 4}
      block: [128, 256, 512, 1024, 32x8]
      memory: [global, pinned]
  - plugin: gemm.cu
    compile: {libraries: [cublas]}
    axes: {n: [1024, 2048, 4096, 8192], turn: [1, 2]})";

// Its time follows ROUNDS.
constexpr const char* slowed_plugin = R"(#include <warpsweep/plugin.hpp>
__global__ void churn(const unsigned* x, unsigned* y, std::size_t n, int rounds) {
  const std::size_t i = warpsweep::thread_index();
  if (i >= n) return;
  unsigned value = x[i];
#pragma unroll 4
  for (int round = 0; round < rounds; ++round) value = (value ^ (value >> 7)) * 2654435761U;
  y[i] = value;
}
WARPSWEEP_PLUGIN(churn, "") {
  auto n = plugin.size("elements", 1);
  auto x = plugin.input<unsigned>("x", n);
  auto y = plugin.output<unsigned>("y", n);
  plugin.gpu_variant("plain", [=](const warpsweep::Gpu& at) {
    churn<<<at.grid_for(at[n]), at.block, 0, at.stream>>>(at[x].data(), at[y].data(), at[n], ROUNDS);
  });
})";

void keep(const fs::path& file, const std::string& name) {
  if (const fs::path folder = environment_variable("WARPSWEEP_KEEP"); !folder.empty())
    fs::copy_file(file, folder / name, fs::copy_options::overwrite_existing);
}

Rows verdicts(const Sandbox& box, const std::string& before, const std::string& after) {
  return parse_csv(box.run({"compare", before, after, "--csv"}).out);
}

// 1,000 sizes, with 100 configurations each.
void write_large_file(const fs::path& path, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Cells> rows;
  for (int size = 1; size <= 1000; ++size) {
    for (const auto& [memory, slowness] : {std::pair("pinned", 1), {"zero-copy", 20}}) {
      for (int choice = 0; choice < 50; ++choice) {
        const double time =
            (3 + size * slowness * (1 + choice / 50.0)) * std::normal_distribution(1.0, 0.01)(random);
        rows.push_back(timed_row(Strings{"baseline", "b", "c", "d", "e"}[choice % 5], time,
                                 {{"size", std::to_string(size << 16)},
                                  {"block.x", std::to_string(32 * (1 + choice / 5))},
                                  {"memory", memory},
                                  {"upload_us", slowness == 1 ? std::to_string(2000 + 10 * size) : "0"}}));
      }
    }
  }
  write_rows(path, rows);
}

}  // namespace

TEST_CASE("answers: an unchanged sweep is the same") {
  if (lacks_gpu()) return;
  const Sandbox box;
  const Strings files{"1.csv", "2.csv", "3.csv", "4.csv", "5.csv"};
  box.write("steady.yaml", steady_sweep);
  box.write("gemm.cu", gemm_plugin);
  for (const std::string& file : files) {
    REQUIRE_STATUS(box.run({"run", "steady.yaml", "-o", file}), 0);
    keep(box.path(file), "steady-" + file);
  }
  std::size_t failures = 0, most_unclear = 0;
  for (auto before = files.begin(); before != files.end(); ++before) {
    for (auto after = before + 1; after != files.end(); ++after) {
      const Result result = box.run({"compare", *before, *after, "--csv"});
      failures += result.status != 0 ? 1 : 0;
      most_unclear = std::max(most_unclear, where(parse_csv(result.out), {{"verdict", "unclear"}}).size());
    }
  }
  const std::size_t points = box.rows("1.csv").size();
  REQUIRE(points >= 200);
  report(fmt::format("the ten pairs of five runs of an unchanged sweep of {} points", points),
         fmt::format("{} fail; at most {} points are unclear", failures, most_unclear), "at most 1 fails",
         failures <= 1);
}

TEST_CASE("answers: a kernel made 5% slower is caught") {
  if (lacks_gpu()) return;
  const Sandbox box;
  const std::string yaml =
      "plugin: churn.cu\nmeasure: {transfers: false}\n"
      "axes: {size: {from: 2^16, to: 2^23, times: 2}, block: [64, 128, 256, 512, 1024], seed: {from: 1, to: "
      "5}}";
  for (const auto& [rounds, output] : {std::pair(1600, "old.csv"), {1680, "out.csv"}}) {
    box.write("churn.cu", fmt::format("#define ROUNDS {}\n{}", rounds, slowed_plugin));
    box.write("churn.yaml", yaml);
    REQUIRE_STATUS(box.run({"run", "churn.yaml", "-o", output}), 0);
    keep(box.path(output), fmt::format("churn-{}.csv", rounds));
  }
  Rows over = verdicts(box, "old.csv", "out.csv");
  std::erase_if(over, [](const Row& row) { return number(row, "old_us") <= 20; });
  const std::size_t caught = where(over, {{"verdict", "slower"}}).size();
  const auto [least, most] =
      std::ranges::minmax(over, {}, [](const Row& row) { return number(row, "old_us"); });
  report("a kernel with 5% more work",
         fmt::format("slower at {} of {} points, from {} us (ratio {}) to {} us (ratio {})", caught,
                     over.size(), least["old_us"sv], least["ratio"sv], most["old_us"sv], most["ratio"sv]),
         "every point over 20 us", caught == over.size());
}

TEST_CASE("answers: 100,000 rows") {
  const Sandbox box;
  write_large_file(box.path("old.csv"), 1);
  write_large_file(box.path("out.csv"), 2);
  for (const Strings& words : {Strings{"best", "out.csv"}, {"compare", "old.csv", "out.csv"}}) {
    const Footprint used = footprint(box, words, words[0] == "best" ? 0 : 1);
    report(words[0] + " of 100,000 rows", used.text(), "2 s", used.seconds <= 2);
  }
}

}  // namespace warpsweep::test
