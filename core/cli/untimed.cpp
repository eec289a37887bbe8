#include "cli/untimed.hpp"

#include "cli/console.hpp"
#include "cli/progress.hpp"
#include "cli/tally.hpp"
#include "run/driver.hpp"

namespace warpsweep {

ExitStatus launch_untimed(const Plan& plan, Session& session, Purpose purpose, const fs::path& save_buffers) {
  const std::optional<Target> target = session.target_for(plan);
  Stamps stamps(plan, session.builds(), target);
  Driver driver(plan, session.worker(), session.builds(),
                target ? std::optional(target->index) : std::nullopt);
  Tally tally;
  Progress progress;
  progress.begin(plan.size());
  const std::vector<std::size_t> all = indices(0, plan.size());
  for (const std::size_t index : all) {
    driver.compile_ahead(std::span(all).subspan(index));
    const Point point = plan.point(index);
    const Outcome outcome =
        driver.measure(index, point, stamps.of(index, point).problem, purpose, save_buffers);
    tally.announce(outcome.status, point, outcome.message);
    progress.advance(static_cast<double>(index + 1) / static_cast<double>(plan.size()));
  }
  say(fmt::format("{} {} on {}: {}", purpose == Purpose::profile ? "launched" : "checked",
                  counted(plan.size(), "point"), target ? target->gpu.name : "the CPU", tally.text()));
  return tally.exit_status();
}

}  // namespace warpsweep
