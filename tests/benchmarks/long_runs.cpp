#include <csignal>
#include <thread>

#include "benchmarks/growth.hpp"
#include "benchmarks/scoreboard.hpp"
#include "support/workers.hpp"

namespace warpsweep::test {
namespace {

void report_growth(const std::string& what, const std::string& axes, std::size_t points, bool on_gpu) {
  const Sandbox box;
  box.write(
      "s.yaml",
      fmt::format("plugin: convolution\nmeasure: {{samples: 1}}\naxes: {{{}, seed: {{from: 1, to: {}}}}}",
                  axes, points));
  watch_growth(what, box, points, on_gpu);
}

// All configurations take the same time here, so noise picks many winners.
void report_resuming_many_problems() {
  const Sandbox box;
  const std::string yaml =
      "plugin: valley\nmeasure: {samples: 1}\naxes: {variant: tiled, scale: 0, size: {from: 100, to: 299}, "
      "a: {from: 14, to: 33}, b: {from: 8, to: 32}}";
  REQUIRE_STATUS(box.sweep(yaml), 0);
  const Result resume = box.sweep(yaml);
  CHECK_CONTAINS(resume.err, "measuring 0 points");
  report("resuming 200 problems of 500 configurations", fmt::format("{:.2f} s", resume.seconds), "2 s",
         resume.seconds < 2);
}

}  // namespace

TEST_CASE("long runs: what a point costs and resuming") {
  std::vector<std::pair<double, double>> seconds;
  for (const int points : {10'000, 100'000}) {
    const Sandbox box;
    const std::string yaml = fmt::format(
        "plugin: cpu_faults\nmeasure: {{samples: 1}}\naxes: {{turn: {{from: 1, to: {}}}}}", points);
    const Result run = box.sweep(yaml);
    const Result resume = box.sweep(yaml);
    REQUIRE_STATUS(run, 0);
    CHECK_CONTAINS(resume.err, "measuring 0 points");
    seconds.emplace_back(run.seconds, resume.seconds);
  }
  const auto [run, resume] = seconds[1];
  report("100,000 trivial points, measuring included", fmt::format("{:.3f} ms each", run / 100), "0.2 ms",
         run / 100 <= 0.2);
  report("resuming them", fmt::format("{:.2f} s", resume), "2 s", resume < 2);
  report("from 10,000 to 100,000",
         fmt::format("running {:.1f} times, resuming {:.1f} times", run / seconds[0].first,
                     resume / seconds[0].second),
         "linear: 13 times", run <= 13 * seconds[0].first && resume <= 13 * seconds[0].second);
  report_resuming_many_problems();
  report_growth("growth over 100,000 problems on the CPU", "variant: cpu", 100'000, false);
}

TEST_CASE("long runs: stopping") {
  const Sandbox box;
  box.write("s.yaml", has_gpu() ? "plugin: gpu_faults\naxes: {fault: [none, overlong]}"
                                : "plugin: cpu_faults\naxes: {fault: [none, hang]}");
  const auto run = box.start({"run", "s.yaml", "-o", "out.csv"});
  REQUIRE(eventually([&] { return rows_so_far(box) == 1; }));
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  const auto start = std::chrono::steady_clock::now();
  kill(run->id(), SIGTERM);
  CHECK(run->wait_for(std::chrono::seconds(30)).value().status == 128 + SIGTERM);
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  report("SIGTERM in the middle of a launch", fmt::format("{:.2f} s", seconds), "1 s", seconds < 1);
}

TEST_CASE("long runs: on the GPU") {
  if (lacks_gpu()) return;
  const Sandbox box;
  const auto sweep = [&](const char* faults) {
    fs::remove(box.path("out.csv"));
    return box
        .sweep(fmt::format("plugin: gpu_faults\nmeasure: {{transfers: false}}\naxes: {{size: 2^24, seed: [1, "
                           "2, 3, 4], fault: {}}}",
                           faults))
        .seconds;
  };
  const double calm = sweep("none");
  const double undisturbed = number(box.rows().back(), "kernel_us");
  const double each = (sweep("[illegal_address, none]") - calm) / 4;
  report("a GPU fault and a new worker", fmt::format("{:.2f} s", each), "1 s", each < 1);
  const double after = number(box.rows().back(), "kernel_us");
  report("a time after faults", fmt::format("{:.2f} us, without them {:.2f} us", after, undisturbed), "1%",
         std::abs(after / undisturbed - 1) <= 0.01);
  report_growth("growth over 5,000 pinned problems on the GPU", "memory: pinned", 5'000, true);
}

}  // namespace warpsweep::test
