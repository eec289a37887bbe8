// A sweep's `measure` key. The reader of sweep files, the JSON Schema, the `measure` column and the messages
// to the worker all follow from the table here, so a new setting needs only a member and a line in the table.
#pragma once

#include <array>
#include <cstdint>
#include <variant>

#include "model/text.hpp"

namespace warpsweep {

// Which time of a GPU variant's launch is meant: among others in a graph on a rested card, alone between two
// events, or among others once the power limit has settled the clock.
enum class TimeKind : std::uint8_t { steady, single, sustained };
inline const Strings time_kind_names{"steady", "single", "sustained"};

inline const std::string& name_of(TimeKind kind) {
  return time_kind_names.at(static_cast<std::size_t>(kind));
}

// Times are in seconds.
struct Settings {
  TimeKind timing = TimeKind::steady;
  double precision = 0.005;
  double max_time = 2;
  std::uint64_t samples = 0;  // Zero leaves the count to the stopping rule.
  bool transfers = true;
  double timeout = 60;
  std::optional<Strings> counters;  // Set if counters are wanted, to the metrics besides the usual ones.
  bool energy = false;
  bool audit = true;

  // The time limit for making inputs, computing references and compiling.
  double long_timeout() const { return 10 * timeout; }
  // The `measure` column, which lists the settings that are not at their defaults.
  std::string text() const;
};

// What rows compete by: one of the two times, or the energy of a launch.
enum class By : std::uint8_t { kernel, total, energy };
inline const Strings by_names{"kernel", "total", "energy"};

inline const std::string& name_of(By by) { return by_names.at(static_cast<std::size_t>(by)); }

// A sweep's `search` key. It ends at whichever of its limits comes first, and zero is no limit.
struct SearchSettings {
  std::uint64_t points = 0;
  double seconds = 0;
  std::uint64_t seed = 1;
  By by = By::kernel;       // What it minimises. By total time, it also chooses the memory mode.
  std::uint64_t cover = 0;  // If set, the searches are followed by what a cover of this size needs.

  // The `search` column: "200", "300s", "200 300s total" or "200 energy".
  std::string text() const;
};

struct Setting {
  enum class Type : std::uint8_t { percentage, seconds, count, boolean, metrics, time_kind };

  const char* name;
  Type type;
  std::variant<double Settings::*, std::uint64_t Settings::*, bool Settings::*,
               std::optional<Strings> Settings::*, TimeKind Settings::*>
      member;
  const char* help;

  std::string text(const Settings& settings) const;  // Its value as a sweep file would have it: "0.5%".
};

inline constexpr auto setting_table = std::to_array<Setting>({
    {"timing", Setting::Type::time_kind, &Settings::timing,
     "Time a launch among others in a CUDA graph, or alone, or under a lasting load."},
    {"precision", Setting::Type::percentage, &Settings::precision,
     "Stop sampling once the median's interval is this narrow on either side."},
    {"max_time", Setting::Type::seconds, &Settings::max_time,
     "Stop sampling after this much wall time, even if the interval is still wider."},
    {"samples", Setting::Type::count, &Settings::samples, "Take exactly this many samples instead."},
    {"transfers", Setting::Type::boolean, &Settings::transfers, "Also time the upload and the download."},
    {"timeout", Setting::Type::seconds, &Settings::timeout, "Kill a launch that takes longer than this."},
    {"counters", Setting::Type::metrics, &Settings::counters,
     "Also read the hardware counters: true, or a list of further Nsight Compute metrics."},
    {"energy", Setting::Type::boolean, &Settings::energy,
     "Also measure the board's power, and the energy of a launch."},
    {"audit", Setting::Type::boolean, &Settings::audit,
     "Launch each winner again, on other inputs and among spoilt memory."},
});

}  // namespace warpsweep
