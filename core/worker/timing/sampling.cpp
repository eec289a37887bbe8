#include "worker/timing/sampling.hpp"

#include "worker/gpu/quiet_host.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t small_output_bytes = 64 << 10;
constexpr std::uint64_t max_extra_checks = 64;
constexpr double lowered_clock = 0.95;  // As a share of the peak clock.

void add_launch_columns(Outcome& outcome, const Capture& capture) {
  if (!capture.largest_kernel) return;
  const LaunchFacts& launch = *capture.largest_kernel;
  const auto spaced = [](const Dimensions& each) { return fmt::format("{} {} {}", each.x, each.y, each.z); };
  outcome.set("launch_grid", spaced(launch.grid));
  outcome.set("launch_block", spaced(launch.block));
  outcome.set("registers", launch.registers);
  outcome.set("shared_bytes", launch.shared_bytes);
  outcome.set("local_bytes", capture.local_bytes);
  outcome.set("occupancy_pct", 100 * launch.occupancy);
  outcome.set("waves", launch.waves);
}

// Thrown when the outputs were right once the device was idle, but not when the timed stream had finished.
struct FinishedLate {};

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
    std::optional<QuietHost> quiet;
    const auto is_on_host = [](const Region& region) { return !region.on_device(); };
    if (gate == nullptr || std::ranges::any_of(*used_, is_on_host)) quiet.emplace();
    const double start = steady_seconds();
    Timing timing = take_samples(gate);
    if (checks_each_) return timing;
    const double checked_us = check_more_launches(gate, timing, steady_seconds() - start);
    const auto is_far_below_checked = [&](double us) { return checked_us > 2 * us + 2; };
    if (poisons_each_ || !is_far_below_checked(timing.median) ||
        !is_far_below_checked(time_after_rewriting(gate)))
      return timing;

    // One slow launch may be chance, so the first series stands unless a whole series with poison is slow
    // too.
    poisons_each_ = true;
    const Timing poisoned = take_samples(gate);
    trial_->verify();
    poisons_each_ = poisoned.median > 2 * timing.median;
    if (poisons_each_) unpoisoned_us = timing.median;
    return poisons_each_ ? poisoned : timing;
  }

  // Whether the device is still busy long after a launch of this time should have ended.
  bool outlasts(const Timing& timing) {
    constexpr double latency_us = 100;
    for (int attempt = 0; attempt < 3; ++attempt) {
      const Reading whole = sample(nullptr, poisons_each_, false);
      if (whole.us - whole.host_us < 1.25 * timing.median + latency_us) return false;
    }
    return true;
  }

  // Set if the variant is far faster when its last outputs are still there.
  std::optional<double> unpoisoned_us;

 private:
  Timing take_samples(Gate* gate) {
    const Settings& settings = trial_->request().settings;
    const std::optional<double> cutoff_us = trial_->request().cutoff_us;
    const auto next = [&] { return sample(gate, poisons_each_, checks_each_); };
    if (gpu_ != nullptr) gpu_->stream_check().reset();
    const Timing timing = gpu_ != nullptr ? gpu_->timer().series(settings, next, cutoff_us)
                                          : run_host_series(settings, next, {}, cutoff_us);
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

  // Poisoning also evicts the inputs from L2, which may be why the launch was slower. Rewriting the outputs
  // with their own values evicts as much, but keeps the old answer in place.
  double time_after_rewriting(Gate* gate) {
    const Workspace& workspace = trial_->workspace();
    std::vector<std::pair<Allocation, Region>> outputs;
    for (std::size_t i = 0; i < workspace.size(); ++i) {
      if (workspace.problem().role(i) != Role::output) continue;
      const Region region = workspace.working(i).region();
      if (region.bytes > free_bytes(Place::pageable) / 2) return 0;
      outputs.emplace_back(clone(region, Place::pageable), region);
    }
    std::vector<double> times;
    for (int count = 0; count < 5; ++count) {
      for (const auto& [kept, region] : outputs) copy(kept.region(), region);
      times.push_back(sample(gate, false, false).us);
    }
    return summarise(times, 0).median;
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
      throw FinishedLate{};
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

// What came of a series behind a gate on one stream. It has no timing if the gate gave up, or if the outputs
// were wrong or late.
struct Attempt {
  std::optional<Timing> timing;
  std::optional<PointEnded> wrong;
  bool finished_late = false;
};

Attempt attempt_series(Sampling& sampling, Gate& gate) {
  try {
    return {.timing = sampling.series(&gate)};
  } catch (const GateGaveUp&) {
    gate = {};
    return {};
  } catch (const FinishedLate&) {
    return {.finished_late = true};
  } catch (const PointEnded& ended) {
    if (ended.status != Status::wrong) throw;
    return {.wrong = ended};
  }
}

// The samples are first taken on the worker's stream, where nearly all variants work. Only then is the launch
// captured, since a variant with state of its own may not survive that.
Sampled time_on_gpu(Trial& trial, Sampling& sampling, Outcome& outcome) {
  // Waiting for another stream adds about 0.5 us, which is not worth a second series of a long launch.
  constexpr double stream_matters_below_us = 10'000, longest_wait_us = 2;
  Gate gate;
  const Attempt first = attempt_series(sampling, gate);
  const bool gave_up = !first.timing && !first.wrong && !first.finished_late;
  const Placement placement = find_placement(trial, gate);
  const auto& [capture, streams] = placement;

  std::optional<Timing> timing;
  for (cudaStream_t stream : streams) {
    if (gave_up || (timing && timing->median > stream_matters_below_us)) break;
    gate.stream = stream;
    const Attempt attempt = stream == worker_stream() ? first : attempt_series(sampling, gate);
    if (attempt.wrong) throw PointEnded(*attempt.wrong);
    if (attempt.finished_late && stream == streams.back()) throw unjoined_work();
    if (!attempt.timing) continue;
    // The legacy stream waits for all blocking streams, so a far longer time there means that the worker's
    // stream has missed some of the work.
    if (!timing || attempt.timing->median < timing->median ||
        attempt.timing->median > 1.01 * timing->median + longest_wait_us)
      timing = attempt.timing;
  }
  // A capture shows that all of the work ends on the stream. Otherwise it is only known to start there.
  if (timing && !timing->shared_gpu && !capture.has_work && sampling.outlasts(*timing)) timing.reset();
  if (!timing) {
    timing = sampling.series(nullptr);
    outcome.add_caveat(
        Caveat::ungated,
        fmt::format("timed without the gate, so launch latency is included: {}",
                    gave_up ? "the launch synchronises, fills the launch queue, or takes seconds to queue"
                            : "some of its work runs on a stream that the gate does not hold"));
  }
  return {*timing, capture, placement.is_ordered()};
}

void add_gpu_columns(Outcome& outcome, const Sampled& sampled, Gpu& gpu) {
  const Timing& timing = sampled.timing;
  add_launch_columns(outcome, sampled.capture);
  outcome.set("sm_mhz", timing.sm_mhz);
  outcome.set("host_us", timing.host_us);
  if (timing.throttled) {
    outcome.add_caveat(Caveat::throttled, fmt::format("the SM clock stayed at {:.0f} MHz despite pauses "
                                                      "between launches; without load it is {:.0f} MHz",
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
  if (timing.stopped_early) outcome.set("search_stage", std::string(stage_stopped));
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
