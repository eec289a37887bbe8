// Wrong kernels that would win, and right ones that look wrong.
#include "support/kernels.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

// The rows of a declared plugin with this source. `plugin` has the rest of its keys, and may end with others
// of the sweep.
Rows declared(const Sandbox& box, const std::string& source, const std::string& plugin, int status) {
  box.write("k.cu",
            "#include <cuda_bf16.h>\n#define INDEX int(blockIdx.x * blockDim.x + threadIdx.x)\n" + source);
  return box.measure(
      "measure: {transfers: false, max_time: 100ms}\nplugin:\n  source: k.cu\n  reference: baseline" + plugin,
      status);
}

Rows of_variant(const Rows& rows, const char* variant) { return where(rows, {{"variant", variant}}); }

void check_plain(const Rows& rows) {
  REQUIRE_FALSE(rows.empty());
  for (const Row& row : rows)
    CHECK_MESSAGE(is_timed(row.status()), row.point().label(), ": ", row["message"]);
  check_no_doubt_of_outputs(rows);
}

void check_wrong(const Rows& rows, std::string_view cause) {
  check_all(rows, "wrong");
  for (const Row& row : rows) CHECK_CONTAINS(row["message"], cause);
}

constexpr const char* softmax_source = R"(
template <class T, bool SHIFTS, bool FLUSHES> __global__ void softmax(const T* x, T* y, int columns) {
  x += blockIdx.x * columns, y += blockIdx.x * columns;
  float top = SHIFTS ? -3e38f : 0, sum = 0;
  for (int i = 0; SHIFTS && i < columns; ++i) top = fmaxf(top, x[i]);
  for (int i = 0; i < columns; ++i) sum += expf(float(x[(i + threadIdx.x) % columns]) - top);
  for (int i = threadIdx.x; i < columns; i += blockDim.x) {
    const float share = expf(float(x[i]) - top) / sum;
    y[i] = FLUSHES && share < 1e-5f ? 0 : share;
  }
})";

std::string softmax_plugin(const char* type, const char* fill, const char* other) {
  return fmt::format(R"(
  buffers: {{x: {{type: {0}, length: 64000, {1}}}, y: {{type: {0}, length: 64000, role: output}}}}
  variants:
    baseline: {{kernel: 'softmax<{0}, true, false>', arguments: [x, y, 1000], grid: 64}}
    other: {{kernel: 'softmax<{0}, {2}>', arguments: [x, y, 1000], grid: 64}}
)",
                     type, fill, other);
}

constexpr const char* dot_source = R"(
__global__ void per_term(const float* x, const float* y, float* dot, int n) {
  if (INDEX < n) atomicAdd(dot, x[INDEX] * y[INDEX]);
}
template <class Sum> __global__ void per_warp(const float* x, const float* y, float* dot, int n) {
  Sum sum = 0;
  for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) sum += Sum(x[i]) * y[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(dot, float(sum));
})";

std::string dot_plugin(int lowest, const char* baseline, const char* axes) {
  return fmt::format(R"(
  parameters: {{n: 2^20}}
  buffers:
    x: &input {{type: float, length: n, fill: {{from: {}, to: 1}}}}
    y: *input
    dot: {{type: float, length: 1, role: in-out, fill: 0}}
  variants:
    baseline: {{arguments: [x, y, dot, n], {}}}
    in_float: {{kernel: per_warp<float>, arguments: [x, y, dot, n], grid: 100}}
    in_double: {{kernel: per_warp<double>, arguments: [x, y, dot, n], grid: 200}}
    lossy: {{kernel: per_warp<float>, arguments: [x, y, dot, n - 5], grid: 100}}
axes: {})",
                     lowest, baseline, axes);
}

}  // namespace

TEST_CASE("audit: a kernel that fills its scratch only in its first launch is wrong, whatever the cache") {
  const Rows rows = declared(Sandbox(), R"(
__device__ bool is_done;
__global__ void twice(const float* x, float* to, bool only_once) { if (!only_once || !is_done) to[INDEX] = 2 * x[INDEX]; }
__global__ void finish(const float* from, float* y) { y[INDEX] = from[INDEX] + 1, is_done = true; })",
                             R"(
  buffers:
    x: {type: float, length: 4096}
    middle: {type: float, length: 4096, role: scratch}
    y: {type: float, length: 4096, role: output}
  variants:
    baseline: {launches: [{kernel: twice, arguments: [x, middle, 0], grid: 16}, &last {kernel: finish, arguments: [middle, y], grid: 16}]}
    stale: {launches: [{kernel: twice, arguments: [x, middle, 1], grid: 16}, *last]}
axes: {cache: [cold, warm]})",
                             1);
  check_plain(of_variant(rows, "baseline"));
  check_wrong(of_variant(rows, "stale"), "did not write all of the scratch buffer middle");
}

