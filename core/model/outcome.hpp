// What became of a point.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "model/descriptor.hpp"

namespace warpsweep {

enum class Status : std::uint8_t { ok, unchecked, wrong, failed, timeout, skipped };
inline const Strings status_names{"ok", "unchecked", "wrong", "failed", "timeout", "skipped"};

inline const std::string& name_of(Status status) { return status_names.at(static_cast<std::size_t>(status)); }
inline bool is_timed(Status status) { return status == Status::ok || status == Status::unchecked; }
inline bool is_bad(Status status) { return !is_timed(status) && status != Status::skipped; }

// A series of samples, in microseconds.
struct Timing {
  double median = 0, minimum = 0, mean = 0;
  std::optional<double> low, high;  // Bound the median at 95%. Six samples are the fewest that can.
  std::uint64_t samples = 0;
  bool converged = false;
};

struct LaunchFacts {
  Dimensions grid, block;
  std::uint64_t registers = 0;
  std::uint64_t shared_bytes = 0;
  double occupancy = 0;  // The share of a multiprocessor's threads that can be resident.
};

// The least that the job must do, for the rates.
struct Work {
  double bytes = 0, items = 0, operations = 0;
  std::optional<double> min_time_us;  // What the bytes need at the ceilings of their paths.
};

struct Outcome {
  Status status = Status::failed;
  std::string answer, message;
  std::optional<double> max_error;
  std::optional<Timing> kernel, upload, download;
  std::optional<double> alloc_us;
  Work work;
  std::optional<LaunchFacts> launch;
  std::optional<double> sm_mhz;
};

inline Outcome untimed(Status status, std::string message) {
  Outcome outcome;
  outcome.status = status;
  outcome.message = std::move(message);
  return outcome;
}

// Thrown wherever measuring a point cannot go on.
struct PointEnded {
  Status status;
  std::string message;
};

}  // namespace warpsweep
