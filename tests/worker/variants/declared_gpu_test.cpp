#include "support/kernels.hpp"

namespace warpsweep::test {
namespace {

// Adds a variant to scale_sweep().
Cells with_variant(const std::string& variant, Cells changes = {}) {
  changes["  reference"] = "    other: " + variant + "\n  reference";
  return changes;
}

}  // namespace

TEST_CASE("declared: the shipped examples are right, and only the reference itself is unchecked") {
  for (const auto& [name, references] : std::map<std::string, std::size_t>{
           {"flip", 4}, {"blur", 1}, {"wide_bins", 3}, {"rms_norm", 0}, {"dot", 2}, {"own_sum", 0}}) {
    CAPTURE(name);
    const Sandbox box;
    REQUIRE_STATUS(box.run({"run", example(name), "-o", "out.csv"}), 0);
    const Rows rows = box.rows();
    CHECK(where(rows, {{"status", "unchecked"}}).size() == references);
    CHECK(where(rows, {{"status", "ok"}}).size() == rows.size() - references);
    for (const Row& row : rows) CHECK(row["registers"] != "");
    check_no_doubt_of_outputs(rows);
    CHECK_CONTAINS(box.read("out.meta.json"), name == "rms_norm" || name == "own_sum" ? "NVRTC" : "nvcc 1");
    CHECK_CONTAINS(box.run({"run", example(name), "-o", "out.csv"}).err, "measuring 0 points");
  }
}

// The first shape has fewer steps than the GPU has blocks, and in the second a block spans several tiles.
TEST_CASE("declared: the Stream-K example is right for thin and for wide products") {
  const Sandbox box;
  fs::copy(example("sgemm").parent_path() / "", box.path());
  box.write("layers.csv", "m,n,k\n16,128,96\n1024,8192,32\n");
  REQUIRE_STATUS(box.run(split("run stream_k.yaml -o out.csv")), 0);
  check_all(where(box.rows(), {{"variant", "shares"}}), "ok");
}

TEST_CASE("declared: check passes the shipped examples") {
  for (const char* name : {"flip", "blur", "rms_norm", "dot", "own_sum"})
    REQUIRE_STATUS(Sandbox().run({"check", example(name)}), 0);
}

TEST_CASE("declared: every type is checked in every memory mode, by either compiler") {
  for (const char* prefix : {"", "#include <vector>\nint main() {}\n"}) {
    const Sandbox box;
    box.write("scale.cu", prefix + std::string(scale_source));
    const Rows rows = box.measure(
        scale_sweep(with_variant(
            "{kernel: 'scale<T, N>', tuning: {N: 2}, arguments: [x, y, size], items: size}",
            {{"axes: {}",
              fmt::format("axes: {{variant: other, N: [2, 3], block: 64, T: [{}], memory: [global, pinned, "
                          "zero-copy]}}",
                          *prefix != 0 ? "float"
                                       : "float, double, half, bfloat16, float8_e4m3, float8_e5m2, int8")}})),
        1);
    check_all(where(rows, {{"param.N", "2"}}), "ok");
    check_all(where(rows, {{"param.N", "3"}}), "wrong");
    CHECK_CONTAINS(box.read("out.meta.json"), *prefix != 0 ? "\"nvcc 1" : "\"NVRTC 1");
  }
}

TEST_CASE("declared: a variable that the kernel writes is checked, in single launches and in graphs") {
  const Sandbox box;
  box.write("k.cu", R"(__device__ int total, firsts[3];
template <int FAULT> __global__ void tally(const int* x) {
  atomicAdd(&total, x[63 - threadIdx.x] + (FAULT == 1));
  if (threadIdx.x < (FAULT == 2 ? 2 : 3)) firsts[threadIdx.x] = x[threadIdx.x];
}
__global__ void by_pointers(const int* x, int* sum, int* starts) {
  atomicAdd(sum, x[threadIdx.x]);
  if (threadIdx.x < 3) starts[threadIdx.x] = x[threadIdx.x];
})");
  const std::string plugin = R"(plugin:
  source: k.cu
  buffers:
    x: {type: int, length: 64, fill: {from: 1, to: 100}}
    total: {type: int, length: 1, role: in-out, symbol: total}
    firsts: {type: int, length: 3, role: output, symbol: firsts}
  variants:
    by_pointers: {arguments: [x, total, firsts], block: 64, grid: 1}
    tally: {kernel: tally<FAULT>, tuning: {FAULT: 0}, arguments: [x], block: 64, grid: 1}
)";
  const Rows rows = box.measure(plugin + R"(  reference: by_pointers
axes: {variant: tally, FAULT: [0, 1, 2], cache: [cold, warm], memory: [global, zero-copy]})",
                                1);
  for (const char* fault : {"1", "2"}) check_all(where(rows, {{"param.FAULT", fault}}), "wrong");
  const Rows right = where(rows, {{"param.FAULT", "0"}});
  check_all(right, "ok");
  CHECK(column(right, "timing") == Strings(4, "steady"));

  check_all(box.measure(plugin + "  reference: tally\naxes: {variant: by_pointers}"), "ok");
  const Row sustained = only(box.measure(
      plugin + "  reference: by_pointers\naxes: {variant: tally}\nmeasure: {timing: sustained, samples: 2}"));
  CHECK(sustained["status"] == "ok");
  CHECK(sustained["timing"] == "sustained");
}