TEST_CASE("audit: a mask sets no tolerance, whether the reference is a variant or a file") {
  const Sandbox box;
  const char* source = R"(
__global__ void mask(const float* x, float* y, float factor, int visible) { y[INDEX] = threadIdx.x < visible ? factor * x[INDEX] : -10000; })";
  const std::string plugin = R"(
  parameters: {visible: 16}
  buffers: {x: {type: float, length: 65536}, y: {type: float, length: 65536, role: output}}
  variants:
    baseline: {kernel: mask, arguments: [x, y, 0.125, visible], grid: 256}
    rounded: {kernel: mask, arguments: [x, y, 0.1250001, visible], grid: 256}
    unscaled: {kernel: mask, arguments: [x, y, 1, visible], grid: 256}
    blind: {kernel: mask, arguments: [x, y, 0, visible], grid: 256}
)";
  const auto check = [](const Rows& rows) {
    for (const char* variant : {"baseline", "rounded"}) check_plain(of_variant(rows, variant));
    for (const char* variant : {"unscaled", "blind"}) check_all(of_variant(rows, variant), "wrong");
  };
  check(declared(box, source, plugin + "axes: {visible: [16, 128, 255]}", 1));

  const Row reference = only(box.resume(box.read("sweep.yaml"), 1, split("--save-buffers saved")),
                             {{"variant", "baseline"}, {"param.visible", "16"}});
  const Rows from_file =
      box.measure(fmt::format("plugin:\n  source: k.cu\n  reference: {{y: saved/{}/y.npy}}{}",
                              reference["point"], plugin),
                  1);
  check(from_file);
  CHECK_CONTAINS(only(from_file, {{"audit", "partial"}})["message"], "the expected values come from a file");
}

TEST_CASE("audit: a softmax in bfloat16 may not flush its small values") {
  const Rows rows = declared(Sandbox(), softmax_source,
                             softmax_plugin("__nv_bfloat16", "fill: {mean: 0, deviation: 3}", "true, true") +
                                 "axes: {block: [64, 256]}",
                             1);
  check_plain(of_variant(rows, "baseline"));
  check_wrong(of_variant(rows, "other"), "got 0");
}

TEST_CASE("audit: a softmax that overflows for large logits is fragile, in every memory mode") {
  const Sandbox box;
  const Rows rows = declared(box, softmax_source,
                             softmax_plugin("float", "", "false, false") +
                                 "axes: {variant: other, memory: [global, pinned, zero-copy]}",
                             0);
  check_all(rows, "ok");
  for (const Row& row : rows) CHECK_MESSAGE(row.has(Caveat::fragile), row["message"]);
  const Result checked = box.run(split("check sweep.yaml --set block=256"));
  REQUIRE_STATUS(checked, 1);
  CHECK_CONTAINS(checked.err, "it is fragile on inputs of both signs");
}

TEST_CASE("audit: a sum that cancels is right at every seed, and one that loses five terms is wrong") {
  const Rows rows = declared(Sandbox(), dot_source,
                             dot_plugin(-1, "kernel: per_warp<double>, grid: 7",
                                        "{variant: [in_float, lossy], seed: {from: 1, to: 40}}"),
                             1);
  check_plain(of_variant(rows, "in_float"));
  // Now and then, the lost terms add up to nearly nothing.
  CHECK(where(rows, {{"variant", "lossy"}, {"status", "wrong"}}).size() >= 33);
}

TEST_CASE("audit: accurate kernels that agree put a rough reference in doubt, and it does not win") {
  const Sandbox box;
  const char* rough = "kernel: per_term, items: n";
  const Rows rows =
      declared(box, dot_source,
               dot_plugin(0, rough, "{variant: [baseline, in_float, in_double], n: [2^20, 2^22]}"), 1);
  for (const Row& row : rows)
    CHECK_MESSAGE(row.has(Caveat::doubtful_reference), row.point().label(), ": ", row["message"]);
  const Result best = box.run({"best", "out.csv"});
  REQUIRE_STATUS(best, 2);
  CHECK_CONTAINS(best.err, "since in_double and in_float agree with each other");
  check_plain(declared(box, dot_source,
                       dot_plugin(-1, rough, "{variant: [baseline, in_float], seed: [1, 2, 3]}"), 0));
}

