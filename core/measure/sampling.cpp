#include "measure/sampling.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t small_output_bytes = 64 << 10;
constexpr std::uint64_t max_extra_checks = 64;
constexpr double lowered_clock = 0.95;  // As a share of the peak clock.

void add_launch_columns(Outcome& outcome, const LaunchFacts& launch) {
  const auto spaced = [](const Dimensions& each) { return fmt::format("{} {} {}", each.x, each.y, each.z); };
  outcome.set("launch_grid", spaced(launch.grid));
  outcome.set("launch_block", spaced(launch.block));
  outcome.set("registers", launch.registers);
  outcome.set("shared_bytes", launch.shared_bytes);
  outcome.set("occupancy_pct", 100 * launch.occupancy);
}

// The series of one trial. Each is timed behind a gate, or without one if `gate` is null.
class Sampling {
 public:
  Sampling(Trial& trial, const std::vector<Region>& used) : trial_(&trial), gpu_(trial.gpu()), used_(&used) {
    const Workspace& workspace = trial.workspace();
    std::size_t output_bytes = 0;
    bool outputs_on_device = true, expected_on_device = true;
    for (std::size_t i = 0; i < workspace.size(); ++i) {
      if (!is_written(workspace.problem().role(i))) continue;
      output_bytes += workspace.problem().bytes(i);
      outputs_on_device = outputs_on_device && used[i].on_device();
      expected_on_device = expected_on_device && workspace.expected(i).on_device();
    }
    poisons_each_ = gpu_ != nullptr ? outputs_on_device && trial.request().point.cache() != Cache::warm
                                    : output_bytes <= small_output_bytes;
    checks_each_ = poisons_each_ && workspace.problem().has_reference() &&
                   trial.variant().any_order.empty() && (gpu_ == nullptr || expected_on_device);
  }

  Timing series(Gate* gate) {
    const double start = steady_seconds();
    Timing timing = take_samples(gate);
    if (checks_each_) return timing;
    const double checked_us = check_more_launches(gate, timing, steady_seconds() - start);
    if (poisons_each_ || checked_us <= 2 * timing.median + 2) return timing;

    // One slow launch may be chance, so the first series stands unless a whole series with poison is slow
    // too.
    poisons_each_ = true;
    const Timing poisoned = take_samples(gate);
    trial_->verify();
    poisons_each_ = poisoned.median > 2 * timing.median;
    if (poisons_each_) unpoisoned_us = timing.median;
    return poisons_each_ ? poisoned : timing;
  }

  std::optional<double>
      unpoisoned_us;  // Set if the variant is far faster when its last outputs are still there.

 private:
  Timing take_samples(Gate* gate) {
    const Settings& settings = trial_->request().settings;
    const auto next = [&] { return sample(gate, poisons_each_, checks_each_); };
    if (gpu_ != nullptr) gpu_->stream_check().reset();
    const Timing timing =
        gpu_ != nullptr ? gpu_->timer().series(settings, next) : run_host_series(settings, next);
    if (!checks_each_) return timing;
    if (gpu_ != nullptr) trial_->count_checked(gpu_->stream_check().max_error());
    trial_->verify();  // Damage to guards and inputs lasts, so one look covers all samples.
    return timing;
  }

  // Checks launches for about as long as the series took. Returns the shortest of their times.
  double check_more_launches(Gate* gate, const Timing& timing, double seconds) {
    constexpr double cache_matters_below_us = 10'000;
    double shortest = std::numeric_limits<double>::max();
    const double end = steady_seconds() + seconds;
    for (std::uint64_t count = 1;; ++count) {
      // A check has just been through the cache, which the samples found as the last launch had left it.
      if (!poisons_each_ && timing.median < cache_matters_below_us && count > 1) sample(gate, false, false);
      shortest = std::min(shortest, sample(gate, true, false).us);
      const bool is_last = count == std::min(timing.samples, max_extra_checks) || steady_seconds() > end;
      if (is_last || !trial_->verify(true).checked) break;
    }
    trial_->verify();
    return shortest;
  }

  Reading sample(Gate* gate, bool poisoned, bool checked) {
    const auto before = [&] {
      if (poisoned) trial_->poison();
      trial_->reset();
    };
    if (gpu_ == nullptr) {
      before();
      const double start = steady_seconds();
      trial_->launch();
      const Reading reading{(steady_seconds() - start) * 1e6};
      if (checked) trial_->verify(true);
      return reading;
    }
    Timer& timer = gpu_->timer();
    cudaStream_t stream = gate != nullptr ? gate->stream : worker_stream();
    const auto after = [&] {
      timer.queue_clock_reading(stream);
      if (checked) queue_check(stream);
    };
    const Steps steps{before, [this] { trial_->launch(); }, after};
    Reading reading = gate != nullptr ? timer.gated(steps, *gate) : timer.ungated(steps);
    timer.add_clock(reading);
    if (checked && gpu_->stream_check().has_failed()) {
      trial_->verify();  // The outputs are still there, and this says what is wrong with them.
      throw PointEnded{Status::wrong,
                       "passed on its first launch, but the outputs of a later one were not right when its "
                       "stream had finished"};
    }
    if (checked) trial_->count_checked();
    return reading;
  }

