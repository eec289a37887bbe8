// How quick and how exact the harness is. The peer is a program that WARPSWEEP_NVBENCH names: an NVBench
// benchmark of the same kernel, with the axes `size` and `block` of the job below.
#include "benchmarks/round_trip.hpp"
#include "benchmarks/scoreboard.hpp"
#include "model/clock.hpp"
#include "support/rows.hpp"
#include "worker/problem/digests.hpp"

namespace warpsweep::test {
namespace {

std::string job() {
  return "plugin: array_sum\nmeasure: {transfers: false}\n"
         "axes: {variant: baseline, size: [2^16, 2^20, 2^24, 2^28], block: [128, 256, 1024]}";
}

void report_accuracy(const Rows& ours, const Rows& peer) {
  for (const Row& row : ours) {
    const Row other =
        only(peer, {{"size", std::string(row["size"])}, {"block", std::string(row["block.x"])}});
    const double own = number(row, "single_us");
    const double theirs = 1e6 * number(other, "GPU Time (sec)");
    report(fmt::format("accuracy, size {} block {}", row["size"], row["block.x"]),
           fmt::format("{:.2f} us, NVBench {:.2f} us", own, theirs), "1% or 0.5 us",
           std::abs(own - theirs) <= std::max(0.01 * theirs, 0.5));
  }
}

}  // namespace

TEST_CASE("harness: a short kernel after many audits") {
  if (lacks_gpu()) return;
  const Rows rows = timed(
      "plugin: array_sum\naxes: {variant: baseline, size: 8192, memory: global, seed: {from: 1, to: 20}}");
  const auto [least, most] =
      std::ranges::minmax(each_of(rows, [](const Row& row) { return number(row, "kernel_us"); }));
  report("steady times of 20 problems in one run", fmt::format("{:.3f} to {:.3f} us", least, most),
         "within 0.1 us", most - least <= 0.1);
}

TEST_CASE("harness: speed and accuracy beside NVBench") {
  if (lacks_gpu()) return;
  const std::string peer = environment_variable("WARPSWEEP_NVBENCH");
  const Sandbox box;
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int turn = 0; turn < 5; ++turn) {
    fs::remove(box.path("out.csv"));
    const Result result = box.sweep(job());
    REQUIRE_STATUS(result, 0);
    ours.push_back(result.seconds);
    if (peer.empty()) continue;
    const Result other =
        box.execute({peer, "--no-batch", "--stopping-criterion", "entropy", "--csv", "peer.csv"});
    REQUIRE_STATUS(other, 0);
    theirs.push_back(other.seconds);
  }
  check_all(box.rows(), "ok");
  report("12 checked points, whole process",
         fmt::format("{:.2f} s (median of 5, slowest {:.2f})", median(ours), std::ranges::max(ours)), "2.0 s",
         median(ours) <= 2);
  if (peer.empty()) return skip("the comparison needs WARPSWEEP_NVBENCH");
  report("the same in NVBench's quickest mode",
         fmt::format("{:.2f} s, of which ours takes {:.2f}", median(theirs), median(ours) / median(theirs)),
         "0.6", median(ours) <= 0.6 * median(theirs));
  report_accuracy(box.rows(), parse_csv(box.read("peer.csv")));
}

TEST_CASE("harness: the digests of expected outputs") {
  std::vector<float> values(std::size_t{1} << 28);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 1000) / 500;
  const auto seconds_for = [&](std::size_t count) {
    std::vector<double> times;
    for (int turn = 0; turn < 5; ++turn) {
      const auto start = std::chrono::steady_clock::now();
      digest_of({reinterpret_cast<std::byte*>(values.data()), count * sizeof(float)}, Element::f32, {});
      times.push_back(seconds_since(start));
    }
    return median(times);
  };
  double digests = 0;
  for (const int exponent : {16, 20, 24, 28}) digests += seconds_for(std::size_t{1} << exponent);
  report("the digests of the 12 points' four outputs", fmt::format("{:.1f} ms", 1e3 * digests));
  if (lacks_gpu()) return;
  std::vector<double> sweeps;
  for (int turn = 0; turn < 5; ++turn) sweeps.push_back(Sandbox().sweep(job()).seconds);
  const double share = digests / (median(sweeps) - digests);
  report("what they add to the sweep",
         fmt::format("{:.1f}% of {:.2f} s", 100 * share, median(sweeps) - digests), "under 5%", share < 0.05);
}

TEST_CASE("harness: a known spin reads its time plus the empty kernel's") {
  if (lacks_gpu()) return;
  const Rows rows = timed(
      "plugin: clockwork\nsweeps: [{axes: {variant: empty}}, {axes: {variant: spin, ns: [1e4, 1e5, 1e7]}}]");
  const double empty = number(only(rows, {{"variant", "empty"}}), "kernel_us");
  for (const Row& row : where(rows, {{"variant", "spin"}})) {
    const double spin = number(row, "param.ns") / 1e3;
    report(fmt::format("a spin of {} us", spin),
           fmt::format("{:.2f} us, empty kernel {:.2f} us", number(row, "kernel_us"), empty),
           "their sum, 1% or 0.5 us",
           std::abs(number(row, "kernel_us") - spin - empty) <= std::max(0.01 * spin, 0.5));
  }
}

TEST_CASE("harness: awkward launches end promptly") {
  if (lacks_gpu()) return;
  for (const std::string variant : {"empty", "two_peaks", "synchronises", "many_launches", "blocking"}) {
    Sandbox box;
    if (variant == "blocking") box.environment["CUDA_LAUNCH_BLOCKING"] = "1";
    const Result result =
        box.sweep("plugin: clockwork\naxes:\n  variant: " + (variant == "blocking" ? "spin" : variant));
    const Row row = only(box.rows());
    report("whole run of " + variant,
           fmt::format("{:.2f} s, {} us, converged {}", result.seconds, row["kernel_us"], row["converged"]),
           "max_time + 2 s", result.seconds < 4);
  }
}

TEST_CASE("harness: the pinned total beside a round trip") {
  if (lacks_gpu()) return;
  for (const std::size_t size : {1UL << 20, 1UL << 24, 1UL << 26}) {
    // They take turns, since the link's speed drifts on a shared host.
    std::vector<double> totals;
    std::vector<double> trips;
    for (int turn = 0; turn < 3; ++turn) {
      const char* axes =
          "plugin: array_sum\nmeasure: {max_time: 200ms}\naxes:\n  variant: baseline\n  memory: pinned\n  "
          "size: ";
      totals.push_back(number(only(timed(axes + std::to_string(size))), "total_us"));
      trips.push_back(pinned_round_trip_us(size));
    }
    const double total = median(totals);
    const double direct = median(trips);
    report(fmt::format("pinned total, size {}", size),
           fmt::format("{:.0f} us, direct {:.0f} us: ratio {:.3f}", total, direct, total / direct),
           "within 5%", std::abs(total / direct - 1) <= 0.05);
  }
}

TEST_CASE("harness: ceilings") {
  if (lacks_gpu()) return;
  for (const std::string& line : split(Sandbox().run({"devices", "--ceilings"}).out, '\n')) {
    report("devices --ceilings", join(split(line), " "));
  }
}

}  // namespace warpsweep::test
