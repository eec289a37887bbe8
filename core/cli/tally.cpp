#include "cli/tally.hpp"

#include <numeric>

#include "cli/console.hpp"

namespace warpsweep {

void Tally::announce(Status status, const Point& point, std::string_view message) {
  constexpr std::size_t max_skips_shown = 5;
  add(status);
  if (is_bad(status) || (status == Status::skipped && skips_said_++ < max_skips_shown)) {
    say(fmt::format("{}: {}: {}", name_of(status), point.label(), printable(message)));
  }
}

std::size_t Tally::count() const { return std::reduce(counts_.begin(), counts_.end()); }

std::size_t Tally::bad() const {
  std::size_t total = 0;
  for (std::size_t i = 0; i < counts_.size(); ++i)
    total += is_bad(static_cast<Status>(i)) ? counts_.at(i) : 0;
  return total;
}

std::string Tally::text() const {
  Strings parts;
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    if (counts_.at(i) != 0) parts.push_back(fmt::format("{} {}", counts_.at(i), status_names[i]));
  }
  return parts.empty() ? "no rows" : join(parts);
}

std::string untimed_from_before(std::size_t points) {
  return fmt::format("{} from before went wrong or could not run; --retry-failed tries again",
                     counted(points, "point"));
}

}  // namespace warpsweep
