#include "worker/timing/steady.hpp"

#include "worker/gpu/quiet_host.hpp"
#include "worker/problem/replicas.hpp"
#include "worker/timing/rules.hpp"
#include "worker/timing/traffic.hpp"

namespace warpsweep {
namespace {

// From here on, the two times agree within 0.03%, and a graph would only cost time.
constexpr double long_launch_us = 20'000;
constexpr std::size_t most_nodes = 512;
constexpr double settling_seconds = 1, sustained_sample_seconds = 0.1, load_before_a_graph_us = 10'000;

[[noreturn]] void give_up(const char* why) { throw PointEnded{Status::skipped, why}; }

// A graph that allocates memory may find none.
void launch(const GraphExec& graph) {
  const cudaError_t error = cudaGraphLaunch(graph.get(), worker_stream());
  if (error != cudaErrorMemoryAllocation)
    return check_cuda(error, "cudaGraphLaunch", __FILE_NAME__, __LINE__);
  cudaGetLastError();
  give_up("there is no room for a graph of its launches");
}

// It skips the point if the variant cannot be timed in this way.
class GraphTimer {
 public:
  GraphTimer(Trial& trial, const TrialSubject& subject, const std::vector<Region>& used, Timers& timers,
             double single_us, bool needs_poison)
      : trial_(&trial),
        used_(&used),
        timers_(&timers),
        situation_(subject.situation()),
        single_us_(single_us),
        replicas_(trial,
                  graph_lengths(trial.request(), single_us, most_nodes / subject.kernels().nodes).all(),
                  needs_poison),
        lengths_(graph_lengths(trial.request(), single_us, replicas_.launches())) {
    trial.gpu()->stream_check().reset();
    if (!std::ranges::all_of(trial.binding().launchers(), &Launcher::is_pure)) try_host_code();
  }

  Timing steady() {
    const double bytes = traffic_of(trial_->workspace().problem(), *used_).on_device.bytes();
    const double share_of_bandwidth = bytes / single_us_ / trial_->gpu()->peak_bytes_per_us();
    // A check on the host may take far longer than a sample, as one that sorts does. Such checks get about a
    // quarter of the series' time, which leaves the rest for samples. If not even one fits, it is made before
    // the series. Checking a graph verifies at least two of its launches.
    double seconds_left = trial_->request().settings.max_time / 4;
    const auto affords_check = [&] {
      return situation_.can_check_in_passing || 2 * trial_->verify_seconds() < seconds_left;
    };
    if (!affords_check()) sample([] {}, true);
    return series(steady_rule(trial_->request(), single_us_, share_of_bandwidth), [&] {
      Reading reading = sample([] {}, affords_check());
      seconds_left -= 2 * trial_->verify_seconds();
      timers_->clock.add_reading_to(reading);
      return reading;
    });
  }

  // The host queues each timed graph while the load before it still runs, so the GPU never rests. A sample is
  // the mean of several, since the clock moves in steps.
  Timing sustained() {
    const auto graphs =
        static_cast<int>(1 + load_before_a_graph_us / (static_cast<double>(lengths_.all()) * single_us_));
    const auto load = [&] {
      for (int count = 0; count < graphs; ++count) {
        replicas_.restore(lengths_.all());
        ready(long_, lengths_.all());
        launch(long_);
      }
    };
    const auto mean_over = [&](double seconds) {
      double sum = 0;
      int count = 0;
      for (const double end = steady_seconds() + seconds; count == 0 || steady_seconds() < end; ++count)
        sum += sample(load, count == 0).us;
      return Reading{.us = sum / count, .sm_mhz = timers_->clock.latest_mhz()};
    };
    ready(short_, lengths_.lead_in);  // Results are collected from where the latest capture has put them.
    is_under_load_ = true;
    mean_over(settling_seconds);
    return series(sustained_rule(trial_->request()), [&] { return mean_over(sustained_sample_seconds); });
  }

 private:
  // Host code may keep a state that copies of the variant share, or that changes with each launch. The first
  // shows when the launches run one at a time. The second shows in their arguments, and then a graph may run
  // only once, since a stale epoch could let a launch take the work of an earlier one for its own.
  void try_host_code() {
    enter_phase(Phase::replicate);
    const auto arguments = [this] { return captured_arguments([this] { replicas_.launch(0); }); };
    const std::optional<std::string> first = arguments();
    must_recapture_ = !first || first != arguments();
    replicas_.refresh(lengths_.all());
    for (std::size_t index = 0; index < lengths_.all(); ++index) {
      enter_phase(Phase::replicate);
      replicas_.interlude(index);
      trial_->wait();
      replicas_.launch(index);
      trial_->wait();
    }
    judge("on a copy of its buffers");
    phase_ = must_recapture_ ? Phase::replicate : Phase::replay;
  }

  void ready(GraphExec& graph, std::size_t launches) {
    if (graph && !must_recapture_) return;
    trial_->heartbeat().enter(Phase::replicate);
    graph = make_graph([&] {
      for (std::size_t index = 0; index < lengths_.all(); ++index) {
        replicas_.interlude(index);
        if (index < launches) replicas_.launch(index);
      }
    });
    if (!graph) give_up("its launches cannot be put into one graph");
    enter_phase(phase_);
  }

