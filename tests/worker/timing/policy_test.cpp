// The choice of stream and of poison, against a GPU that only keeps track of where a launch's work goes.
#include "worker/timing/policy.hpp"

#include "support/sandbox.hpp"

namespace warpsweep::test {
namespace {

using enum StreamName;

// A variant's habits, and what a GPU makes of them.
class FakeGpu final : public Subject {
 public:
  enum class Work : std::uint8_t { on_worker, on_legacy, on_per_thread, on_own_stream, forked_and_unjoined };

  Situation given;
  Work work = Work::on_worker;
  bool can_be_captured = true, synchronises = false;
  double us = 100;
  double us_with_old_outputs = 100;  // When it finds its last answer still there.
  double us_with_inputs_evicted = 100;
  double us_beside = 0;  // Further work on a blocking stream of its own, which only the legacy stream awaits.
  std::size_t wrong_from_launch = SIZE_MAX;

  std::map<Care, std::size_t> timed;  // The samples of series, by what was done round them.
  std::size_t launches = 0, verified = 0;

  Situation situation() const override { return given; }
  Stopwatch& ungated() override { return watches_[3]; }
  Stopwatch& gated(StreamName stream) override { return watches_.at(static_cast<std::size_t>(stream)); }

  Reading sample(Stopwatch& stopwatch, Care care) override {
    const std::optional<StreamName> stream = dynamic_cast<Watch&>(stopwatch).stream;
    if (stream && synchronises) throw GateGaveUp{};
    ++launches;
    const double own = care == Care::none ? us_with_old_outputs : us;
    if (!stream) return {own + us_beside + 8};
    if (care == Care::poisoned_and_checked) verify(true);
    if (gate_holds(*stream, 0))
      return {own + (*stream == legacy ? us_beside + (work == Work::on_legacy ? 0 : 0.5) : 0) +
              (*stream == worker && work == Work::on_legacy ? 0.5 : 0)};
    if (care == Care::poisoned_and_checked) throw FinishedLate{};
    return {2};
  }

  Timing series(Stopwatch& stopwatch, Care care) override {
    return run_series({.samples = 20}, [&] { return ++timed[care], sample(stopwatch, care); });
  }

  bool verify(bool /*only_outputs*/) override {
    if (launches >= wrong_from_launch) throw PointEnded{Status::wrong, "differs"};
    return ++verified != 0;
  }

  double time_after_rewriting(Stopwatch& /*stopwatch*/) override { return us_with_inputs_evicted; }

  Captured capture() override {
    if (work == Work::forked_and_unjoined) return {.unjoined = true};
    if (!can_be_captured || synchronises || work == Work::on_legacy) return {};
    return {.has_work = work == Work::on_worker, .works_elsewhere = work != Work::on_worker};
  }

  bool gate_holds(StreamName stream, double /*launch_us*/) override {
    if (synchronises || work == Work::on_own_stream) return false;
    return work == Work::on_per_thread ? stream != worker : stream != per_thread;
  }

 private:
  struct Watch final : Stopwatch {
    explicit(false) Watch(std::optional<StreamName> gated) : stream(gated) {}
    Reading time(const Steps& /*steps*/) override {
      throw std::logic_error("the fake times its own samples");
    }

    std::optional<StreamName> stream;
  };

