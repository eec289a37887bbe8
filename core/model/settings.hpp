#pragma once

#include <cstdint>
#include <string>

namespace warpsweep {

// A sweep's `measure` key. Times are in seconds.
struct Settings {
  double precision = 0.005;
  double max_time = 2;
  std::uint64_t samples = 0;  // Zero leaves it to the stopping rule.
  bool transfers = true;
  double timeout = 60;

  // For inputs, references and compiling.
  double long_timeout() const { return 10 * timeout; }
  // The `measure` column: the settings that are not the default.
  std::string text() const;
  bool operator==(const Settings&) const = default;
};

}  // namespace warpsweep
