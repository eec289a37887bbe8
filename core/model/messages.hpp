// What the supervisor asks of its worker, and the replies.
#pragma once

#include <atomic>

#include "model/declaration.hpp"
#include "model/machine.hpp"
#include "model/outcome.hpp"
#include "model/settings.hpp"

namespace warpsweep {

// The file descriptors that a worker starts with: a socket for messages, and shared memory for its Heartbeat.
constexpr int worker_socket = 3;
constexpr int worker_heartbeat = 4;

struct DescribeRequest {  // Replied to with a Descriptor.
  std::string library;
};

// A problem's parameters as text, in the plugin's order; empty where one has no value.
using Values = std::vector<std::string>;

// What a variant runs from, once it is built.
struct VariantCode {
  std::string kind;
  Strings files;
  std::string limit;  // The compiler's message, if it exceeds a limit of this GPU and so has no files.
};

// What a plugin runs from at one point.
struct PluginCode {
  // Three builds of the library that states the problem: the point's own, the one that makes the inputs and
  // computes the reference, and the one that the sweep was planned from. They are empty if it is declared.
  std::string library, problem_library, planned_library;
  Declaration declaration;
  std::string hash;  // Tells one declared problem from another.
  VariantCode variant, reference;
  std::string python;  // The module of its functions, if it has any.
};

struct ResolveRequest {  // Replied to with a Resolution for each problem.
  PluginCode code;
  std::string folder;
  std::vector<Values> problems;
};

struct Resolution {
  Values derived;  // Empty if the plugin changed nothing.
  ProblemFacts facts;
  std::string error;
};

struct DevicesRequest {};  // Replied to with Devices.

struct CeilingsRequest {  // Replied to with Ceilings.
  int gpu = 0;
};

struct OpenRequest {  // Makes the GPU's context ahead of the first point. Replied to with no Ceilings.
  int gpu = 0;
  double host_bytes = 0;  // The next points will need about so much memory at once.
};

struct MetricRequest {  // Replied to with a MetricVerdict.
  std::string name;
};

struct MetricVerdict {
  std::string mistake;  // Empty if some GPU has the metric, or if there is no CUPTI to ask.
};

enum class Purpose : std::uint8_t {
  time,
  duel,  // Only the kernel's time, for `diff`.
  check,
  profile,
  audit,  // Of a point that has its row. The worker is asked for the steps one by one.
  probe,  // Reads counters and energy. A crash or a hang there is not the point's fault.
  // The steps of an audit, which worker/problem/audit.hpp describes.
  spoilt_memory,
  other_inputs,
  changed_inputs,
  large_inputs,
  negative_inputs,
  opposed_inputs,
};

inline bool takes_a_time(Purpose purpose) { return purpose <= Purpose::duel; }
inline bool is_audit_step(Purpose purpose) { return purpose >= Purpose::spoilt_memory; }

enum class Phase : std::uint8_t {
  start,
  load,
  open_gpu,
  resolve,
  fill,
  reference,
  nudge,         // The reference runs on nudged inputs, for the automatic tolerance.
  other_inputs,  // An audit's inputs are made, or the reference runs on them.
  prepare,
  first_call,  // A launch that may compile its code first.
  launch,
  capture,
  // A variant is launched many times in a row, for its steady time. If it goes wrong in the first of these
  // phases, its host code may only be unfit for that, and the point is measured again with single launches.
  replicate,
  replay,
  check,
  probe
};

// What a probe needs to know of the point's timing.
struct PointTiming {
  double single_us = 0, sm_mhz = 0;  // A probe launches it alone too.
  bool is_ordered = false;           // Its work runs in order with what is queued on the worker's stream.
};

// A point of other code, whose inputs and reference a variant is to be held against.
struct OtherProblem {
  PluginCode code;
  Point point;
};

struct MeasureRequest {  // Replied to with a Measurement.
  PluginCode code;
  Variant variant;
  std::string folder;
  Point point;
  std::string problem;  // The problem's hash.
  std::optional<OtherProblem> other_problem;
  Settings settings;
  Purpose purpose = Purpose::time;
  std::optional<double> cutoff_us;  // A launch that is slower than this needs only a few samples.
  std::optional<int> gpu;
  bool may_capture = true;
  std::string why_single;         // Set if the variant has gone wrong in Phase::replicate.
  bool may_nudge = true;          // The reference has not yet crashed or hung on nudged inputs.
  PointTiming timed;              // For a probe.
  bool may_change_types = false;  // The point has a define that belongs to its problem.
  bool compilers_are_running = false;
  std::string save_buffers;  // A folder, or empty.
};

struct Measurement {
  Outcome outcome;                // That of a probe or of an audit's step has only what it adds.
  Phase ended_in = Phase::start;  // Of an outcome without a time.
  // The audit's step used negative or large inputs, and no `fill` has stated a range for them.
  bool has_left_default_range = false;
  PointTiming timed;
  Ceilings ceilings;  // All that this worker has measured so far.
  // Its CUDA context or its memory can no longer be trusted, or holds settings that would reach the next
  // point.
  bool worker_is_unusable = false;
  // An earlier point may have changed this one's time, so the outcome is void.
  bool needs_fresh_worker = false;
  // Why counters or energy could not be read on this machine, and how to fix that.
  std::string why_no_counters, why_no_energy;
};

// The reply to a request that ended in an Error.
struct ErrorReply {
  bool machine_fault = false;
  bool may_pass = false;  // See MachineError.
  std::string message;
};

// Sent ahead of a Measurement, when a series that the host takes part in starts or ends. The worker waits for
// an empty message, by which time the compilers have been paused or resumed.
struct HostUse {
  bool must_be_quiet = false;
};

using Request = std::variant<DescribeRequest, ResolveRequest, DevicesRequest, CeilingsRequest, OpenRequest,
                             MetricRequest, MeasureRequest>;
using Reply = std::variant<ErrorReply, Descriptor, std::vector<Resolution>, Devices, Ceilings, MetricVerdict,
                           Measurement, HostUse>;

std::string encode(const Request& request);
std::string encode(const Reply& reply);
Request decode_request(std::string_view bytes);
Reply decode_reply(std::string_view bytes);

// What a worker is doing and since when, in memory that it shares with the supervisor. That one can then
// time each launch, and say where a crash happened, without a message for each.
class Heartbeat {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  // With `patience`, the phase may take at most so many seconds, whatever its usual limit.
  void enter(Phase phase, double patience = unlimited) {
    patience_ = patience;
    since_ = Clock::now();
    phase_ = phase;
  }
  Phase phase() const { return phase_; }
  Clock::time_point since() const { return since_; }
  double patience() const { return patience_; }

 private:
  std::atomic<Phase> phase_ = Phase::start;
  std::atomic<Clock::time_point> since_ = Clock::now();
  std::atomic<double> patience_ = unlimited;
};

}  // namespace warpsweep
