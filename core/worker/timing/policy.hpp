// The decisions that make a time trustworthy: on which stream a launch is timed, and which launches start
// from poisoned outputs and are checked. They reach the variant and the GPU only through Subject, so tests
// run them against a fake.
#pragma once

#include "model/error.hpp"
#include "model/outcome.hpp"
#include "worker/timing/series.hpp"

namespace warpsweep {

using Action = std::function<void()>;

// What one sample consists of. Only `work` is timed.
struct Steps {
  Action before;  // Queues on the worker's stream.
  Action work;
  Action after = [] {};  // Queues on the stream that is timed.
};

// Thrown when work cannot be queued behind the gate.
struct GateGaveUp {};
// Thrown when the outputs were right once the device was idle, but not when the timed stream had finished.
struct FinishedLate {};

// One way of timing a sample.
class Stopwatch : Immovable {
 public:
  virtual ~Stopwatch() = default;

  virtual Reading time(const Steps& steps) = 0;
  virtual bool counts_the_host() const { return true; }  // The host's own work is in the time.
  // The stream that it times, if that may not be the worker's.
  virtual void* own_stream() const { return nullptr; }
};

enum class StreamName : std::uint8_t { worker, legacy, per_thread };

// What is done round a launch.
enum class Care : std::uint8_t { none, poisoned, poisoned_and_checked };

// A variant that has been prepared, launched and verified once. Its methods throw PointEnded.
class Subject : Immovable {
 public:
  struct Situation {
    bool on_gpu = true;
    Cache cache = Cache::cold;
    std::size_t output_bytes = 0;
    bool outputs_on_device = true, all_on_device = true;
    bool can_check_in_passing = true;  // The expected values lie beside the outputs, and in the same order.
  };
  // What came of capturing a launch on the worker's stream into a graph.
  struct Captured {
    bool has_work = false;
    bool unjoined = false;
    bool works_elsewhere = false;  // It changed the outputs, although what is captured does not run.
  };

  virtual ~Subject() = default;

  virtual Situation situation() const = 0;
  virtual Stopwatch& ungated() = 0;  // It waits for all of the work, wherever that runs.
  virtual Reading sample(Stopwatch& stopwatch, Care care) = 0;
  virtual Timing series(Stopwatch& stopwatch, Care care) = 0;
  // Judges the latest launch, as Trial::verify() does. Returns false if there is nothing to judge it by.
  virtual bool verify(bool only_outputs) = 0;
  // A launch's time after the outputs have been written anew with their own values. Zero if there is no room.
  virtual double time_after_rewriting(Stopwatch& stopwatch) = 0;

  // The rest is for a variant on the GPU.
  virtual Stopwatch& gated(StreamName stream) = 0;
  virtual Captured capture() = 0;
  // Whether a gate on this stream holds back all of a launch that takes so long.
  virtual bool gate_holds(StreamName stream, double launch_us) = 0;
};

// Times a subject's launches, and checks as many of them as it can without changing their time.
class Sampling {
 public:
  explicit Sampling(Subject& subject);

  Timing series(Stopwatch& stopwatch);
  // Whether the device is still busy long after a launch of this time should have ended.
  bool outlasts(const Timing& timing);

  // Set if the variant is far faster when its last outputs are still there.
  std::optional<double> unpoisoned_us;

 private:
  double check_more_launches(Stopwatch& stopwatch, const Timing& timing, double seconds);

  Subject* subject_;
  Care care_;
};

// The streams on which a gate holds back all of a launch's work. The worker's own comes first, if it is one
// of them. A launch that works on a stream of its own, and does not join it, is wrong.
std::vector<StreamName> find_streams(Subject& subject, const Subject::Captured& captured);

// Whether work on those streams runs in order with what is queued on the worker's.
inline bool is_ordered(const std::vector<StreamName>& streams) {
  return !streams.empty() && streams.front() != StreamName::per_thread;
}

struct Sampled {
  Timing timing;
  bool is_ordered = false;
  bool needs_poison = false;  // See Sampling::unpoisoned_us.
};

// Times on the best of those streams, or else without a gate, for which it adds the caveat.
Sampled time_on_gpu(Subject& subject, Sampling& sampling, Outcome& outcome);

}  // namespace warpsweep
