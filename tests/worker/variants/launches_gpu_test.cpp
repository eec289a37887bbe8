// Kernels as applications have them, on the GPU.
#include "support/kernels.hpp"
#include "worker/gpu/gpu.hpp"

namespace warpsweep::test {
namespace {

const std::string doubling = R"(#include <cooperative_groups.h>
#include <cuda.h>
#include <cmath>
__device__ unsigned global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__global__ void baseline(const float* x, float* y, int n) {
  if (global_index() < n) y[global_index()] = 2 * x[global_index() + 8];
}
)";

// The reference doubles x, from its ninth element on.
struct Doubling : Sandbox {
  explicit Doubling(const std::string& kernels) { write("k.cu", doubling + kernels); }

  static std::string yaml(const std::string& variants, const std::string& axes = "{}") {
    return fmt::format(R"(plugin:
  source: k.cu
  parameters: {{n: 2^16}}
  buffers:
    x: {{type: float, length: n + 8}}
    y: {{type: float, length: n, role: output}}
  variants:
    baseline: {{arguments: [x, y, n], items: n}}
    {}
  reference: baseline
measure: {{samples: 3, transfers: false}}
axes: {})",
                       variants, axes);
  }
};

bool lacks_hopper() {
  const bool is_older = describe_device(0).architecture < 90;
  if (is_older) skip("this needs a GPU of compute capability 9.0");
  return is_older;
}

}  // namespace

TEST_CASE("launches: structs, vectors and pointers into a buffer arrive by value") {
  const Doubling box(R"(struct Job { char tag; const float* x; int2 range; double scale; };
__global__ void packed(Job job, float* y, uint3 zero) {
  for (int i = job.range.x + global_index(); i < job.range.y; i += gridDim.x * blockDim.x) y[i] = job.scale * job.x[i] + zero.z + job.tag;
})");
  check_all(
      box.measure(Doubling::yaml(
          "in_order: {kernel: packed, arguments: [[0, x + 8, [0, n], 2], y, null], grid: 4 * "
          "multiprocessors}\n"
          "    by_name: {kernel: packed, arguments: [{x: x + 8, range: {y: n}, scale: 2}, y, {}], items: n}",
          "{variant: [in_order, by_name], memory: [global, zero-copy]}")),
      "ok");
}

TEST_CASE("launches: a cooperative one runs if its grid is resident, and a kernel that needs one says so") {
  const Doubling box(R"(__global__ void fused(const float* x, float* y, int n) {
  for (int i = global_index(); i < n; i += gridDim.x * blockDim.x) y[n - 1 - i] = x[n + 7 - i];
  cooperative_groups::this_grid().sync();
  for (int i = global_index(); i < n; i += gridDim.x * blockDim.x) y[i] *= 2;
})");
  const Rows rows = box.measure(
      Doubling::yaml(
          "forgotten: {kernel: fused, arguments: [x, y, n], grid: 4}\n"
          "    fused: {arguments: [x, y, n], tuning: {W: 1}, grid: W * multiprocessors, cooperative: true}",
          "{W: [1, 99]}"),
      1);
  REQUIRE(column(rows, "status") == Strings{"unchecked", "failed", "ok", "skipped"});
  CHECK(only(rows, {{"status", "ok"}})["launch_grid"] ==
        fmt::format("{} 1 1", describe_device(0).multiprocessors));
  CHECK_CONTAINS(rows[3]["message"], "blocks resident at once");
  CHECK_CONTAINS(rows[1]["message"], "needs `cooperative: true`");
}

TEST_CASE(
    "launches: a cluster that is too large or does not divide the grid is skipped, however it is given") {
  if (lacks_hopper()) return;
  const Doubling box(R"(template <int C> __device__ void twice(const float* x, float* y, int n) {
  if (global_index() < n) y[global_index()] = 2 * x[global_index() + 8] * (cooperative_groups::this_cluster().num_blocks() == C);
}
template <int C> __global__ void __cluster_dims__(C) compiled(const float* x, float* y, int n) { twice<C>(x, y, n); }
template <int C> __global__ void launched(const float* x, float* y, int n) { twice<C>(x, y, n); })");
  const Rows rows = box.measure(Doubling::yaml(
      "a: {kernel: compiled<C>, tuning: {C: 2}, arguments: [x, y, n], items: n}\n"
      "    b: {kernel: launched<C>, tuning: {C: 2}, arguments: [x, y, n], items: n, cluster: C}",
      "{C: [2, 8, 3, 16]}"));
  for (const char* variant : {"a", "b"}) {
    const Rows own = where(rows, {{"variant", variant}});
    REQUIRE(column(own, "status") == Strings{"ok", "ok", "skipped", "skipped"});
    CHECK_CONTAINS(own[2]["message"], "cluster of 3 blocks does not divide its grid of 256");
    CHECK_CONTAINS(own[3]["message"], "its cluster is 16 blocks, and a portable one has 1 to 8");
  }
}

