// Whether a time depends on anything but the kernel: its place in the sweep, its launcher, or the neighbours.
#include "benchmarks/gemm.hpp"
#include "benchmarks/scoreboard.hpp"
#include "system/parallel.hpp"

namespace warpsweep::test {
namespace {

std::ranges::minmax_result<double> range_of(const Rows& rows) {
  std::vector<double> times;
  for (const Row& row : rows) times.push_back(number(row, "kernel_us"));
  return std::ranges::minmax(times);
}

}  // namespace

TEST_CASE("fairness: a point's place in the sweep") {
  if (lacks_gpu()) return;
  const Sandbox box;
  box.write("gemm.cu", gemm_plugin);
  const auto measure = [&](const std::string& axes) {
    return box.measure(fmt::format(
        "plugin: gemm.cu\ncompile: {{libraries: [cublas]}}\nmeasure: {{transfers: false}}\naxes: {{{}}}",
        axes));
  };
  const auto [low, high] = range_of(measure("variant: plain, turn: {from: 1, to: 24}"));
  report("24 copies of one GEMM",
         fmt::format("{:.1f} to {:.1f} us: {:.2f}% apart", low, high, 100 * (high / low - 1)), "1.5%",
         high <= 1.015 * low);
  for (const char* order : {"padded, plain", "plain, padded"}) {
    const Rows rows = measure(fmt::format("variant: [{}], turn: {{from: 1, to: 6}}", order));
    const double plain = range_of(where(rows, {{"variant", "plain"}})).max;
    const double padded = range_of(where(rows, {{"variant", "padded"}})).min;
    report(fmt::format("6% more work, in the order {}", order),
           fmt::format("at best {:.1f} us, and the plain GEMM at worst {:.1f} us", padded, plain), "it loses",
           padded > plain);
  }
}

TEST_CASE("fairness: one kernel, launched in different ways") {
  if (lacks_gpu()) return;
  const Rows rows = timed(
      "plugin: launchers\nmeasure: {transfers: false}\n"
      "axes: {variant: [own_stream, default_stream, per_thread, extended, cooperative, graph]}");
  const double own = number(rows.at(0), "single_us");
  for (const Row& row : std::span(rows).subspan(1)) {
    const double time = number(row, "single_us");
    const std::string what = fmt::format("launched as {}", row["variant"]);
    const std::string figure = fmt::format("{:.2f} us, and {:.2f} us on at.stream", time, own);
    if (contains({"cooperative", "graph"}, row["variant"]))
      report(what, figure);  // These give the GPU more to do.
    else
      report(what, figure, "0.2 us", std::abs(time - own) <= 0.2);
  }
}

TEST_CASE("fairness: lines that a kernel asks L2 to keep") {
  if (lacks_gpu()) return;
  const Rows rows = timed(
      "plugin: launchers\nmeasure: {transfers: false}\naxes: {variant: [own_stream, keeps_lines], size: "
      "2^20}");
  for (const char* kind : {"kernel_us", "single_us"}) {
    const double plain = number(rows.at(0), kind), keeping = number(rows.at(1), kind);
    report(fmt::format("a cold {} with evict_last", kind),
           fmt::format("{:.2f} us, and {:.2f} us without", keeping, plain), "at most 3% less",
           keeping >= 0.97 * plain);
  }
}

TEST_CASE("fairness: a short kernel after a variant that uses other streams") {
  if (lacks_gpu()) return;
  for (const char* earlier : {"extended", "forks", "two_streams", "default_stream", "per_thread", "graph"}) {
    const Rows rows = timed(fmt::format(R"(plugin: launchers
measure: {{transfers: false, audit: false}}
sweeps:
  - axes: {{variant: [own_stream, {}], size: 1024}}
  - axes: {{variant: own_stream, size: 1023}})",
                                        earlier));
    const double before = number(rows.at(0), "kernel_us"), after = number(rows.at(2), "kernel_us");
    report(fmt::format("after {}", earlier), fmt::format("{:.3f} us, and {:.3f} us before", after, before),
           "0.1 us", std::abs(after - before) <= 0.1);
  }
}

TEST_CASE("fairness: a CPU variant beside processes that keep every core busy") {
  const auto measure = [] {
    return Sandbox().measure(
        "plugin: array_sum\naxes: {variant: cpu, size: [2^12, 2^16, 2^20, 2^24]}\nmeasure: {max_time: "
        "200ms}");
  };
  const Rows quiet = measure();
  std::vector<std::unique_ptr<Process>> neighbours;
  for (unsigned i = 0; i < parallel_threads(); ++i)
    neighbours.push_back(std::make_unique<Process>(Command{.words = {"sh", "-c", "while :; do :; done"}}));
  double worst = 0, worst_unflagged = 0;
  int flagged = 0;
  constexpr std::size_t runs = 25;
  for (std::size_t run = 0; run < runs; ++run) {
    for (const Row& row : measure()) {
      const double ratio =
          number(row, "kernel_us") / number(only(quiet, {{"size", std::string(row["size"])}}), "kernel_us");
      worst = std::max(worst, ratio);
      if (row.has(Caveat::busy_host))
        ++flagged;
      else
        worst_unflagged = std::max(worst_unflagged, ratio);
    }
  }
  report(fmt::format("{} CPU rows beside busy cores", runs * quiet.size()),
         fmt::format("{} have busy-host; at worst {:.2f} times the quiet time, and {:.2f} without the caveat",
                     flagged, worst, worst_unflagged),
         "under 3 times without it", worst_unflagged < 3);
}

}  // namespace warpsweep::test
