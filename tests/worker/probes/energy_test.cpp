#include "worker/probes/energy.hpp"

#include <thread>

#include "support/sandbox.hpp"

namespace warpsweep::test {
namespace {

std::string why_no_energy(const std::string& uuid,
                          const fs::path& library = fixture("aside/vendor_library")) {
  try {
    EnergyCounter(uuid, library).millijoules();
    return "";
  } catch (const ProbeUnavailable& unavailable) {
    return unavailable.what();
  }
}

}  // namespace

// A simulated board of 500 W, whose counter steps every 100 ms and takes 4 ms to read.
TEST_CASE("energy: launches of any length get their share, wherever the counter's steps fall") {
  std::mt19937 random(1);
  for (const double launch_seconds : {10e-6, 1e-3, 0.1, 0.17}) {
    for (int attempt = 0; attempt < 20; ++attempt) {
      const double phase = std::uniform_real_distribution(0.0, 0.1)(random);
      EnergyWindow window(0.25);
      double now = 0.2;
      while (!window.is_complete()) {
        now += std::uniform_real_distribution(0.0039, 0.0041)(random);
        window.add({now, 5e4 * std::floor((now + phase) / 0.1)});
      }
      const double batch = std::ceil(0.01 / launch_seconds);
      std::vector<Tally> launches{{0, 0}};
      while (launches.back().seconds < now)
        launches.push_back({launches.back().seconds + batch * launch_seconds, launches.back().total + batch});

      const LaunchEnergy energy = window.share_among(launches);
      CHECK(std::abs(energy.watts / 500 - 1) < 0.014);
      CHECK(std::abs(energy.millijoules / (500e3 * launch_seconds) - 1) < 0.014);
      CHECK(now < 0.61);
    }
  }
}

TEST_CASE("energy: only the launches inside the window count") {
  EnergyWindow window(1);
  for (const Tally reading : {Tally{1.9, 0}, {2.1, 100}, {3.9, 100}, {4.1, 700}}) window.add(reading);
  REQUIRE(window.is_complete());
  // The first second is much faster, as before the power limit lowers the clock.
  const LaunchEnergy energy = window.share_among({{0, 0}, {1, 1000}, {3, 1020}, {5, 1060}});
  CHECK(energy.millijoules == doctest::Approx(600.0 / 30));
  CHECK(energy.watts == doctest::Approx(0.3));
}

TEST_CASE("energy: a counter that fails or stands still, or a launch that fails, ends the loop") {
  const auto batch = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return 1;
  };
  CHECK_THROWS_WITH_AS(measure_energy([]() -> double { throw ProbeUnavailable("gone"); }, batch, 0), "gone",
                       ProbeUnavailable);
  CHECK_THROWS_AS(measure_energy([] { return 7.0; }, batch, 0), ProbeUnavailable);
  CHECK_THROWS_AS(measure_energy([] { return 7.0; }, []() -> int { throw PointEnded{}; }, 0), PointEnded);
}

TEST_CASE("energy: NVML's board is found by its UUID, and what is missing is named") {
  CHECK(EnergyCounter("GPU-two", fixture("aside/vendor_library")).millijoules() == 2222);
  CHECK(EnergyCounter("GPU-one", fixture("aside/vendor_library")).millijoules() == 1111);
  CHECK_CONTAINS(why_no_energy("GPU-old"), "this GPU has no energy counter; use");
  CHECK_CONTAINS(why_no_energy("MIG-one"), "not a MIG instance");
  CHECK_CONTAINS(why_no_energy("GPU-lost"), "GPU is lost");
  CHECK_CONTAINS(why_no_energy("GPU-one", "libnowhere.so.1"),
                 "libnowhere.so.1 cannot be opened; it comes with");
  CHECK_CONTAINS(why_no_energy("GPU-one", fixture("valley")), "too old to have nvmlInit_v2");
}

}  // namespace warpsweep::test
