// All of counters that needs no GPU: the names of metrics, and the columns that follow from their values.
#include "worker/probes/counters.hpp"

#include <boost/dll/shared_library.hpp>

#include "support/rows.hpp"
#include "worker/probes/chip.hpp"

namespace warpsweep::test {
namespace {

// A launch of 100 us on a GPU of 2 GHz, whose DRAM can move 4,000 GB/s.
Cells columns_of(const MetricValues& changes, const Strings& lacking = {}) {
  MetricValues values = changes;
  values.insert({{"dram__bytes.sum", 1e8},
                 {"dram__bytes.sum.peak_sustained", 2000},
                 {"dram__cycles_elapsed.avg.per_second", 2e9},
                 {"sm__cycles_active.avg", 2e5},
                 {"gpc__cycles_elapsed.avg", 3.2e5},
                 {"gpc__cycles_elapsed.avg.per_second", 2e9},
                 {"lts__cycles_active.avg", 2e5},
                 {"lts__cycles_elapsed.avg.per_second", 2e9}});
  for (const std::string& metric : usual_metrics()) values.emplace(metric, 0);
  for (const std::string& metric : lacking) values.erase(metric);
  Outcome outcome;
  add_counter_columns(outcome, values, {"dram__bytes.sum"}, {100, 2000});
  return outcome.cells;
}

bool lacks_cupti() {
#ifdef __SANITIZE_ADDRESS__
  skip("CUPTI loads its parts in a way that the address sanitizer refuses");
  return true;
#elif defined(WARPSWEEP_HAS_CUPTI)
  return false;
#else
  skip("needs CUPTI 12.6.80 or later");
  return true;
#endif
}

std::string sweep_with_counters(const std::string& counters) {
  return fmt::format("plugin: valley\naxes: {{variant: tiled}}\nmeasure:\n  samples: 1\n  counters: {}",
                     counters);
}

}  // namespace

TEST_CASE("counters: shares are of the launch's time, and the busiest unit is the limiter") {
  constexpr const char* sm = "sm__throughput.avg.pct_of_peak_sustained_active";
  CHECK(columns_of({})["dram_pct"] == "25.0");
  CHECK(columns_of({})["counter.dram__bytes.sum"] == "100000000");
  CHECK(columns_of({{sm, 59}})["limiter"] == "latency");
  CHECK(columns_of({{sm, 80}})["limiter"] == "compute");
  CHECK(columns_of({{sm, 80}, {"dram__bytes.sum", 3.6e8}})["limiter"] == "memory");
  CHECK(columns_of({{"l1tex__throughput.avg.pct_of_peak_sustained_active", 95}})["limiter"] == "memory");
  // A tenth of the SMs, each at its limit.
  Cells few = columns_of({{sm, 90}, {"sm__cycles_active.avg", 2e4}});
  CHECK(few["sm_pct"] == "9.0");
  CHECK(few["limiter"] == "latency");
  // The launch runs at 1.6 GHz, and the 60 us of idle time in the range at 2 GHz.
  CHECK(columns_of({{sm, 90},
                    {"sm__cycles_active.avg", 1.44e5},
                    {"gpc__cycles_elapsed.avg", 2.8e5},
                    {"gpc__cycles_elapsed.avg.per_second", 1.75e9}})["sm_pct"] == "81.0");
}

TEST_CASE("counters: a ratio without a divisor, or a metric that the GPU lacks, leaves its cell empty") {
  CHECK(columns_of({})["sectors_per_request"] == "");
  CHECK(columns_of({{"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", 320},
                    {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", 10},
                    {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", 40},
                    {"l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", 10}})["sectors_per_request"] ==
        "18.00");
  Cells integrated =
      columns_of({{"lts__throughput.avg.pct_of_peak_sustained_active", 70}}, {"dram__bytes.sum"});
  CHECK(integrated["dram_bytes"] + integrated["dram_pct"] + integrated["counter.dram__bytes.sum"] == "");
  CHECK(integrated["limiter"] == "memory");
  CHECK(columns_of({}, {"dram__bytes.sum"})["limiter"] == "unknown");
}

TEST_CASE("counters: no share exceeds 100%, although its counts are of different passes") {
  CHECK(columns_of({{"lts__t_sector_hit_rate.pct", 111.6}})["l2_hit_pct"] == "100.0");
  CHECK(columns_of({{"dram__bytes.sum", 4.1e8}})["dram_pct"] == "100.0");
}

TEST_CASE("counters: one busy atomic unit limits a launch, however idle the others are") {
  Cells cells = columns_of({{"lts__d_atomic_input_cycles_active.max", 1.8e5},
                            {"lts__d_atomic_input_cycles_active.avg.peak_sustained", 1}});
  CHECK(cells["atomic_pct"] == "90.0");
  CHECK(cells["limiter"] == "memory");
}

TEST_CASE("counters: the cycles of a load leave out shared memory, and take in asynchronous copies") {
  const MetricValues loads{{"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", 100},
                           {"l1tex__lsu_writeback_active.sum", 550},
                           {"l1tex__lsu_writeback_active_mem_shared.sum", 500},
                           {"smsp__inst_executed_op_ldgsts.sum", 50}};
  CHECK(columns_of(loads)["cycles_per_load"] == "2.50");
  CHECK(columns_of(loads, {"smsp__inst_executed_op_ldgsts.sum"})["cycles_per_load"] == "0.50");
  CHECK(columns_of({})["cycles_per_load"] == "");
}

TEST_CASE("counters: the top stall is `other` where the reasons that are not read outweigh it") {
  const auto top_stall = [](double resident_cycles) {
    return columns_of({{"smsp__warps_active.sum", resident_cycles},
                       {"smsp__inst_executed.sum", 10},
                       {"smsp__warps_issue_stalled_barrier.sum", 50},
                       {"smsp__warps_issue_stalled_wait.sum", 30}})["top_stall"];
  };
  CHECK(top_stall(100) == "barrier");
  CHECK(top_stall(150) == "other");
}

TEST_CASE("counters: each generation of GPUs has the usual metrics, and one without DRAM has the rest") {
  if (lacks_cupti()) return;
#ifdef WARPSWEEP_HAS_CUPTI
  for (const char* chip : {"GA100", "AD102", "GH100", "GB100", "GB202"}) {
    if (contains(Chip::all_names(), chip))
      CHECK_MESSAGE(Chip(chip).metrics_among(usual_metrics()) == usual_metrics(), std::string(chip));
  }
  CHECK(Chip("TU104").metrics_among(usual_metrics()) ==
        those_of(usual_metrics(), [](const std::string& name) { return !has_text(name, "ldgsts"); }));
  CHECK(Chip("GA10B").metrics_among({"dram__bytes.sum", "smsp__inst_executed.sum"}) ==
        Strings{"smsp__inst_executed.sum"});
#endif
}

TEST_CASE("counters: a misspelt metric is refused at its place, before anything is measured") {
  if (lacks_cupti()) return;
  const Sandbox box;
  for (const auto& [name, advice] : Cells{{"dram__byte_read.sum", "did you mean 'dram__bytes_read.sum'?"},
                                          {"dram__bytes.sun", "did you mean 'dram__bytes.sum'?"},
                                          {"lts__t_sector_hit_rate", "as in lts__t_sector_hit_rate.pct"},
                                          {"launch__grid_size", "cannot be read from the hardware counters"},
                                          {"dram_pct", "not the name of a metric"}}) {
    const Result result = box.sweep(sweep_with_counters(fmt::format("[{}]", name)));
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, ".yaml:5:14: error:");
    CHECK_CONTAINS(result.err, advice);
  }
  CHECK(!box.has("out.csv"));
}

TEST_CASE("counters: the CUPTI of pip's wheels finds its metrics without a toolkit") {
  if (lacks_cupti()) return;
  Sandbox box;
  if (!box.can_mount()) return skip("needs mounts of its own");
  const fs::path metrics = fs::canonical(
      boost::dll::shared_library("libnvperf_host.so", boost::dll::load_mode::search_system_folders)
          .location());
  fs::create_directories(box.path("wheels/lib"));
  fs::copy(metrics, box.path("wheels/lib/libnvperf_host.so"));
  for (const char* name : {"libcupti.so.12", "libcupti.so.13"}) {
    if (fs::exists(metrics.parent_path() / name))
      fs::copy(metrics.parent_path() / name, box.path("wheels/lib") / name);
  }
  box.environment["WARPSWEEP_TOOLKIT"] = box.path("wheels");
  box.write("sweep.yaml", sweep_with_counters("[dram__bytes.sun]"));
  const Result result =
      box.in_own_mounts(R"(mount --bind /dev/null "$1" && "$0" plan sweep.yaml)", {metrics});
  CHECK_CONTAINS(result.err, "did you mean 'dram__bytes.sum'?");
}

TEST_CASE("counters: a name is left unchecked where CUPTI crashes for lack of a driver") {
  Sandbox box;
  for (const char* name : {"lib/libcupti.so.12", "lib/libcupti.so.13"})
    box.write(name, read_file(fixture("aside/vendor_library")));
  box.environment["LD_LIBRARY_PATH"] =
      box.path("lib").string() + ":" + environment_variable("LD_LIBRARY_PATH");
  box.write("s.yaml", sweep_with_counters("[dram__bytes_read.sum, no__such.sum]"));
  const Result result = box.run({"plan", "s.yaml", "--count"});
  REQUIRE_STATUS(result, 0);
  CHECK(result.out == "1\n");
}

TEST_CASE("counters: named metrics get columns before `build`, however the list is written") {
  const Sandbox box;
  const Row row = only(box.measure(sweep_with_counters("[gpu__time_duration.sum, dram__bytes_read.sum]")));
  CHECK(row["measure"] == "samples=1 counters=dram__bytes_read.sum+gpu__time_duration.sum");
  CHECK(row.header().find("counter.dram__bytes_read.sum") == *row.header().find("limiter") + 1);
  CHECK(row.header().names().back() == "build");
  REQUIRE_STATUS(box.sweep(sweep_with_counters("dram__bytes_read.sum, gpu__time_duration.sum")), 0);
  CHECK(only(box.rows())["run"] == row["run"]);
  CHECK(only(box.measure(sweep_with_counters("yes")))["measure"] == "samples=1 counters=true");
  CHECK(only(box.measure(sweep_with_counters("false")))["measure"] == "samples=1");
}

}  // namespace warpsweep::test
