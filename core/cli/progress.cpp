#include "cli/progress.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.hpp"

namespace warpsweep {

void Progress::begin(std::size_t points) {
  points_ = points;
  start_ = std::chrono::steady_clock::now();
  if (is_terminal() && points != 0) show_status(fmt::format("0/{} points", points));
}

void Progress::advance(double share_done) {
  static const bool terminal = is_terminal();
  ++done_;
  const double now = seconds();
  // A log gets lines ever more rarely, so that a night's run stays readable.
  const double pause = terminal ? 0.05 : std::clamp(now / 10, 1.0, 300.0);
  if (now - shown_at_ < pause || done_ == points_) return;
  shown_at_ = now;

  const std::string text =
      fmt::format("{}/{} points, about {} left", done_, points_, format_seconds(now / share_done - now));
  constexpr std::size_t bar_width = 30;
  const auto filled = static_cast<std::size_t>(share_done * bar_width);
  if (terminal) {
    show_status(fmt::format("[{:<{}}] {}", std::string(filled, '#'), bar_width, text));
  } else {
    say(text);
  }
}

double Progress::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace warpsweep