TEST_CASE("audit: a kernel that relies on memory that it has not written, or does not own, is wrong") {
  const Rows rows = declared(Sandbox(), R"(
__global__ void copy(const float* x, float* y, int n, int fault) {
  __shared__ float staged[257];
  volatile float* cells = staged;
  cells[threadIdx.x] = INDEX < n ? x[INDEX] : 0;
  __syncthreads();
  const float extra = fault == 1 ? x[INDEX + 1] : fault == 2 ? cells[threadIdx.x + 1] : 0;
  if (INDEX < n) y[INDEX] = cells[threadIdx.x] + 0 * extra;
}
__global__ void clear_shared() {
  extern __shared__ float cells[];
  for (int i = threadIdx.x; i < 8192; i += blockDim.x) static_cast<volatile float*>(cells)[i] = 0;
})",
                             R"(
  parameters: {fault: 0}
  buffers: {x: {type: float, length: 1000}, y: {type: float, length: 1000, role: output}}
  variants:
    baseline: {kernel: copy, arguments: [x, y, 1000, 0], grid: 4}
    other:
      launches:
        - {kernel: clear_shared, arguments: [], grid: 2000, shared: 32768}
        - {kernel: copy, arguments: [x, y, 1000, fault], grid: 4}
axes: {variant: other, fault: [0, 1, 2]})",
                             1);
  check_plain({rows.at(0)});
  check_wrong({rows.at(1)}, "seems to read outside x");
  check_wrong({rows.at(2)}, "seems to read shared memory that it has not written");
}

TEST_CASE("audit: a missing barrier shows, although the warps usually keep in step") {
  const Rows rows = declared(Sandbox(), R"(
__global__ void reverse(const float* x, float* y, bool waits) {
  __shared__ float cells[256];
  float value = x[INDEX];
  __syncthreads();
  for (int step = 0; step < 100; ++step) value = value * 0.99f + 0.01f;
  cells[threadIdx.x] = value;
  if (waits) __syncthreads();
  for (int step = 0; step < 40; ++step) value = value * 0.99f + 0.01f;
  y[INDEX] = value + static_cast<volatile float*>(cells)[value > 1e30f ? 0 : 255 - threadIdx.x];
})",
                             R"(
  buffers: {x: {type: float, length: 2^14}, y: {type: float, length: 2^14, role: output}}
  variants:
    baseline: {kernel: reverse, arguments: [x, y, 1], items: 2^14}
    racing: {kernel: reverse, arguments: [x, y, 0], items: 2^14}
axes: {variant: racing})",
                             1);
  check_all(rows, "wrong");
}

TEST_CASE("audit: the messages name an input of indices that has no fill") {
  const Rows rows = declared(Sandbox(), R"(
__global__ void look_up(const float* table, const int* ids, float* y, bool checks) {
  y[INDEX] = checks && unsigned(ids[INDEX]) >= 100 ? 0 : table[ids[INDEX]];
})",
                             R"(
  parameters: {checks: 1}
  buffers: {table: {type: float, length: 100}, ids: {type: int, length: 1024}, y: {type: float, length: 1024, role: output}}
  variants: {baseline: {kernel: look_up, arguments: [table, ids, y, checks], grid: 4}}
axes: {checks: [1, 0]})",
                             1);
  CHECK(rows.at(0).has(Caveat::weak_check));
  CHECK(rows.at(1)["status"] == "failed");
  for (const Row& row : rows) CHECK_CONTAINS(row["message"], "the input ids has no `fill`");
}

TEST_CASE("audit: the message names ties, and the value that an index points to can be checked instead") {
  const char* source = R"(
__global__ void arg_max(const __nv_bfloat16* x, int* index, float* top, bool takes_last) {
  const __nv_bfloat16* row = x + INDEX * 2000;
  int best = 0;
  for (int i = 1; i < 2000; ++i) best = float(row[i]) > float(row[best]) || (takes_last && float(row[i]) == float(row[best])) ? i : best;
  index[INDEX] = best, top[INDEX] = row[best];
})";
  const auto plugin = [](const char* role) {
    return fmt::format(R"(
  buffers: {{x: {{type: bfloat16, length: 512000}}, index: {{type: int, length: 256, role: {}}}, top: {{type: float, length: 256, role: output}}}}
  variants:
    baseline: {{kernel: arg_max, arguments: [x, index, top, 0], grid: 1}}
    last: {{kernel: arg_max, arguments: [x, index, top, 1], grid: 1}}
)",
                       role);
  };
  check_wrong(of_variant(declared(Sandbox(), source, plugin("output"), 1), "last"),
              "these are ties, since x has the same value");
  check_plain(declared(Sandbox(), source, plugin("scratch"), 0));
}

