// Counters beside Nsight Compute's, energy beside a long loop's, and what each costs.
#include "benchmarks/energy_loop.hpp"
#include "benchmarks/scoreboard.hpp"
#include "run/worker.hpp"
#include "support/kernels.hpp"
#include "support/rows.hpp"
#include "worker/gpu/memory.hpp"
#include "worker/probes/energy.hpp"

namespace warpsweep::test {
namespace {

const Cells nsight_names{{"dram_bytes", "dram__bytes.sum"},
                         {"dram_pct", "dram__throughput.avg.pct_of_peak_sustained_elapsed"},
                         {"sm_pct", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
                         {"l1_pct", "l1tex__throughput.avg.pct_of_peak_sustained_elapsed"},
                         {"l2_pct", "lts__throughput.avg.pct_of_peak_sustained_elapsed"},
                         {"l2_hit_pct", "lts__t_sector_hit_rate.pct"},
                         {"active_warps_pct", "sm__warps_active.avg.pct_of_peak_sustained_active"},
                         {"instructions", "smsp__inst_executed.sum"},
                         {"bank_conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"}};

// A row for each point, in the order of the plan. Each of the sweep's launches is one kernel.
Rows nsight_rows(const Sandbox& box, const std::string& sweep_file) {
  Strings metrics;
  for (const auto& each : nsight_names) metrics.push_back(each.second);
  REQUIRE_STATUS(box.execute({"ncu",
                              "--clock-control",
                              "none",
                              "--target-processes",
                              "all",
                              "--nvtx",
                              "--nvtx-include",
                              "warpsweep/",
                              "--metrics",
                              join(metrics, ","),
                              "--csv",
                              "--page",
                              "raw",
                              "--print-units",
                              "base",
                              "--log-file",
                              "ncu.csv",
                              program(),
                              "run",
                              sweep_file,
                              "--profile"}),
                 0);
  const std::string log = box.read("ncu.csv");
  Rows rows = parse_csv(std::string_view(log).substr(log.find("\"ID\"")));
  rows.erase(rows.begin());  // The units.
  return rows;
}

// Nsight Compute writes its numbers with commas between thousands.
double figure_in(const Row& row, const std::string& column) {
  std::string text(row[column]);
  std::erase(text, ',');
  return parse<double>(text).value();
}

// A point's rows from those runs in which its DRAM traffic was within 2% of the least.
Rows with_least_traffic(const std::vector<Rows>& runs, std::size_t point, const std::string& bytes_column) {
  Rows rows;
  for (const Rows& run : runs) rows.push_back(run[point]);
  const auto bytes = [&](const Row& row) { return figure_in(row, bytes_column); };
  const double least = bytes(std::ranges::min(rows, {}, bytes));
  std::erase_if(rows, [&](const Row& row) { return bytes(row) > 1.02 * least; });
  return rows;
}

double median_of(const Rows& rows, const std::string& column) {
  std::vector<double> values;
  for (const Row& row : rows) values.push_back(figure_in(row, column));
  return median(values);
}

// The wall time that a probe adds to each point of a sweep, after the first point has set it up.
double seconds_a_point(const std::string& probe, int rounds) {
  const auto seconds = [&](const std::string& setting, int points) {
    const Result result =
        Sandbox().sweep(fmt::format("plugin: churn\naxes: {{variant: once, rounds: {{from: {}, to: "
                                    "{}}}}}\nmeasure: {{samples: 1, transfers: false, {}}}",
                                    rounds + 1, rounds + points, setting));
    REQUIRE_STATUS(result, 0);
    return result.seconds;
  };
  const auto for_eight = [&](const std::string& setting) {
    return seconds(setting, 9) - seconds(setting, 1);
  };
  return (for_eight(probe + ": true") - for_eight(probe + ": false")) / 8;
}

}  // namespace

TEST_CASE("probes: counters beside Nsight Compute's") {
  if (lacks_gpu()) return;
  const Sandbox box;
  if (box.execute({"sh", "-c", "command -v ncu"}).status != 0) return skip("needs ncu");
  box.write("causes.cu", read_file(example("causes", ".cu")));
  std::string sweep = read_file(example("causes"));
  sweep.insert(sweep.find("transfers: false"), "counters: true, ");
  box.write("s.yaml",
            sweep + "axes: {cache: clean, size: 2^26}\n");  // Nsight Compute empties the caches too.
  // In either tool, the scattered kernel's traffic depends on where its buffers lie, and the two tools do not
  // get the same addresses. So each run starts with more device memory taken, which moves the buffers, and
  // the runs with the least traffic are compared.
  std::vector<Allocation> taken;
  std::vector<Rows> our_runs, their_runs;
  for (int run = 0; run < 5; ++run) {
    taken.emplace_back(Place::device, std::size_t{768} << 20);
    REQUIRE_STATUS(box.run({"run", "s.yaml", "-o", "out.csv", "--fresh"}), 0);
    our_runs.push_back(box.rows());
    their_runs.push_back(nsight_rows(box, "s.yaml"));
    REQUIRE(our_runs.back().size() == their_runs.back().size());
  }
  const Rows& ours = our_runs[0];
  for (const auto& [name, metric] : nsight_names) {
    double worst = -1;
    std::string figure;
    for (std::size_t i = 0; i < ours.size(); ++i) {
      const double own = median_of(with_least_traffic(our_runs, i, "dram_bytes"), name);
      const double other = median_of(with_least_traffic(their_runs, i, "dram__bytes.sum"), metric);
      // For bank conflicts, a percentage point is one of all passes through shared memory.
      const double point = name.ends_with("_pct")     ? 1
                           : name == "bank_conflicts" ? number(ours[i], "shared_wavefronts") / 100
                                                      : 0;
      const double excess = std::abs(own - other) / std::max({0.03 * other, point, 1e-9});
      if (excess > worst)
        figure =
            fmt::format("{:.6g} and {:.6g}, at {} {}", own, other, ours[i]["plugin"], ours[i]["variant"]);
      worst = std::max(worst, excess);
    }
    report(name + ": ours and Nsight Compute's where they differ most", figure, "3% or one percentage point",
           worst <= 1);
  }
  const auto traffic = [](const std::vector<Rows>& runs, const std::string& column) {
    Strings figures;
    for (const Rows& run : runs) figures.push_back(fmt::format("{:.0f}", figure_in(run[0], column) / 1e6));
    return join(figures);
  };
  report("the scattered kernel's DRAM traffic in each run, in MB",
         fmt::format("ours {}; Nsight Compute's {}", traffic(our_runs, "dram_bytes"),
                     traffic(their_runs, "dram__bytes.sum")));
  const Row add =
      only(timed("plugin: array_sum\naxes: {variant: baseline, size: 2^28}\nmeasure: {transfers: false, "
                 "counters: true}"));
  const double ratio = number(add, "dram_bytes") / (12 * number(add, "size"));
  report("dram_bytes of an add over its true bytes", fmt::format("{:.4f}", ratio), "within 2%",
         std::abs(ratio - 1) <= 0.02);
  const double seconds = seconds_a_point("counters", 2000);
  report("counters, for each point", fmt::format("{:.2f} s", seconds), "0.4 s", seconds < 0.4);
}

TEST_CASE("probes: energy over five runs, and beside a loop of ten seconds") {
  if (lacks_gpu()) return;
  const EnergyCounter counter(
      Worker([](std::string_view) {}).ask_for<Devices>(DevicesRequest{}).gpus.at(0).uuid);
  for (const int rounds : {200, 30'000, 3'000'000}) {
    std::vector<double> energies;
    std::string what;
    for (int run = 0; run < 5; ++run) {
      const Row row =
          only(timed(fmt::format("plugin: churn\naxes: {{variant: once, rounds: {}}}\nmeasure: {{samples: 3, "
                                 "transfers: false, energy: true}}",
                                 rounds)));
      energies.push_back(number(row, "energy_mj"));
      what = fmt::format("a launch of {} us", row["kernel_us"]);
    }
    const auto [low, high] = std::ranges::minmax(energies);
    report(what + ", five runs",
           fmt::format("{:.5g} to {:.5g} mJ: {:.1f}% apart", low, high, 100 * (high / low - 1)), "2%",
           high <= 1.02 * low);
    const double ratio =
        median(energies) / millijoules_in_long_loop(rounds, [&] { return counter.millijoules(); });
    report(what + ", over the long loop's", fmt::format("{:.3f}", ratio), "within 3%",
           std::abs(ratio - 1) <= 0.03);
    const double seconds = seconds_a_point("energy", rounds);
    report(what + ", for each point", fmt::format("{:.2f} s", seconds), "0.7 s", seconds < 0.7);
  }
}

}  // namespace warpsweep::test