  Timing series(const StoppingRule& rule, const Sampler& next) {
    std::optional<QuietHost> quiet;
    if (!situation_.all_on_device) quiet.emplace();
    const Timing timing = timers_->series(trial_->request().settings, next, rule, lengths_.timed);
    if (situation_.can_check_in_passing) trial_->count_checked(trial_->gpu()->stream_check().max_error());
    trial_->collect();  // Not every sample does.
    trial_->wait();
    trial_->verify();  // Damage to guards and inputs lasts.
    return timing;
  }

  Reading sample(const Action& load, bool is_checked) {
    const double lead_in_us = run(short_, lengths_.lead_in, load, false, [] {});
    const double all_us = run(long_, lengths_.all(), load, is_checked,
                              [&] { timers_->clock.queue_reading(worker_stream(), !is_under_load_); });
    is_checked ? judge("as one of many launches in a CUDA graph") : trial_->count_others(lengths_.all());
    phase_ = Phase::replay;
    return {.us = std::max(all_us - lead_in_us, 0.0) / static_cast<double>(lengths_.timed),
            .busy_us = all_us + lead_in_us};
  }

  // Poison would take the place of some of a lasting load, so there it comes only before a check.
  double run(GraphExec& graph, std::size_t launches, const Action& load, bool is_checked,
             const Action& after) {
    const auto before = [&] {
      enter_phase(phase_);
      load();
      ready(graph, launches);
      is_checked || !is_under_load_ ? replicas_.refresh(launches) : replicas_.restore(launches);
      replicas_.prepare_l2();
    };
    try {
      return timers_->gated.time({before, [&] { launch(graph); }, after}).us;
    } catch (const GateGaveUp&) {
      give_up("a graph of its launches cannot be queued behind the gate");
    }
  }

  // What cannot be checked on the stream is checked here, for about as long as a graph takes.
  void judge(std::string_view circumstances) {
    constexpr double usual_seconds = 0.001;
    replicas_.collect();
    const std::size_t checked_in_passing =
        situation_.can_check_in_passing ? replicas_.queue_check(*used_) : 0;
    trial_->wait();
    const bool has_failed = trial_->gpu()->stream_check().has_failed();
    trial_->count_others(lengths_.all(), checked_in_passing);
    if (situation_.can_check_in_passing && !has_failed) return;
    try {
      replicas_.verify(has_failed ? HUGE_VAL : usual_seconds, circumstances);
      if (has_failed) end_point(Status::wrong, "{}: its outputs differ from the reference's", circumstances);
    } catch (const PointEnded&) {
      enter_phase(phase_);
      throw;
    }
  }

  void enter_phase(Phase phase) { trial_->heartbeat().enter(phase_ = phase); }

  Trial* trial_;
  const std::vector<Region>* used_;
  Timers* timers_;
  Subject::Situation situation_;
  double single_us_;
  Replicas replicas_;
  GraphLengths lengths_;
  GraphExec short_, long_;
  Phase phase_ = Phase::replay;
  bool must_recapture_ = false, is_under_load_ = false;
};

}  // namespace

// A kernel that is bound by memory has been through L2 several times by the end of the lead-in, and one that
// draws much power has made the clock dip. A graph's time varies by about a microsecond whatever its length,
// so the timed launches last for 0.4 to 1 ms if they can. Each costs the host some 30 us. Twice the length
// halves the noise, which would otherwise take four times the samples, so a series that stands alone gets up
// to 2 ms.
GraphLengths graph_lengths(const MeasureRequest& request, double single_us, std::size_t most) {
  const double launch_us = std::max(single_us - 2, 0.5), fewest = launch_us < 500 ? 2 : 1;
  const double longest_us = stands_alone(request) ? 2000 : 1000;
  const auto within = [&](double count, double highest) {
    return static_cast<std::size_t>(std::clamp(count, fewest, highest));
  };
  const GraphLengths wanted{within(std::ceil(250 / launch_us), 32),
                            within(std::clamp(64.0, 400 / launch_us, longest_us / launch_us), 256)};
  if (wanted.all() <= most) return wanted;
  const std::size_t lead_in = std::max<std::size_t>(most / 3, 1);
  return {lead_in, std::max(most, 2 * lead_in) - lead_in};
}

KernelTime time_as_requested(Trial& trial, const TrialSubject& subject, const std::vector<Region>& used,
                             Timers& timers, const Timing& single, bool needs_poison) {
  const MeasureRequest& request = trial.request();
  const TimeKind kind = request.settings.timing;
  if (kind == TimeKind::single) return {single};
  if (!subject.is_all_captured())
    return {single, TimeKind::single, "the launch cannot be captured into a graph on at.stream"};
  if (!request.why_single.empty()) return {single, TimeKind::single, request.why_single};
  if (kind == TimeKind::steady && single.median > long_launch_us && !single.ungated) return {single, kind};
  try {
    timers.gated.rewound();
    GraphTimer timer(trial, subject, used, timers, single.median, needs_poison);
    return {kind == TimeKind::steady ? timer.steady() : timer.sustained(), kind};
  } catch (const PointEnded& ended) {
    if (ended.status != Status::skipped) throw;
    return {single, TimeKind::single, ended.message};
  }
}

}  // namespace warpsweep