TEST_CASE("audit: a fill of scratch is timed if the launch changes it, so clearing by a kernel is a tie") {
  const Sandbox box;
  const Rows rows = declared(box, R"(
__global__ void clear(uint4* counts) { counts[INDEX] = {}; }
template <bool CLEARS> __global__ void count(unsigned* counts, unsigned* y) {
  y[INDEX] = ++counts[INDEX];
  if (CLEARS) counts[INDEX] = 0;
})",
                             R"(
  buffers:
    counts: {type: unsigned, length: 2^25, role: scratch}
    zeroed: {type: unsigned, length: 2^25, role: scratch, fill: 0}
    y: {type: unsigned, length: 2^25, role: output}
  variants:
    baseline: {launches: [{kernel: clear, arguments: [counts], items: 2^23}, {kernel: count<false>, arguments: [counts, y], items: 2^25}]}
    needs_zeros: {kernel: count<false>, arguments: [zeroed, y], items: 2^25}
    leaves_zeros: {kernel: count<true>, arguments: [zeroed, y], items: 2^25}
)",
                             0);
  check_plain(rows);
  CHECK(number(rows.at(1), "kernel_us") == doctest::Approx(number(rows.at(0), "kernel_us")).epsilon(0.05));
  CHECK_CONTAINS(rows.at(1)["message"], "the time includes filling zeroed");
  CHECK(rows.at(2)["message"].find("filling") == std::string::npos);
}

TEST_CASE("audit: a reference that faults on other inputs costs no row") {
  const Sandbox box;
  std::vector<float> places(256);
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = static_cast<float>(255 - i);
  box.write("places.npy", npy("<f4", places));
  const Rows rows = declared(box, R"(
__global__ void look_up(const float* x, const float* places, float* y, int shift) {
  if (places[INDEX] != floorf(places[INDEX]) || x[INDEX] < -1) __trap();
  y[INDEX] = x[(int(places[INDEX]) + shift) % 256];
})",
                             R"(
  buffers: {x: {type: float, length: 256}, places: {type: float, fill: places.npy}, y: {type: float, length: 256, role: output}}
  variants:
    baseline: {kernel: look_up, arguments: [x, places, y, 0], grid: 1}
    right: {kernel: look_up, arguments: [x, places, y, 256], grid: 1}
    shifted: {kernel: look_up, arguments: [x, places, y, 1], grid: 1}
axes: {variant: [right, shifted]})",
                             1);
  CHECK(column(rows, "status") == split("ok wrong"));
  CHECK_CONTAINS(rows.at(0)["message"], "cannot take other inputs");
}

TEST_CASE("audit: reals that become indices lead no later point astray") {
  const Rows rows = declared(
      Sandbox(),
      "__global__ void count(const float* x, int* bins) { atomicAdd(&bins[int(x[INDEX] * 64)], 1); }", R"(
  buffers: {x: {type: float, length: 2^16, fill: {from: 0, to: 0.99}}, bins: {type: int, length: 64, role: in-out, fill: 0}}
  variants: {baseline: {kernel: count, arguments: [x, bins], items: 2^16}}
axes: {block: [32, 64], cache: [cold, clean, warm]})",
      0);
  check_plain(rows);
}

TEST_CASE("audit: `tolerance: torch` has the defaults of assert_close for each type") {
  const Rows rows = declared(Sandbox(),
                             "template <class T> __global__ void scale(const T* x, T* y, float by) { "
                             "y[INDEX] = by * float(x[INDEX]); }",
                             R"(
  parameters: {T: float, by: 1.0}
  buffers: {x: {type: T, length: 256, fill: {from: 100, to: 200}}, y: {type: T, length: 256, role: output, tolerance: torch}}
  variants:
    baseline: {kernel: scale<T>, arguments: [x, y, 1], grid: 1}
    other: {kernel: scale<T>, arguments: [x, y, by], grid: 1}
axes: {variant: other, T: [float, bfloat16], by: [1.000001, 1.000003, 1.03]})",
                             1);
  CHECK(column(rows, "status") == split("ok wrong wrong ok ok wrong"));
}

}  // namespace warpsweep::test