  void queue_check(cudaStream_t stream) const {
    const Workspace& workspace = trial_->workspace();
    for (std::size_t i = 0; i < workspace.size(); ++i) {
      const Buffer& buffer = workspace.problem().buffers()[i];
      if (is_written(workspace.problem().role(i)))
        gpu_->stream_check().expect_equal((*used_)[i], workspace.expected(i), buffer.element,
                                          buffer.tolerance, stream);
    }
  }

  Trial* trial_;
  Gpu* gpu_;
  const std::vector<Region>* used_;
  bool poisons_each_, checks_each_;
};

// The samples are first taken on the worker's stream, where nearly all variants work. Only then is the launch
// captured, since a variant with state of its own may not survive that.
Sampled time_on_gpu(Trial& trial, Sampling& sampling, Outcome& outcome) {
  constexpr double stream_matters_below_us = 1000;  // Waiting for another stream adds about 0.5 us.
  Gate gate;
  std::optional<Timing> timing;
  std::optional<PointEnded> wrong;
  try {
    timing = sampling.series(&gate);
  } catch (const GateGaveUp&) {
    gate = {};
  } catch (const PointEnded& ended) {
    if (ended.status != Status::wrong) throw;
    wrong = ended;  // Unless the variant works on another stream, and was checked too early.
  }
  const bool gave_up = !timing && !wrong;
  const auto [capture, streams] = trial.find_placement(gate);
  const bool is_on_own_stream = !streams.empty() && streams[0] == worker_stream();
  if (wrong && is_on_own_stream) throw PointEnded(*wrong);
  if (!is_on_own_stream) timing.reset();

  for (cudaStream_t stream : streams) {
    if (gave_up || stream == worker_stream() || (timing && timing->median > stream_matters_below_us))
      continue;
    try {
      gate.stream = stream;
      const Timing other = sampling.series(&gate);
      if (!timing || other.median < timing->median) timing = other;
    } catch (const GateGaveUp&) {
      continue;
    }
  }
  if (!timing) {
    timing = sampling.series(nullptr);
    outcome.add_caveat(
        Caveat::ungated,
        fmt::format("timed without the gate, so launch latency is included: {}",
                    gave_up ? "the launch synchronises, fills the launch queue, or takes seconds to queue"
                            : "some of its work runs on a stream that the gate does not hold"));
  }
  return {*timing, capture};
}

void add_gpu_columns(Outcome& outcome, const Sampled& sampled, Gpu& gpu) {
  const Timing& timing = sampled.timing;
  if (sampled.capture.largest_kernel) add_launch_columns(outcome, *sampled.capture.largest_kernel);
  outcome.set("sm_mhz", timing.sm_mhz);
  outcome.set("host_us", timing.host_us);
  if (timing.throttled) {
    outcome.add_caveat(Caveat::throttled,
                       fmt::format("despite rests, the clock was {:.0f} MHz, and {:.0f} MHz without load",
                                   timing.sm_mhz, gpu.timer().warm_mhz()));
  } else if (timing.sm_mhz < lowered_clock * gpu.peak_mhz()) {
    outcome.add_message(
        fmt::format("measured at a lowered clock: {:.0f} of {:.0f} MHz", timing.sm_mhz, gpu.peak_mhz()));
  }
  if (timing.host_us > 100 && timing.host_us > 3 * timing.median)
    outcome.add_caveat(
        Caveat::host_work,
        fmt::format("the launch spends {:.0f} us on the host, which is not in kernel_us", timing.host_us));
}

}  // namespace

Sampled time_trial(Trial& trial, const std::vector<Region>& used, Outcome& outcome) {
  Sampling sampling(trial, used);
  Sampled sampled =
      trial.gpu() != nullptr ? time_on_gpu(trial, sampling, outcome) : Sampled{sampling.series(nullptr)};
  const Timing& timing = sampled.timing;
  outcome.set("kernel_us", timing.median);
  outcome.set("kernel_us_low", timing.low);
  outcome.set("kernel_us_high", timing.high);
  outcome.set("kernel_us_min", timing.minimum);
  outcome.set("kernel_us_mean", timing.mean);
  outcome.set("samples", timing.samples);
  outcome.set("converged", fmt::to_string(timing.converged));
  outcome.set("checked", trial.checked_launches());
  outcome.set("max_error", trial.max_error());
  if (trial.gpu() != nullptr) add_gpu_columns(outcome, sampled, *trial.gpu());
  add_disturbances(outcome, timing, "the samples");
  if (sampling.unpoisoned_us) {
    outcome.add_message(
        fmt::format("each sample started from poisoned outputs, since a launch takes only {:.2f} us when the "
                    "last one's outputs are still there",
                    *sampling.unpoisoned_us));
  }
  return sampled;
}

void add_disturbances(Outcome& outcome, const Timing& timing, std::string_view what) {
  if (timing.shared_gpu)
    outcome.add_caveat(Caveat::shared_gpu,
                       fmt::format("another process computed on the GPU during {}", what));
  if (timing.cores_lost > 0)
    outcome.add_caveat(Caveat::busy_host,
                       fmt::format("other work kept a thread off its core for {:.0f}% of {}",
                                   100 * timing.cores_lost, what));
}

}  // namespace warpsweep
