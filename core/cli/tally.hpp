#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "model/error.hpp"
#include "model/outcome.hpp"
#include "model/point.hpp"

namespace warpsweep {

// Counts outcomes, and shows those that need attention as they happen.
class Tally {
 public:
  void add(Status status) { ++counts_.at(static_cast<std::size_t>(status)); }
  // Counts a point and says its trouble. Only the first few skips are said.
  void announce(Status status, const Point& point, std::string_view message);

  std::size_t count() const;
  std::size_t bad() const;
  std::string text() const;  // "10 ok, 2 skipped"
  ExitStatus exit_status() const { return bad() == 0 ? ExitStatus::fine : ExitStatus::bad_rows; }

 private:
  std::array<std::size_t, 6> counts_{};
  std::size_t skips_said_ = 0;
};

// The notice for reused rows that have no time.
std::string untimed_from_before(std::size_t points);

}  // namespace warpsweep