TEST_CASE("declared: arguments and fills arrive as they were declared, and expected values come from files") {
  const Sandbox box;
  box.write("k.cu", R"(#include <cuda_fp16.h>
#include <cuComplex.h>
enum class Mode : char { a, b };
namespace tables { __device__ short steps[8]; }
__global__ void probe(float4* out, cuFloatComplex* z, const void* none, const bool* flags, const int* dice, unsigned* counter,
                      __half h, double d, long long big, Mode mode, bool flag) {
  int low = 9, high = 0, set = 0;
  for (int i = 0; i < 1000; ++i) low = min(low, dice[i]), high = max(high, dice[i]), set += flags[i];
  out[0] = {float(h), float(d), float(big >> 40), float(mode == Mode::b && flag && none == nullptr)};
  out[1] = {float(low), float(high), float(set > 400 && set < 600), float(tables::steps[3] + (*counter)++)};
  *z = cuConjf(*z);
})");
  write_npz(box.path("data.npz"), {{"z", npy<float>("<c8", {1, 2}, 1)},
                                   {"z_after", npy<float>("<c8", {1, -2}, 1)},
                                   {"out", npy<float>("<f4", {0.5, 0.25, 3, 1, 1, 6, 1, 12})}});
  const std::string sweep = R"(plugin:
  source: k.cu
  parameters: {data: {file: data.npz}, d: 0.25}
  buffers:
    out: {type: float4, role: output}
    z: {type: complex64, role: in-out, fill: data:z}
    flags: {type: bool, length: 1000}
    dice: {type: int, length: 1000, fill: {from: 1, to: 6}}
    steps: {type: short, length: 4, fill: 7, symbol: tables::steps}
    counter: {type: unsigned, length: 1, fill: 5, role: scratch}
  variants:
    probe: {arguments: [out, z, null, flags, dice, counter, 1 / 2, d, 3 << 40, 1, true], block: 1, grid: 1}
  reference: {out: data:out, z: data.npz:z_after}
axes: {d: [0.25, 0.75], cache: [cold, warm]})";
  const Rows rows = box.measure(sweep, 1);
  check_all(where(rows, {{"param.d", "0.25"}}), "ok");
  CHECK_CONTAINS(where(rows, {{"param.d", "0.75"}}).at(0)["message"], "out[0].y: expected 0.25, got 0.75");
}

TEST_CASE("declared: scratch buffers with the same random fill get different values") {
  const Sandbox box;
  box.write("k.cu", R"(__global__ void count_equal(int* out, const int* a, const int* b) {
  *out = 0;
  for (int i = 0; i < 100; ++i) *out += a[i] == b[i];
})");
  box.write("zero.bin", std::string(4, '\0'));
  check_all(box.measure(R"(plugin:
  source: k.cu
  buffers:
    out: {type: int, role: output}
    a: &random {type: int, length: 100, fill: {from: 0, to: 2^30}, role: scratch}
    b: *random
  variants:
    count_equal: {arguments: [out, a, b], block: 1, grid: 1}
  reference: {out: zero.bin}
measure: {samples: 1})"),
            "ok");
}

TEST_CASE("declared: a file of reals serves each type of an axis") {
  const Sandbox box;
  box.write("scale.cu", scale_source);
  box.write("x.npy", npy("<f8", std::vector(1000, 0.3)));
  box.write("y.npy", npy("<f4", std::vector(1000, 0.6F)));
  check_all(box.measure(scale_sweep({{"length: size}", "fill: x.npy}"},
                                     {"reference: plain", "reference: {y: y.npy}"},
                                     {"axes: {}", "axes: {T: [float, half, bfloat16]}"}})),
            "ok");
}

TEST_CASE("declared: a limit skips a point, and a fault or a build that fails costs only its row") {
  const Sandbox box;
  box.write("scale.cu", std::string(scale_source) + R"(
template <int CASE> __global__ void __launch_bounds__(512) awkward(const float* x, float* y, short n) {
  static_assert(CASE != 1, "unlucky");
  __shared__ float s[CASE == 2 ? 100000 : 1024];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  s[threadIdx.x] = i < n ? 2 * x[i] : 0;
  __syncthreads();
  if (i < n) y[CASE == 3 ? -(1LL << 40) : i] = s[threadIdx.x];
})");
  const Rows rows = box.measure(
      scale_sweep(with_variant(
          "{kernel: awkward<CASE>, tuning: {CASE: 0}, arguments: [x, y, size + (CASE == 4) * 2^15], block: "
          "256 << 2 * (CASE == 5), "
          "shared: (CASE == 6) * 2^20 + (CASE == 8) * 100000, items: [size, 1 + (CASE == 7) * 2^16]}",
          {{"axes: {}", "axes: {variant: other, CASE: {from: 0, to: 8}}"}})),
      1);
  CHECK(column(rows, "status") == split("ok failed skipped failed skipped skipped skipped skipped ok"));
  const Strings causes{"",
                       "unlucky",
                       "too much shared data",
                       "llegal",
                       "does not fit the kernel's int16_t",
                       "this kernel allows 512",
                       "bytes of shared memory a block; this GPU allows",
                       "the largest is",
                       ""};
  for (std::size_t i = 0; i < rows.size(); ++i) CHECK_CONTAINS(rows[i]["message"], causes[i]);
  CHECK(number(rows.back(), "shared_bytes") > 100000);
}