// The first kernel gives up after a tenth of a second, unless the second has started beside it.
TEST_CASE("launches: a dependent one starts while the kernel before it runs") {
  if (lacks_hopper()) return;
  const Doubling box(R"(__device__ volatile int started, overlapped;
__global__ void first() {
  asm volatile("griddepcontrol.launch_dependents;");
  for (int turn = 0; turn < 1000 && started == 0; ++turn) __nanosleep(100000);
  overlapped = started;
}
__global__ void second(const float* x, float* y, int n) {
  started = 1;
  asm volatile("griddepcontrol.wait;" ::: "memory");
  for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] = 2 * x[i + 8] * overlapped;
  __syncthreads();
  started = 0;
})");
  const std::string variant =
      "{}: {{launches: [{{kernel: first, grid: 1, block: 1}}, {{kernel: second, arguments: [x, y, n], grid: "
      "1, dependent: {}}}]}}";
  const Rows rows = box.measure(Doubling::yaml(fmt::format(fmt::runtime(variant), "with", true) + "\n    " +
                                               fmt::format(fmt::runtime(variant), "without", false)),
                                1);
  CHECK(column(rows, "status") == Strings{"unchecked", "ok", "wrong"});
}

TEST_CASE("launches: the Hopper example is right, with its tensor map by value and by pointer") {
  if (lacks_hopper()) return;
  const Sandbox box;
  REQUIRE_STATUS(box.run({"run", example("row_sums"), "-o", "out.csv"}), 0);
  CHECK(where(box.rows(), {{"status", "ok"}}).size() == 18);
  REQUIRE_STATUS(box.run({"check", example("row_sums"), "--set", "ROWS=4", "--set", "WIDTH=128", "--set",
                          "BLOCKS=4", "--set", "variant=tiled"}),
                 0);

  std::string source = read_file(example("row_sums", ".cu"));
  const std::string by_value = "const __grid_constant__ CUtensorMap matrix";
  source.replace(source.find(by_value), by_value.size(), "const CUtensorMap* map");
  box.write("row_sums.cu", source.replace(source.find("matrix, first_row"), 6, "*map"));
  check_all(box.measure(read_file(example("row_sums")), 0,
                        split("--set variant=tiled --set ROWS=4 --set BLOCKS=4 --set columns=1000")),
            "ok");
}

TEST_CASE("launches: outputs in any order are right if the variant says so, and are named if it does not") {
  const Sandbox box;
  box.write("k.cu", R"(__global__ void keep(const int* x, int* kept, unsigned* count, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && x[i] % 3 == 0) kept[atomicAdd(count, 1)] = x[i];
})");
  const std::string yaml = R"(plugin:
  source: k.cu
  parameters: {{n: 2^21}}
  buffers: {{x: {{type: int, length: n}}, kept: {{type: int, length: n, role: in-out, fill: 0}}, count: {{type: unsigned, length: 1, role: in-out, fill: 0}}}}
  variants: {{keep: {{arguments: [x, kept, count, n], items: n{}}}}}
  reference: keep
axes: {{block: 128}}
measure: {{samples: 3}})";
  check_all(box.measure(fmt::format(fmt::runtime(yaml), ", any_order: [kept]")), "ok");
  const Row row = only(box.measure(fmt::format(fmt::runtime(yaml), ""), 1));
  CHECK_CONTAINS(row["message"], "the reference differs from itself");
  CHECK_CONTAINS(row["message"], "`any_order: [kept]`");
}

