#include "worker/timing/columns.hpp"

namespace warpsweep {
namespace {

void add_launch_columns(Outcome& outcome, const Capture& capture) {
  if (!capture.largest_kernel) return;
  const LaunchFacts& launch = *capture.largest_kernel;
  const auto spaced = [](const Dimensions& each) { return fmt::format("{} {} {}", each.x, each.y, each.z); };
  outcome.set("launch_grid", spaced(launch.grid));
  outcome.set("launch_block", spaced(launch.block));
  outcome.set("registers", launch.registers);
  outcome.set("shared_bytes", launch.shared_bytes);
  outcome.set("local_bytes", capture.local_bytes);
  outcome.set("occupancy_pct", 100 * launch.occupancy);
  outcome.set("waves", launch.waves);
}

// The clock of a sustained time is meant to be low.
void add_clock(Outcome& outcome, const KernelTime& time, double warm_mhz, double peak_mhz) {
  constexpr double lowered_clock = 0.95;  // As a share of the peak clock.
  const double mhz = time.timing.sm_mhz;
  outcome.set("sm_mhz", mhz);
  if (time.timing.throttled) {
    outcome.add_caveat(Caveat::throttled, fmt::format("the SM clock stayed at {:.0f} MHz despite pauses "
                                                      "between launches; without load it is {:.0f} MHz",
                                                      mhz, warm_mhz));
  } else if (mhz < lowered_clock * peak_mhz && time.kind != TimeKind::sustained) {
    outcome.add_message(fmt::format("measured at a lowered clock: {:.0f} of {:.0f} MHz", mhz, peak_mhz));
  }
}

// `what` names the series, as in "the upload".
void add_disturbances(Outcome& outcome, const Timing& timing, std::string_view what) {
  if (timing.shared_gpu)
    outcome.add_caveat(Caveat::shared_gpu,
                       fmt::format("another process computed on the GPU during {}", what));
  if (timing.cores_lost > 0)
    outcome.add_caveat(Caveat::busy_host,
                       fmt::format("other work kept a thread off its core for {:.0f}% of {}",
                                   100 * timing.cores_lost, what));
}

void set_total(Outcome& outcome, const Timing& total) {
  outcome.set("total_us", total.median);
  outcome.set("total_us_low", total.low);
  outcome.set("total_us_high", total.high);
}

void add_compute_share(Outcome& outcome, const Problem& problem, double gflop_per_s, CeilingMeter& ceilings) {
  std::vector<Element> elements;
  for (std::size_t i = 0; i < problem.buffers().size(); ++i) {
    if (problem.role(i) != Role::absent) elements.push_back(problem.buffers()[i].element);
  }
  const std::optional<Element> type = arithmetic_type(elements);
  if (!type) return;
  const double share = gflop_per_s / ceilings.gflop_per_s(*type, gflop_per_s);
  if (share > over_ceiling) return;  // It computes in some other way, such as on tensor cores.
  outcome.set("compute_pct", 100 * share);
  outcome.set("compute_type", std::string(arithmetic_name(*type)));
}

}  // namespace

Sampled add_single_time(Outcome& outcome, TrialSubject& subject, Timers* timers) {
  Sampling sampling(subject);
  Sampled sampled = timers != nullptr ? time_on_gpu(subject, sampling, outcome)
                                      : Sampled{sampling.series(subject.ungated())};
  const Timing& timing = sampled.timing;
  add_disturbances(outcome, timing, "the samples");
  sampled.needs_poison = sampling.unpoisoned_us.has_value();
  if (sampled.needs_poison)
    outcome.add_message(
        fmt::format("each sample started from poisoned outputs, since a launch takes only {:.2f} us when the "
                    "last one's outputs are still there",
                    *sampling.unpoisoned_us));
  if (timers == nullptr) return sampled;
  outcome.set("single_us", timing.median);
  outcome.set("single_us_low", timing.low);
  outcome.set("single_us_high", timing.high);
  outcome.set("host_us", timing.host_us);
  if (timing.host_us > 100 && timing.host_us > 3 * timing.median)
    outcome.add_caveat(
        Caveat::host_work,
        fmt::format("the launch spends {:.0f} us on the host, which is not in kernel_us", timing.host_us));
  add_launch_columns(outcome, subject.kernels());
  return sampled;
}

void add_kernel_time(Outcome& outcome, const Trial& trial, const KernelTime& time, const Timers* timers) {
  const Timing& timing = time.timing;
  outcome.set("kernel_us", timing.median);
  outcome.set("kernel_us_low", timing.low);
  outcome.set("kernel_us_high", timing.high);
  outcome.set("kernel_us_min", timing.minimum);
  outcome.set("kernel_us_mean", timing.mean);
  outcome.set("samples", timing.samples);
  outcome.set("converged", fmt::to_string(timing.converged));
  if (timing.stopped_early) outcome.set("search_stage", std::string(stage_stopped));
  outcome.set("checked", trial.checked_launches());
  outcome.set("max_error", trial.max_error());
  if (timers == nullptr) return;
  outcome.set("timing", name_of(time.kind));
  if (!time.why_single.empty()) outcome.add_message("it has only a single time, since " + time.why_single);
  add_clock(outcome, time, timers->clock.warm_mhz(), trial.gpu()->peak_mhz());
  if (!outcome.has(Caveat::shared_gpu)) add_disturbances(outcome, timing, "the graphs");
}

void add_pipeline(Outcome& outcome, Trial& trial, const std::vector<Region>& used, bool is_ordered,
                  Timers& timers) {
  Pipeline pipeline(trial, used, is_ordered);
  pipeline.check();
  outcome.set("chunks_used", trial.division().size());
  if (!trial.request().settings.transfers) return;
  const Timing total = pipeline.time(timers);
  set_total(outcome, total);
  add_disturbances(outcome, total, "the pipeline");
  if (total.ungated)
    outcome.add_caveat(Caveat::ungated,
                       "total_us includes the host's time for queuing the chunks, because a buffer is "
                       "pageable or the chunks fill the launch queue");
  else if (total.host_us > 100 && total.host_us > total.median)
    outcome.add_caveat(
        Caveat::host_work,
        fmt::format("the host takes {:.0f} us to queue the chunks, which is longer than total_us",
                    total.host_us));
}

// The total has an interval only if each of its parts has.
void add_transfers(Outcome& outcome, const Workspace& workspace, const std::vector<Region>& used,
                   const Settings& settings, const Timing& single, TransferTimer* transfers) {
  Timing total = single;
  const auto add = [&](ResultColumn column, std::string_view what, const std::optional<Timing>& part) {
    if (!part) return;
    outcome.set(column, part->median);
    add_disturbances(outcome, *part, what);
    total.median += part->median;
    total.low = total.low && part->low ? std::optional(*total.low + *part->low) : std::nullopt;
    total.high = total.high && part->high ? std::optional(*total.high + *part->high) : std::nullopt;
  };
  if (transfers != nullptr) {
    add("upload_us", "the upload", transfers->upload(workspace, settings));
    add("download_us", "the download", transfers->download(workspace, used, settings));
  }
  set_total(outcome, total);
}

void add_rates(Outcome& outcome, const Problem& problem, const std::vector<Region>& used, double kernel_us) {
  const double bytes = traffic_of(problem, used).bytes();
  if (bytes > 0) outcome.set("gb_per_s", bytes / kernel_us / 1e3);
  if (problem.items() > 0) outcome.set("items_per_s", problem.items() / kernel_us * 1e6);
  if (problem.operations() > 0) outcome.set("gflop_per_s", problem.operations() / kernel_us / 1e3);
}

void add_shares_of_ceilings(Outcome& outcome, const Problem& problem, const std::vector<Region>& used,
                            double kernel_us, Cache cache, CeilingMeter& ceilings, double l2_bytes) {
  if (problem.operations() > 0)
    add_compute_share(outcome, problem, problem.operations() / kernel_us / 1e3, ceilings);

  const JobTraffic traffic = traffic_of(problem, used);
  const double bytes = traffic.bytes();
  const bool is_large = bytes > 2 * l2_bytes;
  if (cache == Cache::warm && !is_large) return;
  // Unless L2 starts full of dirty lines, up to one L2's worth of the job's bytes may never reach device
  // memory during the launch.
  const double share_moved = is_large && cache != Cache::cold ? 1 - l2_bytes / bytes : 1;
  const auto min_time = ceilings.min_time_us(traffic.on_device, traffic.on_host, kernel_us / share_moved);
  if (!min_time) return;
  if (cache != Cache::warm) outcome.set("ceiling_pct", 100 * *min_time / kernel_us);
  if (is_large && *min_time * share_moved > over_ceiling * kernel_us)
    outcome.add_caveat(Caveat::over_ceiling,
                       fmt::format("the rate is {:.0f}% of the measured peak bandwidth, so the kernel cannot "
                                   "be reading and writing all of the job's {}",
                                   100 * *min_time / kernel_us, format_bytes(bytes)));
}

}  // namespace warpsweep