TEST_CASE("declared: rows say why their reference did not run") {
  const Sandbox box;
  box.write("scale.cu", std::string(scale_source) + R"(
template <int N> __global__ void staged(const float* x, float* y) {
  __shared__ float s[N];
  s[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = 2 * s[threadIdx.x];
})");
  const Rows rows = box.measure(
      scale_sweep(with_variant("{kernel: staged<size>, arguments: [x, y], block: [size], grid: 1}",
                               {{"reference: plain", "reference: other"},
                                {"axes: {}", "axes: {variant: plain, size: [1000, 2000, 100000]}"}})));
  REQUIRE(column(rows, "status") == split("ok unchecked unchecked"));
  CHECK_CONTAINS(rows[1]["message"], "the reference did not run: block 2000");
  CHECK_CONTAINS(rows[2]["message"], "too much shared data");
}

TEST_CASE("declared: a kernel races a C++ plugin's variants, and shards of it merge") {
  const Sandbox box;
  box.write("k.cu", R"(#ifndef OFF
#define OFF 0
#endif
__global__ void mine(float a, const float* x, float* y, size_t n) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += (a + OFF) * x[i];
})");
  box.write("s.yaml", fmt::format("plugin:\n  extends: '{}'\n  source: k.cu\n  variants: {{mine: "
                                  "{{arguments: [a, x, y, length(y)], items: size}}}}\n"
                                  "axes: {{define.OFF: [0, 1]}}",
                                  example("saxpy", ".cu").string()));
  for (const char* shard : {"0", "1"})
    box.run({"run", "s.yaml", "--shard", std::string(shard) + "/2", "-o", std::string(shard) + ".csv"});
  const Result merged = box.run({"merge", "0.csv", "1.csv", "--sweep", "s.yaml", "-o", "out.csv"});
  CHECK(merged.err.find("warning") == std::string::npos);
  CHECK(column(box.rows(), "status") == Strings{"ok", "ok", "wrong"});
  CHECK(column(box.rows(), "define.OFF") == Strings{"", "0", "1"});
}

TEST_CASE(
    "compile: a C++ plugin has Hopper's instructions, all element types, and skips at the GPU's limits") {
  const Sandbox box;
  box.write("own.cu", R"(#include <cuda_fp8.h>
#include <warpsweep/plugin.hpp>
using namespace warpsweep;
__global__ void widen(const __nv_fp8_e4m3* x, float4* y) {
#if __CUDA_ARCH__ == 900
  asm volatile("wgmma.fence.sync.aligned;");
#endif
  if (blockIdx.x == 0) y[threadIdx.x] = {float(x[threadIdx.x]), 1, 2, 3};
}
WARPSWEEP_PLUGIN(own, "") {
  auto kib = plugin.parameter("kib", 0, "").tunes();
  auto blocks = plugin.parameter("blocks", 1, "").tunes();
  auto x = plugin.input<__nv_fp8_e4m3>("x", 128);
  auto y = plugin.output<float4>("y", 128);
  plugin.reference([=](const Host& at) { for (int i = 0; i < 128; ++i) at[y][i] = {float(at[x][i]), 1, 2, 3}; });
  plugin.gpu_variant("gpu", [=](const Gpu& at) {
    cudaFuncSetAttribute(widen, cudaFuncAttributeMaxDynamicSharedMemorySize, at[kib] << 10);
    return [=] {
      auto from = at[x].data();
      auto to = at[y].data();
      void* arguments[] = {&from, &to};
      check(cudaLaunchCooperativeKernel((const void*)widen, at[blocks], 128, arguments, at[kib] << 10, at.stream));
    };
  }).own_block();
})");
  const Rows rows =
      box.measure("plugin: own.cu\naxes: {kib: [60, 1024, 0], blocks: [1, 1, 10^6]}\nzip: [kib, blocks]");
  CHECK(column(rows, "status") == Strings{"ok", "skipped", "skipped"});
  CHECK_CONTAINS(rows[1]["message"], "needs 1048576 bytes of shared memory a block; this GPU allows");
  CHECK_CONTAINS(rows[2]["message"], "must fit on the GPU at once");
}

}  // namespace warpsweep::test
