// Steady and sustained times: what gets them, and how their launches are checked.
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

constexpr const char* source = R"(__global__ void grow(float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = 2 * x[i] + 1;
}
// Without a restored cursor, it would write far outside `kept`.
__global__ void append(const float* x, float* kept, unsigned* cursor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) kept[atomicAdd(cursor, 1)] = x[i];
}
__device__ unsigned launches;
__global__ void slip(float* x, int n, unsigned when) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = 2 * x[i] + 1;
  if (threadIdx.x == 0 && ++launches == when) x[0] = -1;
})";

Rows measure_in_place(const std::string& rest, int status = 0) {
  const Sandbox box;
  box.write("steady.cu", source);
  return box.measure(R"(plugin:
  source: steady.cu
  parameters: {n: 1001}
  buffers: {x: {type: float, length: n, role: in-out}}
  variants:
    grow: {arguments: [x, n], items: n}
    slip: {arguments: [x, n, WHEN], grid: 1, tuning: {WHEN: 0}}
  reference: grow
)" + rest,
                     status);
}

}  // namespace

TEST_CASE("steady: every GPU row has a single time, and says which time its kernel_us is") {
  const Rows rows = measure_in_place(R"(axes: {variant: slip}
sweeps:
  - {axes: {block: 32}}
  - {axes: {block: 64}, measure: {timing: single}}
  - {axes: {block: 128}, measure: {timing: sustained, max_time: 300ms}})");
  check_all(rows, "ok");
  CHECK(column(rows, "timing") == Strings{"steady", "single", "sustained"});
  CHECK(rows.at(1)["kernel_us"] == rows.at(1)["single_us"]);
  for (const Row& row : rows) {
    CHECK(number(row, "total_us") ==
          doctest::Approx(number(row, "single_us") + number(row, "upload_us") + number(row, "download_us"))
              .epsilon(1e-3));
    CHECK(number(row, "gb_per_s") == doctest::Approx(8008 / number(row, "kernel_us") / 1e3).epsilon(2e-3));
  }
}

TEST_CASE("steady: a buffer that is changed in place is restored for each launch of a graph") {
  const char* all_ways = "cache: [cold, clean, warm], memory: [global, zero-copy]";
  const Rows rows =
      measure_in_place(fmt::format("axes: {{variant: slip, {}}}\nmeasure: {{samples: 6}}", all_ways));
  check_all(rows, "ok");
  CHECK(column(rows, "timing") == Strings(6, "steady"));
  for (const char* cache : {"cold", "warm"})
    CHECK(number(only(rows, {{"cache", cache}, {"memory", "global"}}), "checked") > 100);
  // Too few copies of this one would stay in L2, so its launches share the buffer.
  const Row shared = only(measure_in_place("axes: {variant: slip, n: 2^21 + 1, block: 1024, cache: warm}"));
  CHECK(shared["status"] == "ok");
  CHECK(shared["timing"] == "steady");
  const Row large = only(measure_in_place("axes: {variant: grow, n: 2^25 + 1, cache: warm}"));
  CHECK(large["timing"] == "steady");

  const Sandbox box;
  box.write("steady.cu", source);
  const Rows appended = box.measure(fmt::format(R"(plugin:
  source: steady.cu
  parameters: {{n: 4099}}
  buffers:
    x: {{type: float, length: n}}
    kept: {{type: float, length: n, role: output}}
    cursor: {{type: unsigned, length: 1, role: in-out, fill: 0}}
  variants: {{append: {{arguments: [x, kept, cursor, n], items: n, any_order: [kept]}}}}
  reference: append
axes: {{block: 64, {}}}
measure: {{samples: 6}})",
                                                all_ways));
  check_all(appended, "ok");
  CHECK(column(appended, "timing") == Strings(6, "steady"));
}

TEST_CASE("steady: a check that is slow on the host leaves the series its samples") {
  const Row row = only(Sandbox().measure(R"(plugin: string_match
axes: {variant: baseline, size: 256MiB, pattern: itom, planted: 100000}
measure: {transfers: false, audit: false, max_time: 400ms})"));
  CHECK(row["timing"] == "steady");
  CHECK(number(row, "samples") >= 6);
}

TEST_CASE("steady: one wrong launch in the middle of a graph makes the row wrong") {
  // Before it come three single launches and the shorter graph.
  const std::string axes = "axes: {variant: slip, WHEN: [70, 101]}\n";
  const Rows rows = measure_in_place(axes + "measure: {samples: 2, audit: false}", 1);
  check_all(rows, "wrong");
  for (const Row& row : rows) CHECK_CONTAINS(row["message"], "in a CUDA graph: x[0]: expected");
  check_all(measure_in_place(axes + "measure: {samples: 2, audit: false, timing: single}"), "ok");
}

TEST_CASE(
    "steady: host code that is unfit for a graph keeps its single time, and gains nothing from a replay") {
  const Rows rows =
      Sandbox().measure("plugin: host_code\nmeasure: {transfers: false, samples: 6, audit: false}");
  check_all(rows, "ok");
  for (const auto& [variant, why] : Cells{{"static_pointer", "does not work in a graph"},
                                          {"prepares_once", "does not work in a graph"},
                                          {"copies_from_host", "does not work in a graph"},
                                          {"fills_the_gpu", "no room for a copy"}}) {
    const Row row = only(rows, {{"variant", variant}});
    CHECK_MESSAGE(row["timing"] == "single", variant);
    CHECK_CONTAINS(row["message"], why);
  }
  for (const char* variant : {"counts_epochs", "allocates"})
    CHECK_MESSAGE(only(rows, {{"variant", variant}})["timing"] == "steady",
                  only(rows, {{"variant", variant}})["message"]);
  CHECK(number(only(rows, {{"variant", "counts_epochs"}}), "kernel_us_min") > 100);
  const Row sustained = only(Sandbox().measure(
      "plugin: host_code\naxes: {variant: counts_epochs}\nmeasure: {timing: sustained, max_time: 300ms}"));
  CHECK(sustained["timing"] == "sustained");
  CHECK(number(sustained, "kernel_us_min") > 100);
}

TEST_CASE(
    "steady: a launcher on the default stream brings its contest to single times, whose winner is audited") {
  const Sandbox box;
  const Rows rows = box.measure(
      "plugin: launchers\naxes: {variant: [own_stream, default_stream]}\nmeasure: {transfers: false}");
  CHECK(column(rows, "timing") == Strings{"steady", "single"});
  CHECK(column(rows, "audit") == Strings{"passed", "passed"});
  CHECK(only(csv_of(box, split("best out.csv --csv")))["caveats"] == "by single times");
}

}  // namespace warpsweep::test
