// The standard for the clock, on simulated cards.
#include "support/sandbox.hpp"
#include "worker/timing/clock_standard.hpp"
#include "worker/timing/sag_watch.hpp"

namespace warpsweep::test {
namespace {

// A card on which a kernel takes 400,000 cycles. Its clock is a function of the time, and of how long it has
// been under load.
struct Card {
  Card(double stated_peak_mhz, std::function<double(const Card&)> clock)
      : mhz(std::move(clock)), standard([this] { return rest(0.001), mhz(*this); }, stated_peak_mhz) {}

  void rest(double seconds) {
    now += seconds;
    loaded = std::max(loaded - seconds, 0.0);
  }

  Timing measure() {
    const auto sample = [this] {
      Reading reading{.us = 400'000 / mhz(*this), .sm_mhz = mhz(*this)};
      now += reading.us / 1e6;
      loaded += reading.us / 1e6;
      standard.judge(reading);
      return reading;
    };
    return run_series({}, sample, {0, [this] { return now; }, [this](double seconds) { rest(seconds); }});
  }

  double now = 0, loaded = 0;
  std::function<double(const Card&)> mhz;
  ClockStandard standard;
};

}  // namespace

TEST_CASE("clock: a sag is waited out, and a clock that stays lower is waited for only once") {
  double now = 0, sag_ends = 0, mhz = 1978;
  SagWatch sags([&] { return (now += 20e-6) < sag_ends ? mhz - 8 : mhz; }, 1970);
  const auto wait = [&] {
    double seconds_left = 0.1;
    sags.wait_out(seconds_left, [&] { return now; });
    return 0.1 - seconds_left;
  };
  CHECK(wait() == 0);  // The first figure came from a sag, and this look corrects it.
  sag_ends = 0.04;
  CHECK(wait() == doctest::Approx(0.04).epsilon(0.001));
  mhz = 1976;
  CHECK(wait() == 0);
  mhz = 1950;
  CHECK(wait() == doctest::Approx(0.1).epsilon(0.001));
  CHECK(wait() == 0);
}

TEST_CASE("clock: the standard follows a card that settles below its first reading") {
  Card card(2000, [](const Card& at) { return at.now < 0.02 ? 2000 : 1936; });
  for (int point = 0; point < 50; ++point) CHECK_FALSE(card.measure().throttled);
  CHECK(card.standard.mhz() == 1936);
  CHECK(card.now < 1);
}

TEST_CASE("clock: a card that is still rising at its stated peak is timed at the clock that it reaches") {
  Card ramp(1200, [](const Card& at) { return std::min(1235 + 20'000 * at.now, 2000.0); });
  CHECK(ramp.measure().median == 200);

  // This one rises only under load, in the middle of a series.
  Card step(1200, [](const Card& at) { return at.now < 0.006 ? 1235 : 2000; });
  const Timing timing = step.measure();
  CHECK(timing.median == 200);
  CHECK(timing.mean == 200);
}

TEST_CASE("clock: the power limit does not lower the standard") {
  Card card(2000, [](const Card& at) { return at.loaded > 0.2 ? 1600 : 2000; });
  for (int point = 0; point < 200; ++point) CHECK(card.measure().median == 200);
  CHECK(card.standard.mhz() == 2000);
}

TEST_CASE("clock: a stray high reading does not raise the standard") {
  Card card(2000, [](const Card&) { return 2000; });
  Reading stray{.sm_mhz = 9000};
  card.standard.judge(stray);
  CHECK_FALSE(stray.has_new_standard);
  CHECK(card.standard.mhz() == 2000);
}

}  // namespace warpsweep::test
