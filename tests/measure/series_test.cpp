#include "measure/series.hpp"

#include "measure/ceilings.hpp"
#include "support/sandbox.hpp"

namespace warpsweep::test {
namespace {

// Runs the rule on a clock that only the samples advance.
struct Simulation {
  Simulation(const Settings& settings, const std::function<double(std::size_t)>& microseconds) {
    const auto sample = [&](bool last) {
      lasts.push_back(last);
      const double time = microseconds(lasts.size());
      seconds += time / 1e6;
      return time;
    };
    timing = run_series(settings, sample, [&] { return seconds; });
    CHECK(lasts.back());
    CHECK(std::ranges::count(lasts, true) == 1);
  }

  std::vector<bool> lasts;
  double seconds = 0;
  Timing timing;
};

}  // namespace

TEST_CASE("series: the ranks of the interval are those of the sign test's tables") {
  CHECK_FALSE(interval_rank(5));
  for (const auto& [count, rank] :
       std::map<std::size_t, std::size_t>{{6, 1}, {8, 1}, {9, 2}, {15, 4}, {20, 6}, {100, 40}, {1000, 469}}) {
    CHECK(interval_rank(count) == rank);
  }
}

TEST_CASE("series: the interval covers the true median of a skewed distribution 95 times in 100") {
  std::mt19937_64 random(1);
  std::exponential_distribution<double> skewed;
  int covered = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> samples(25);
    std::ranges::generate(samples, [&] { return skewed(random); });
    const Timing timing = summarise(samples, 0.005);
    covered += timing.low <= std::log(2) && std::log(2) <= timing.high ? 1 : 0;
  }
  CHECK(covered >= 1880);
  CHECK(covered <= 1950);
}

TEST_CASE("series: a summary has the median and the extremes") {
  const Timing timing = summarise({9, 1, 4, 2, 3, 5}, 0.005);
  CHECK(timing.median == 3.5);
  CHECK(timing.minimum == 1);
  CHECK(timing.mean == 4);
  CHECK(timing.low == 1);
  CHECK(timing.high == 9);
  CHECK_FALSE(timing.converged);
}

TEST_CASE("series: a steady kernel stops at 15 samples and 5 ms") {
  const Simulation slow({}, [](std::size_t) { return 1000; });
  CHECK(slow.timing.samples == 15);
  CHECK(slow.timing.converged);
  CHECK(Simulation({}, [](std::size_t) { return 8; }).timing.samples == doctest::Approx(625).epsilon(0.01));
}

TEST_CASE("series: a spread within 0.05 us is narrow enough") {
  CHECK(
      Simulation({}, [](std::size_t i) { return 2 + 0.032 * static_cast<double>(i % 2); }).timing.converged);
}

TEST_CASE("series: two peaks end at max_time and say so") {
  const Simulation run({.max_time = 0.5},
                       [](std::size_t i) { return 100 + 100 * static_cast<double>(i % 2); });
  CHECK_FALSE(run.timing.converged);
  CHECK(run.seconds == doctest::Approx(0.5).epsilon(0.01));
}

TEST_CASE("series: a long kernel gets three samples and a fixed count is kept") {
  CHECK(Simulation({}, [](std::size_t) { return 3e6; }).lasts.size() == 3);
  CHECK(Simulation({.samples = 1}, [](std::size_t) { return 1; }).lasts.size() == 1);
  CHECK(Simulation({.samples = 40}, [](std::size_t) { return 3e6; }).timing.samples == 40);
}

TEST_CASE("ceilings: paired bytes move at the mixed rate and the rest at their own") {
  const PathRates rates{.read = 100, .write = 50, .mixed = 80};
  CHECK(min_time_on_device({1e6, 0}, rates) == doctest::Approx(10));
  CHECK(min_time_on_device({0, 1e6}, rates) == doctest::Approx(20));
  CHECK(min_time_on_device({2e6, 1e6}, rates) == doctest::Approx(35));
}

TEST_CASE("ceilings: the busiest direction of the link decides") {
  const PathRates rates{.read = 50, .write = 40, .mixed = 80};
  CHECK(min_time_over_link({2e6, 1e6}, rates) == doctest::Approx(40));
  CHECK(min_time_over_link({0, 1e6}, rates) == doctest::Approx(25));
  CHECK(min_time_over_link({1.2e6, 1e6}, rates) == doctest::Approx(27.5));
}

}  // namespace warpsweep::test
