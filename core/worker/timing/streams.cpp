// Finds out which stream a variant works on. Work that escapes the timed stream would be neither timed nor
// ready when it is checked.
#include "worker/timing/policy.hpp"

namespace warpsweep {
namespace {

PointEnded unjoined_work() {
  return {Status::wrong,
          "works on another stream without joining it, so its outputs may not be ready when at.stream is; "
          "launch on at.stream, or fork from it and join it again with events"};
}

// What came of a series behind a gate on one stream. It has no timing if the gate gave up, or if the outputs
// were wrong or late.
struct Attempt {
  std::optional<Timing> timing;
  std::optional<PointEnded> wrong;
  bool finished_late = false;
};

Attempt attempt_series(Sampling& sampling, Stopwatch& gated) {
  try {
    return {.timing = sampling.series(gated)};
  } catch (const GateGaveUp&) {
    return {};
  } catch (const FinishedLate&) {
    return {.finished_late = true};
  } catch (const PointEnded& ended) {
    if (ended.status != Status::wrong) throw;
    return {.wrong = ended};
  }
}

}  // namespace

std::vector<StreamName> find_streams(Subject& subject, const Subject::Captured& captured) {
  using enum StreamName;
  if (captured.has_work && !captured.works_elsewhere) return {worker};
  if (captured.unjoined) throw unjoined_work();

  // Launches on a default stream, and launches of graphs, cannot be captured. So each stream is tried.
  const double launch_us = subject.sample(subject.ungated(), Care::poisoned).us;
  const auto holds = [&](StreamName stream) { return subject.gate_holds(stream, launch_us); };
  if (!captured.works_elsewhere && holds(worker))
    return {worker, legacy};  // The legacy one waits for the other.
  if (holds(per_thread)) return {per_thread};
  if (captured.works_elsewhere) throw unjoined_work();
  return holds(legacy) ? std::vector{legacy} : std::vector<StreamName>();
}

// The samples are first taken on the worker's stream, where nearly all variants work. Only then is the launch
// captured, since a variant with state of its own may not survive that.
Sampled time_on_gpu(Subject& subject, Sampling& sampling, Outcome& outcome) {
  // Waiting for another stream adds about 0.5 us, which is not worth a second series of a long launch.
  constexpr double stream_matters_below_us = 10'000, longest_wait_us = 2;
  const Attempt first = attempt_series(sampling, subject.gated(StreamName::worker));
  const bool gave_up = !first.timing && !first.wrong && !first.finished_late;
  const Subject::Captured captured = subject.capture();
  const std::vector<StreamName> streams = find_streams(subject, captured);

  std::optional<Timing> timing;
  for (const StreamName stream : streams) {
    if (gave_up || (timing && timing->median > stream_matters_below_us)) break;
    const Attempt attempt =
        stream == StreamName::worker ? first : attempt_series(sampling, subject.gated(stream));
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
  if (timing && !timing->shared_gpu && !captured.has_work && sampling.outlasts(*timing)) timing.reset();
  if (!timing) {
    timing = sampling.series(subject.ungated());
    timing->ungated = true;
    outcome.add_caveat(
        Caveat::ungated,
        fmt::format("single launches were timed without the gate, so their time includes launch latency: {}",
                    gave_up ? "the launch synchronises, fills the launch queue, or takes seconds to queue"
                            : "some of its work runs on a stream that the gate does not hold"));
  }
  return {*timing, is_ordered(streams)};
}

}  // namespace warpsweep
