#include "worker/timing/series.hpp"

#include "support/sandbox.hpp"
#include "worker/timing/ceilings.hpp"
#include "worker/timing/rules.hpp"
#include "worker/timing/steady.hpp"

namespace warpsweep::test {
namespace {

// Runs the rule on a clock that only the samples and the rests advance.
struct Simulation {
  Simulation(const Settings& settings, const std::function<double(std::size_t)>& microseconds)
      : Simulation(settings, 0, [&](const Simulation& run) { return Reading{microseconds(run.launches)}; }) {}

  Simulation(const Settings& settings, double tick_us, const std::function<Reading(const Simulation&)>& read,
             const StoppingRule& rule = {}) {
    const auto sample = [&] {
      ++launches;
      const Reading reading = read(*this);
      seconds += reading.us / 1e6;
      return reading;
    };
    const auto sleep = [&](double rest) {
      seconds += rest;
      rested += rest;
    };
    timing = run_series(settings, sample, {tick_us, [&] { return seconds; }, sleep}, rule);
  }

  std::size_t launches = 0;
  double seconds = 0, rested = 0;
  Timing timing;
};

// A launch of 1 ms, on a GPU whose clock is 20% lower from the fifth launch until it has rested for so long.
std::function<Reading(const Simulation&)> throttles_until(double rested) {
  return [=](const Simulation& run) {
    const bool low = run.launches >= 5 && run.rested < rested;
    return Reading{low ? 1250.0 : 1000.0, 0, low ? 1600.0 : 2000.0, low};
  };
}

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

TEST_CASE("series: a short launch that reads one of two near times stops at about 100 samples") {
  // A sample takes 60 us in all, as on a GPU.
  Series series({}, 0.032);
  std::optional<Timing> timing;
  for (int count = 1; !timing; ++count) timing = series.add({count % 2 == 0 ? 3.968 : 4.256}, count * 60e-6);
  CHECK(timing->converged);
  CHECK(timing->samples < 120);
  CHECK((timing->low < 4 && timing->high > 4.2));
}

TEST_CASE("series: two peaks end at max_time and say so") {
  const Simulation run({.max_time = 0.5},
                       [](std::size_t i) { return 100 + 100 * static_cast<double>(i % 2); });
  CHECK_FALSE(run.timing.converged);
  CHECK(run.seconds == doctest::Approx(0.5).epsilon(0.01));
}

TEST_CASE("series: a long kernel gets three samples and a fixed count is kept") {
  CHECK(Simulation({}, [](std::size_t) { return 3e6; }).launches == 3);
  CHECK(Simulation({.samples = 1}, [](std::size_t) { return 1; }).launches == 1);
  CHECK(Simulation({.samples = 40}, [](std::size_t) { return 3e6; }).timing.samples == 40);
}

TEST_CASE("series: samples at a lowered clock are set aside, and the GPU rests until it has recovered") {
  for (const Settings& settings : {Settings{}, Settings{.samples = 20}}) {
    const Simulation run(settings, 0, throttles_until(0.05));
    CHECK(run.timing.median == 1000);
    CHECK(run.timing.samples == std::max<std::uint64_t>(settings.samples, 15));
    CHECK(run.timing.sm_mhz == 2000);
    CHECK_FALSE(run.timing.throttled);
    CHECK(run.rested <= 3 * (run.seconds - run.rested));
  }
  CHECK(Simulation({}, 0, throttles_until(0)).rested == 0);
}

TEST_CASE("series: a clock that never recovers ends at max_time and is throttled") {
  for (const Settings& settings : {Settings{.max_time = 0.5}, Settings{.max_time = 0.5, .samples = 20}}) {
    const Simulation run(settings, 0, throttles_until(1e9));
    CHECK(run.timing.throttled);
    CHECK(run.timing.median == 1250);
    CHECK(run.seconds == doctest::Approx(0.5).epsilon(0.005));
    CHECK((settings.samples == 0 || run.timing.samples == 20));
  }
}

TEST_CASE("series: with a coarse tick, the median resolves below it and the interval does not") {
  constexpr double tick = 1.024;
  std::mt19937_64 random(3);
  for (const double truth : {4.096, 4.3, 4.5, 4.7, 5.0}) {
    const auto read = [&](const Simulation&) {
      return Reading{tick * std::floor(std::uniform_real_distribution()(random) + truth / tick)};
    };
    const Timing timing = Simulation({}, tick, read).timing;
    CHECK(std::abs(timing.median - truth) < 0.15);
    CHECK(*timing.high - *timing.low >= tick - 1e-9);
    CHECK((timing.low < truth && truth < timing.high));
  }
}

TEST_CASE("series: a graph has a lead-in and timed launches, and no more launches than there is room for") {
  CHECK(graph_lengths({}, 3, 512) == GraphLengths{32, 256});
  CHECK(graph_lengths({}, 12, 512) == GraphLengths{25, 64});
  CHECK(graph_lengths({}, 102, 512) == GraphLengths{3, 20});
  CHECK(graph_lengths({.purpose = Purpose::duel}, 102, 512) == GraphLengths{3, 10});
  CHECK(graph_lengths({}, 5000, 512) == GraphLengths{1, 1});
  for (int us = 0; us < 1'000'000; us += us / 3 + 1) {
    for (std::size_t most = 0; most < 100; ++most) {
      const GraphLengths lengths = graph_lengths({}, us, most);
      CHECK((lengths.lead_in > 0 && lengths.timed > 0 && lengths.all() <= std::max<std::size_t>(most, 2)));
      // The timer asks again with the number of replicas that it has got.
      CHECK(graph_lengths({}, us, lengths.all()).all() == lengths.all());
    }
  }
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

TEST_CASE("series: it stops after three samples if all are clearly slower than the cutoff") {
  const auto series = [](std::vector<Reading> first, Reading later) {
    std::ranges::reverse(first);
    const auto next = [&] {
      if (first.empty()) return later;
      const Reading reading = first.back();
      first.pop_back();
      return reading;
    };
    return run_series({.samples = 20}, next, {}, {.cutoff_us = 100});
  };
  const Timing slow = series({}, {101});
  CHECK(slow.samples == 3);
  CHECK(slow.stopped_early);
  CHECK_FALSE(slow.converged);
  CHECK(series({{500}, {500}, {99}}, {500}).samples == 20);
  CHECK(series({{.us = 120, .low_clock = true}}, {101}).samples == 20);
}

TEST_CASE("series: single launches are few only where graphs follow, and a cutoff then spares them") {
  MeasureRequest request{.variant = {.on_gpu = true}, .cutoff_us = 1};
  CHECK(single_rule(request, true).samples == 6);
  CHECK(single_rule(request, true).cutoff_us > 4);  // The events alone take over 2 us.
  CHECK(steady_rule(request, 3).cutoff_us == 1);
  CHECK(single_rule(request, false).samples == 15);
  CHECK(single_rule(request, false).cutoff_us == 1);
  request.settings.timing = TimeKind::single;
  CHECK(single_rule(request, true).samples == 15);
  request.why_single = "it was wrong in a graph";
  CHECK(single_rule(request, true).samples == 300);
}

TEST_CASE("series: a steady time that stands alone is refined, as far as that costs little") {
  const auto run = [](const MeasureRequest& request, double us, double noise) {
    std::mt19937_64 random(5);
    const auto read = [&](const Simulation&) {
      return Reading{.us = us * std::uniform_real_distribution(1 - noise, 1 + noise)(random),
                     .busy_us = 30 * us};
    };
    return Simulation({}, 0, read, steady_rule(request, us)).timing;
  };
  const Timing refined = run({}, 20, 0.004);
  CHECK(refined.samples > 6);
  CHECK(*refined.high - *refined.low <= 2 * 20 * 0.005 / 3);
  CHECK(run({}, 20, 0.0005).samples == 6);
  for (const Timing& plain : {run({}, 2000, 0.004), run({.purpose = Purpose::duel}, 20, 0.004),
                              run({.cutoff_us = 30}, 20, 0.004)}) {
    CHECK(plain.samples == 6);
    CHECK(plain.converged);
  }
}

TEST_CASE("series: a time that has converged is kept if the clock drops while it is refined") {
  const auto read = [](const Simulation& run) {
    const bool low = run.launches > 6;
    return Reading{.us = (low ? 1250.0 : 1000.0) + static_cast<double>(run.launches), .low_clock = low};
  };
  const Simulation run({}, 0, read, steady_rule({}, 1000));
  CHECK(run.launches > 6);
  CHECK(run.seconds < 0.5);
  CHECK(run.timing.median == 1003.5);
  CHECK(run.timing.converged);
}

TEST_CASE("series: only a launch whose time follows the clock waits for a sag to end") {
  CHECK(steady_rule({}, 100, 0.1).sag_seconds > 0);
  CHECK(steady_rule({}, 100, 0.8).sag_seconds == 0);
  CHECK(steady_rule({}, 5, 0.1).sag_seconds == 0);
  CHECK(steady_rule({.purpose = Purpose::duel}, 100, 0.1).sag_seconds == 0);
}

TEST_CASE("series: only a duel of heavy launches rests before the clock has dropped") {
  CHECK(steady_rule({.purpose = Purpose::duel}, 1000).rest_per_launch > 0);
  CHECK(steady_rule({.purpose = Purpose::duel}, 5).rest_per_launch == 0);
  CHECK(steady_rule({.purpose = Purpose::time}, 1000).rest_per_launch == 0);
}

}  // namespace warpsweep::test
