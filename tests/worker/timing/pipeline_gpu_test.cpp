#include "support/families.hpp"
#include "support/kernels.hpp"

namespace warpsweep::test {

TEST_CASE("pipelined: it is right for one chunk, more chunks than items, and sizes that do not divide") {
  const std::string saxpy = example("saxpy", ".cu").string();
  const Rows rows = Sandbox().measure(fmt::format(R"(
measure: {{samples: 2}}
axes: {{memory: pipelined, chunks: [1, 3, 64], size: [1, 5, 65, 4099, 1000003]}}
sweeps:
  - plugin: array_sum
  - plugin: '{}'
  - {{plugin: bitmap, axes: {{op: [and, not, andnot, scan], operands: [2, 5], variant: [baseline, tuned]}}}}
  - {{plugin: rereading, axes: {{variant: [plain, default_stream]}}}}
)",
                                                  saxpy));
  check_all(rows, "ok");
  for (const Row& row : rows) {
    CHECK(number(row, "total_us") > 0);
    CHECK(row["upload_us"] == "");
    if (row["size"] == "1000003") CHECK(row["chunks_used"] == row["chunks"]);
    if (number(row, "size") <= 5) CHECK(row["chunks_used"] == "1");
  }
}

TEST_CASE("pipelined: the default follows the size, and a buffer may have another mode") {
  const Rows rows = Sandbox().measure(R"(
plugin: array_sum
measure: {samples: 2}
axes: {variant: tuned, size: [2^10, 2^22], memory: pipelined, memory.a: [pipelined, global, pinned], memory.c: [pipelined, zero-copy]}
)");
  check_all(rows, "ok");
  for (const Row& row : rows) CHECK(row["chunks_used"] == (row["size"] == "1024" ? "1" : "7"));
  for (const Row& row : where(rows, {{"memory.a", "global"}})) CHECK(row.has(Caveat::ungated));
}

TEST_CASE("pipelined: a plugin that wrongly claims to divide is wrong") {
  const Sandbox box;
  const Rows rows =
      box.measure(quick +
                      "plugin: false_division\naxes: {job: [looks_back, looks_ahead, writes_back, "
                      "uneven], memory: [pipelined, pinned], chunks: 4}",
                  1);
  check_all(where(rows, {{"memory", "pinned"}}), "ok");
  check_all(where(rows, {{"memory", "pipelined"}}), "wrong");
  for (const auto& [job, message] : Cells{{"looks_back", "cut into 4 chunks: y["},
                                          {"looks_ahead", "its chunks are not independent"},
                                          {"writes_back", "its chunks are not independent"},
                                          {"uneven", "its 100001 elements are not a multiple of 100000"}})
    CHECK_CONTAINS(only(rows, {{"param.job", job}, {"memory", "pipelined"}})["message"], message);

  box.write("s.yaml", "plugin: false_division\naxes: {job: looks_ahead}");
  REQUIRE_STATUS(box.run({"check", "s.yaml"}), 1);
}

TEST_CASE("pipelined: what cannot be pipelined is skipped with the reason") {
  for (const auto& [sweep, reason] :
       Cells{{"plugin: mangle\naxes: {variant: tuned, memory: pipelined}",
              "does not say how its buffers divide"},
             {"plugin: rereading\naxes: {variant: waiting, memory: pipelined}", "does not wait for it"},
             {"plugin: rereading\naxes: {variant: plain, memory.in: pipelined}",
              "needs `memory: pipelined` too"}}) {
    const Row row = only(Sandbox().measure(quick + sweep));
    CHECK(row["status"] == "skipped");
    CHECK_CONTAINS(row["message"], reason);
  }
}

TEST_CASE("pipelined: declared kernels divide by the lengths of their buffers") {
  const Sandbox box;
  box.write("k.cu", R"(
__global__ void weigh(const float* rgb, const float* weights, float* grey, int* fourths, unsigned* total, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  grey[i] = weights[0] * rgb[3 * i] + weights[1] * rgb[3 * i + 1] + weights[2] * rgb[3 * i + 2];
  if (i % 4 == 3) fourths[i / 4] = rgb[3 * i] > 0;
  atomicAdd(total, 1);
})");
  const Rows rows = box.measure(R"(
plugin:
  source: k.cu
  parameters: {n: 100003}
  divide: n
  buffers:
    rgb: {type: float, length: 3 * n}
    weights: {type: float, length: 3}
    grey: {type: float, length: n, role: output}
    fourths: {type: int, length: n / 4, role: output}
    total: {type: uint32, length: 1, role: in-out, fill: 0}
  variants:
    plain: {kernel: weigh, arguments: [rgb, weights, grey, fourths, total, n], items: n}
  reference: plain
axes: {memory: pipelined, chunks: [2, 7]}
measure: {samples: 3}
)");
  check_all(rows, "ok");
  CHECK(column(rows, "chunks_used") == Strings{"2", "7"});
}

TEST_CASE("pipelined: an added variant that is compiled for the whole size is skipped") {
  const Sandbox box;
  box.write("k.cu", R"(template <int N> __global__ void add(const float* a, const float* b, float* c) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < N) c[i] = a[i] + b[i];
})");
  const Rows rows = box.measure(quick + R"(
plugin: {extends: array_sum, source: k.cu, variants: {fixed: {kernel: add<size>, arguments: [a, b, c], items: size}}}
axes: {variant: fixed, size: 100003, memory: [pinned, pipelined], chunks: 4})");
  CHECK(column(rows, "status") == Strings{"ok", "skipped"});
  CHECK_CONTAINS(rows[1]["message"], "pass size as an argument");
}

TEST_CASE("pipelined: a search goes by the total") {
  const Sandbox box;
  const Rows rows = box.measure(
      "plugin: array_sum\naxes: {variant: tuned, size: 2^24, memory: pipelined, chunks: [1, 16]}\nsearch: 2");
  const Row whole = only(rows, {{"chunks", "1"}}), cut = only(rows, {{"chunks", "16"}});
  const Row& winner = number(cut, "total_us") < number(whole, "total_us") ? cut : whole;
  CHECK(winner["search_stage"] == "confirmed");
  CHECK_CONTAINS(box.run({"best", "out.csv"}).out, fmt::format("chunks={} ", winner["chunks"]));
}

}  // namespace warpsweep::test
