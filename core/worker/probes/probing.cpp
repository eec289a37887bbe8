#include "worker/probes/probing.hpp"

#include "model/clock.hpp"
#include "worker/gpu/quiet_host.hpp"
#include "worker/probes/counters.hpp"
#include "worker/probes/energy.hpp"

namespace warpsweep {
namespace {

// A job without any has no plain need of double precision.
std::ptrdiff_t count_fp64_buffers(const Problem& problem) {
  return std::ranges::count_if(indices(0, problem.buffers().size()), [&](std::size_t i) {
    return problem.role(i) != Role::absent && problem.buffers()[i].element == Element::f64;
  });
}

void add_counters(Trial& trial, const Strings& named, Outcome& outcome) {
  trial.launch_once();  // Loading the kernels must not be counted.
  Strings metrics = usual_metrics();
  add_missing(metrics, named);
  CUcontext context = nullptr;
  DRIVER_CHECK(cuCtxGetCurrent, &context);
  // CUPTI's own work between the launches must not count against their timeout.
  const auto finish = [&] {
    trial.wait();
    trial.heartbeat().enter(Phase::probe);
  };
  finish();
  const auto before = [&] {
    trial.poison();
    // Poison has been through the cache, which a warm sample finds as the last launch left it.
    if (trial.request().point.cache() == Cache::warm) trial.reset(), trial.launch();
    trial.reset();
    finish();
  };
  const MetricValues values =
      read_counters(metrics, {trial.gpu()->index(), context, before, [&] { trial.launch(), finish(); }});
  trial.collect();
  trial.verify();  // The counters of a launch that went wrong would be those of other work.
  add_counter_columns(outcome, values, named,
                      {trial.request().timed.single_us, trial.request().timed.sm_mhz});
  outcome.set("fp64_buffers", count_fp64_buffers(trial.workspace().problem()));

  const Strings lacking =
      those_of(named, [&](const std::string& metric) { return !values.contains(metric); });
  if (!lacking.empty())
    throw ProbeUnavailable(fmt::format(
        "this GPU lacks {}, but the other counters were read; `ncu --query-metrics` lists what it has",
        join(lacking)));
}

// The host restores an in-place buffer in its own memory at once, and not in the order of any stream.
bool restores_on_host(const Workspace& workspace) {
  return std::ranges::any_of(indices(0, workspace.size()), [&](std::size_t i) {
    return workspace.problem().role(i) == Role::in_out && !workspace.working(i).region().on_device();
  });
}

void add_energy(Trial& trial, Outcome& outcome) {
  const double single_us = trial.request().timed.single_us;
  const bool must_wait = !trial.request().timed.is_ordered || restores_on_host(trial.workspace());
  static const EnergyCounter counter(describe_device(trial.gpu()->index()).uuid);  // A worker uses one GPU.
  counter.millijoules();  // Finds a missing counter before anything is launched.
  const QuietHost quiet;  // A host that falls behind would leave the GPU idle.
  // The wait after each batch leaves the GPU idle for about a thousandth of the time.
  const auto run_batch = [&] {
    constexpr double batch_us = 10'000;
    const double end = steady_seconds() + batch_us / 1e6;
    int launches = 0;
    do {
      trial.restore();
      if (must_wait) trial.wait();
      trial.launch();
      if (must_wait) trial.wait();
    } while (++launches * single_us < batch_us && steady_seconds() < end);
    trial.wait();
    return launches;
  };
  trial.poison();
  const LaunchEnergy energy =
      measure_energy([] { return counter.millijoules(); }, run_batch, single_us / 1e6);
  trial.collect();
  trial.verify();
  outcome.set("power_w", energy.watts);
  outcome.set("energy_mj", energy.millijoules);
  const double period_us = 1e3 * energy.millijoules / energy.watts;
  if (period_us > 2 * single_us || period_us < single_us / 2)
    outcome.add_message(fmt::format(
        "the energy was measured on back-to-back launches, one every {:.1f} us, which is far from single_us",
        period_us));
}

}  // namespace

void probe(Trial& trial, Measurement& measurement) {
  Outcome& outcome = measurement.outcome;
  const auto attempt = [&](std::string_view what, std::string& why_missing, const auto& take) {
    try {
      trial.heartbeat().enter(Phase::probe);
      take();
    } catch (const ProbeUnavailable& unavailable) {
      why_missing = unavailable.what();
      outcome.add_message(fmt::format("{} missing: {}", what, why_missing.substr(0, why_missing.find(';'))));
    }
  };
  trial.launch_once();
  const Settings& settings = trial.request().settings;
  if (settings.counters)
    attempt("counters are", measurement.why_no_counters,
            [&] { add_counters(trial, *settings.counters, outcome); });
  // Energy comes last, since it leaves the card at its power limit.
  if (settings.energy) attempt("energy is", measurement.why_no_energy, [&] { add_energy(trial, outcome); });
}

}  // namespace warpsweep
