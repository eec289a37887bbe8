#include "support/families.hpp"

namespace warpsweep::test {

TEST_CASE("run: a CPU sweep writes checked rows that claim nothing of a GPU") {
  const Sandbox box;
  const Result result = box.sweep(
      "plugin: array_sum\naxes: {size: [1000, 2^16], block: [128, 256], memory: [pinned, zero-copy]}",
      {"--device", "auto"});
  REQUIRE_STATUS(result, 0);
  CHECK_CONTAINS(result.err, "the CPU variants run in place of the GPU ones");
  CHECK_CONTAINS(result.out, "array_sum size=65536  cpu");

  const Rows rows = box.rows();
  check_all(rows, "ok");
  CHECK(column(rows, "size") == Strings{"1000", "65536"});
  CHECK(column(rows, "variant") == Strings{"cpu", "cpu"});
  for (const std::string_view name :
       {"block.x", "memory", "cache", "param.width", "upload_us", "ceiling_pct", "driver", "sm_mhz"}) {
    CHECK_MESSAGE(rows[0][name] == "", name);
  }
  CHECK(rows[0]["device"] == cpu_model());
  CHECK(rows[1]["total_us"] == rows[1]["kernel_us"]);
  CHECK(number(rows[1], "gb_per_s") ==
        doctest::Approx(12 * 65536 / number(rows[1], "kernel_us") / 1e3).epsilon(0.01));
  CHECK_CONTAINS(box.read("out.meta.json"), rows[0]["run"]);
  CHECK_CONTAINS(box.read("out.meta.json"), "plugin: array_sum\\naxes");
}

TEST_CASE("run: the columns are those of the contract") {
  const Sandbox box;
  REQUIRE_STATUS(box.sweep("plugin: array_sum\naxes: {size: 8, memory.c: pinned}", {"--device", "cpu"}), 0);
  CHECK(split(box.read("out.csv"), '\n')[0] ==
        "plugin,variant,size,block.x,block.y,block.z,memory,cache,seed,param.fill,param.width,memory.c,"
        "status,answer,max_error,message,kernel_us,kernel_us_low,kernel_us_high,kernel_us_min,kernel_us_mean,"
        "timing,single_us,single_us_low,single_us_high,"
        "upload_us,download_us,total_us,total_us_low,total_us_high,chunks_used,alloc_us,samples,converged,"
        "size_unit,gb_per_s,ceiling_pct,items_per_s,gflop_per_s,compute_pct,compute_type,"
        "launch_grid,launch_block,registers,shared_bytes,local_bytes,occupancy_pct,waves,"
        "sm_mhz,host_us,checked,caveats,audit,power_w,energy_mj,"
        "dram_bytes,dram_pct,l2_pct,l1_pct,sm_pct,issue_pct,tensor_pct,fp64_pct,fp64_buffers,special_pct,"
        "atomic_pct,l1_hit_pct,l2_hit_pct,sm_active_pct,active_warps_pct,"
        "instructions,threads_per_instruction,global_sectors,sectors_per_request,"
        "global_loads,sectors_per_load,cycles_per_load,global_stores,sectors_per_store,global_atomics,"
        "local_sectors,shared_wavefronts,atomic_wavefronts,bank_conflicts,top_stall,top_stall_pct,limiter,"
        "search,search_by,search_step,search_s,search_stage,cpu_threads,"
        "device,driver,host,started,measure,run,"
        "sweep,set,tunes,rules,weight,outdated,expected,actual,reference,opened,point,problem,source,files,"
        "build");
}

TEST_CASE("run: without a GPU it stops before measuring and names the way out") {
  const Sandbox box;
  const Result result = box.sweep("plugin: array_sum");
  REQUIRE_STATUS(result, 3);
  CHECK_CONTAINS(result.err, "--device cpu");
  CHECK_FALSE(box.has("out.csv"));
}

TEST_CASE("run: the default output is named after the sweep") {
  const Sandbox box;
  box.write("studies/first.try.yaml", "plugin: cpu_faults");
  REQUIRE_STATUS(box.run({"run", "studies/first.try.yaml", "--quiet"}), 0);
  CHECK(box.rows("results/first.try.csv").size() == 1);
  CHECK(box.has("results/first.try.meta.json"));
}

TEST_CASE("run: a bad sweep file gets a located error and overwrites nothing") {
  const Sandbox box;
  box.measure("plugin: cpu_faults");
  const std::string before = box.read("out.csv") + box.read("out.meta.json");
  const Result result = box.sweep("plugin: cpu_faults\naxes:\n  sise: 4\n  fault: [non]\n", {"--fresh"});
  REQUIRE_STATUS(result, 2);
  CHECK(result.err ==
        "sweep.yaml:3:3: error: plugin cpu_faults has no axis 'sise'; did you mean 'size'?\n"
        "sweep.yaml:4:11: error: unknown fault 'non'; did you mean 'none'?\n");
  CHECK(box.read("out.csv") + box.read("out.meta.json") == before);
}

TEST_CASE("run: an output that is no results file is left alone") {
  const Sandbox box;
  box.write("out.csv", "name,age\nAda,36\n");
  const Result result = box.sweep("plugin: cpu_faults", {"--fresh"});
  REQUIRE_STATUS(result, 2);
  CHECK_CONTAINS(result.err, "not a results file");
  CHECK(box.read("out.csv") == "name,age\nAda,36\n");
}

TEST_CASE("run: wrong outputs get wrong rows without times and status 1") {
  const Sandbox box;
  const Rows rows = box.measure(
      "plugin: cpu_faults\naxes: {fault: [wrong, skip_last, overrun, underrun, nan, change_input, "
      "first_only, none]}",
      1);
  for (const auto& [fault, message] : Cells{{"wrong", "y[3]: expected 1."},
                                            {"skip_last", "(never written); 1 of 100 elements differ"},
                                            {"overrun", "wrote outside y, at y[100]"},
                                            {"underrun", "wrote outside y, at y[-1]"},
                                            {"nan", "got nan"},
                                            {"change_input", "changed its input x[5]"},
                                            {"first_only", "passed on its first launch but not on launch"}}) {
    const Row row = only(rows, {{"param.fault", fault}});
    CHECK(row["status"] == "wrong");
    CHECK_CONTAINS(row["message"], message);
    CHECK(row["kernel_us"] == "");
    CHECK(row["gb_per_s"] == "");
  }
  CHECK(rows.back()["status"] == "ok");
}

TEST_CASE("run: a point without a reference is unchecked and one that declines is skipped") {
  const Sandbox box;
  const Rows rows = box.measure("plugin: cpu_faults\naxes: {judge: nobody, fault: [none, skip]}");
  CHECK(column(rows, "status") == Strings{"unchecked", "skipped"});
  CHECK(number(rows[0], "kernel_us") > 0);
  CHECK(rows[1]["message"] == "not today");
}

TEST_CASE("run: measure settings are obeyed and recorded") {
  const Row row = only(Sandbox().measure("plugin: cpu_faults\nmeasure: {samples: 5, transfers: no}"));
  CHECK(row["samples"] == "5");
  CHECK(row["kernel_us_low"] == "");
  CHECK(row["total_us"] == "");
  CHECK(row["measure"] == "samples=5 transfers=false");
}

TEST_CASE("run: --save-buffers writes every buffer even for a point that has a row") {
  const Sandbox box;
  const std::string yaml = "plugin: array_sum\naxes: {size: 12, fill: cyclic, variant: cpu}";
  const Row row = only(box.measure(yaml));
  const std::string before = box.read("out.csv");
  REQUIRE_STATUS(box.sweep(yaml, {"--save-buffers", "saved"}), 0);
  CHECK(box.read("out.csv") == before);

  const auto floats = [&](const char* name) { return saved<float>(box, row, name); };
  CHECK(floats("a") == std::vector<float>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1});
  CHECK(floats("b") == std::vector<float>{0, 1, 2, 3, 4, 5, 6, 0, 1, 2, 3, 4});
  CHECK(floats("c") == std::vector<float>{0, 2, 4, 6, 8, 10, 12, 7, 9, 11, 3, 5});
}

TEST_CASE("run: random inputs follow the seed and not the number of cores") {
  Sandbox box;
  const auto input = [&](const char* threads, const char* seed) {
    box.environment["OMP_NUM_THREADS"] = threads;
    const Row row =
        only(box.measure(fmt::format("plugin: cpu_faults\naxes: {{size: 100000, seed: {}}}", seed), 0,
                         {"--save-buffers", "saved"}));
    return box.read(fs::path("saved") / row["point"] / "x.npy");
  };
  CHECK((input("1", "1") == input("3", "1")));
  CHECK((input("1", "1") != input("1", "2")));
}

}  // namespace warpsweep::test