  std::array<Watch, 4> watches_{{{worker}, {legacy}, {per_thread}, {std::nullopt}}};
};

struct Timed {
  double us;
  bool is_ordered;
  std::string caveats, message;
  std::optional<double> unpoisoned_us;
};

Timed time_of(FakeGpu& gpu) {
  Sampling sampling(gpu);
  Outcome outcome;
  const Sampled sampled = time_on_gpu(gpu, sampling, outcome);
  return {sampled.timing.median, sampled.is_ordered, outcome.cells["caveats"], outcome.message,
          sampling.unpoisoned_us};
}

std::string why_wrong(FakeGpu& gpu) {
  try {
    time_of(gpu);
  } catch (const PointEnded& ended) {
    if (ended.status == Status::wrong) return ended.message;
  }
  return "it is not";
}

}  // namespace

TEST_CASE("policy: a launch is timed on the stream that it works on, in one series if that is the worker's") {
  using enum FakeGpu::Work;
  for (const Cache cache : {Cache::cold, Cache::warm}) {
    for (const auto& [work, is_ordered, series] :
         {std::tuple(on_worker, true, 1), {on_legacy, true, 2}, {on_per_thread, false, 0}}) {
      FakeGpu gpu;
      gpu.work = work;
      gpu.given.cache = cache;
      const Timed timed = time_of(gpu);
      CHECK(timed.us == 100);
      CHECK(timed.is_ordered == is_ordered);
      CHECK(timed.caveats.empty());
      if (series != 0 && cache == Cache::cold) CHECK(gpu.timed[Care::poisoned_and_checked] == 20 * series);
    }
  }
}

TEST_CASE("policy: work that nothing waits for is wrong, or else is timed until the device is idle") {
  for (const auto work : {FakeGpu::Work::on_own_stream, FakeGpu::Work::forked_and_unjoined}) {
    FakeGpu gpu;
    gpu.work = work;
    CHECK_CONTAINS(why_wrong(gpu), "works on another stream without joining it");
  }
  FakeGpu unseen;
  unseen.work = FakeGpu::Work::on_own_stream;
  unseen.can_be_captured = false;
  const Timed timed = time_of(unseen);
  CHECK(timed.us == 108);
  CHECK(timed.caveats == "ungated");
  CHECK_CONTAINS(timed.message, "a stream that the gate does not hold");
}

TEST_CASE("policy: a launch that synchronises is timed without the gate, and says so") {
  FakeGpu gpu;
  gpu.synchronises = true;
  const Timed timed = time_of(gpu);
  CHECK(timed.us == 108);
  CHECK_FALSE(timed.is_ordered);
  CHECK_CONTAINS(timed.message, "the launch synchronises");
}

TEST_CASE("policy: work beside an uncaptured launch is not left out of its time") {
  for (const auto& [us, expected] : {std::pair(100.0, 5100.5), {12'000.0, 17'008.0}}) {
    FakeGpu gpu;
    gpu.can_be_captured = false;
    gpu.us = us;
    gpu.us_beside = 5000;
    CHECK(time_of(gpu).us == expected);
  }
}

TEST_CASE("policy: samples start from poison unless that would change what the cache holds") {
  using enum Care;
  using Situation = Subject::Situation;
  for (const auto& [situation, care] : {std::pair(Situation{}, poisoned_and_checked),
                                        {{.cache = Cache::clean}, poisoned_and_checked},
                                        {{.can_check_in_passing = false}, poisoned},
                                        {{.cache = Cache::warm}, none},
                                        {{.outputs_on_device = false}, none},
                                        {{.on_gpu = false, .output_bytes = 64 << 10}, poisoned_and_checked},
                                        {{.on_gpu = false, .output_bytes = 65 << 10}, none}}) {
    FakeGpu gpu;
    gpu.given = situation;
    Sampling(gpu).series(gpu.gated(worker));
    CHECK(gpu.timed == std::map<Care, std::size_t>{{care, 20}});
    CHECK(gpu.verified != 0);
  }
}

TEST_CASE("policy: a launch that goes wrong during the samples is found, poisoned or not") {
  for (const Cache cache : {Cache::cold, Cache::warm}) {
    FakeGpu gpu;
    gpu.given.cache = cache;
    gpu.wrong_from_launch = 15;
    CHECK(why_wrong(gpu) == "differs");
  }
}

TEST_CASE(
    "policy: a variant that lives on its last outputs is timed with poison, and one on warm inputs is not") {
  for (const auto& [after_rewriting, expected] : {std::pair(3.0, 100.0), {100.0, 3.0}}) {
    FakeGpu gpu;
    gpu.given.cache = Cache::warm;
    gpu.us_with_old_outputs = 3;
    gpu.us_with_inputs_evicted = after_rewriting;
    const Timed timed = time_of(gpu);
    CHECK(timed.us == expected);
    CHECK(timed.unpoisoned_us.has_value() == (expected == 100));
  }
}

TEST_CASE("series: two that are fed in turns each end as they would alone") {
  const auto reading = [](std::size_t series, std::size_t index) {
    return Reading{series == 0 ? 50.0 : 80 + static_cast<double>(index * 7 % 5)};
  };
  std::array both{Series({}, 0), Series({.precision = 0.02}, 0)};
  std::array<std::optional<Timing>, 2> timings;
  for (std::size_t index = 0; !timings[0] || !timings[1]; ++index) {
    for (const std::size_t i : {0U, 1U}) {
      if (!timings.at(i))
        timings.at(i) = both.at(i).add(reading(i, index), 1e-3 * static_cast<double>(index + 1));
    }
  }
  for (const std::size_t i : {0U, 1U}) {
    std::size_t index = 0;
    const Timing alone = run_series({.precision = i == 0 ? 0.005 : 0.02}, [&] { return reading(i, index++); },
                                    {.now = [&] { return 1e-3 * static_cast<double>(index); }});
    CHECK(timings.at(i).value().samples == alone.samples);
    CHECK(timings.at(i).value().median == alone.median);
  }
}

}  // namespace warpsweep::test