TEST_CASE("launches: a normal fill has its mean and its deviation") {
  const Doubling box("");
  std::string yaml = Doubling::yaml("");
  box.measure(yaml.insert(yaml.find("length: n + 8"), "fill: {mean: 5, deviation: 3}, "), 0,
              {"--save-buffers", "saved"});
  const std::string bytes = box.read(fs::path("saved") / only(box.rows())["point"] / "x.npy");
  std::vector<float> values(1 << 16);
  std::memcpy(values.data(), &bytes[bytes.size() - sizeof(float) * values.size()],
              sizeof(float) * values.size());
  const auto share_below = [&](float limit) {
    return static_cast<double>(std::ranges::count_if(values, [&](float each) { return each < limit; })) /
           65536;
  };
  CHECK(std::abs(share_below(5) - 0.5) < 0.01);
  CHECK(std::abs(share_below(8) - 0.8413) < 0.01);
  CHECK(std::abs(share_below(-1) - 0.0228) < 0.003);
}

TEST_CASE(
    "compilers: each value of the axis flags has its own row and registers, and the winner's is exported") {
  const Doubling box(R"(__global__ void greedy(const float* x, float* y, int n) {
  float held[80];
#pragma unroll
  for (int k = 0; k < 80; ++k) held[k] = ((const volatile float*)x)[k];
  float sum = 0;
#pragma unroll
  for (int k = 80; k-- > 0;) sum += held[k] * ((const volatile float*)x)[k];
  if (global_index() < n) y[global_index()] = 2 * x[global_index() + 8] + (sum < 0);
})");
  const std::string yaml = Doubling::yaml("greedy: {arguments: [x, y, n], items: n}",
                                          "{variant: greedy, flags: [-maxrregcount=32, -maxrregcount=64]}");
  const Rows rows = box.measure(yaml);
  check_all(rows, "ok");
  CHECK(number(rows.at(0), "registers") <= 32);
  CHECK(number(rows.at(1), "registers") > 32);
  CHECK(number(rows[1], "registers") <= 64);
  CHECK_CONTAINS(box.sweep(yaml).err, "measuring 0 points");
  REQUIRE_STATUS(box.run({"best", "out.csv", "--export", "winners.json"}), 0);
  CHECK_CONTAINS(box.read("winners.json"), "\"flags\": \"-maxrregcount=");
}

// NVRTC's code of the sixth value skips the slow loop, and would win.
TEST_CASE("compilers: a winner whose code is not nvcc's is measured again, and later runs stay with nvcc") {
  Doubling box(R"(template <int N> __global__ void tuned(const float* x, float* y, int n) {
#ifdef __CUDACC_RTC__
  if (N != 6)
#endif
    for (int turn = 0; turn < 10 * N; ++turn) __nanosleep(10000);
  if (global_index() < n) y[global_index()] = 2 * x[global_index() + 8];
})");
  const auto yaml = [](const char* values) {
    return Doubling::yaml("v: {kernel: tuned<N>, tuning: {N: 1}, arguments: [x, y, n], items: n}",
                          fmt::format("{{variant: v, N: {}}}", values));
  };
  box.measure(yaml("[1, 2]"));
  CHECK_CONTAINS(box.read("out.meta.json"), "\"builds_equal_to_nvcc\": {\n        \"k\": 3");

  const Result result = box.sweep(yaml("[1, 2, 3, 4, 5, 7, 6]"));
  REQUIRE_STATUS(result, 0);
  CHECK_CONTAINS(result.err, "NVRTC makes other machine code of tuned<6>");
  CHECK(box.rows().size() == 7);
  CHECK(number(only(box.rows(), {{"param.N", "6"}}), "kernel_us") >
        number(only(box.rows(), {{"param.N", "1"}}), "kernel_us"));
  CHECK_CONTAINS(box.read("out.meta.json"), "\"k\": \"nvcc 1");
  box.environment["WARPSWEEP_CACHE"] = box.path("empty");
  CHECK_CONTAINS(box.sweep(yaml("[1, 2, 3, 4, 5, 7, 6]")).err, "measuring 0 points");
}

TEST_CASE("new --from: the draft of a first matrix product runs as it is, over its plain #define") {
  const Sandbox box;
  box.write("k.cu", first_product_source);
  REQUIRE_STATUS(box.run({"new", "mine", "--from", "k.cu"}), 0);
  REQUIRE_STATUS(box.run(split("run mine/mine.yaml -o out.csv --set m=100 --set n=70 --set k=33")), 0);
  CHECK(column(where(box.rows(), {{"variant", "tiled"}, {"status", "ok"}}), "launch_block") ==
        Strings{"8 8 1", "16 16 1", "32 32 1"});
}

}  // namespace warpsweep::test
