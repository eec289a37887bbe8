// How quickly declared kernels are tuned, and whether their times are those of a C++ plugin. The peer is a
// program that WARPSWEEP_KERNEL_TUNER names. It is given the path of turn.cu, and tunes it over the same
// configurations.
#include <nvrtc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "benchmarks/growth.hpp"
#include "support/workers.hpp"
#include "worker/gpu/gpu.hpp"
#include "worker/timing/series.hpp"

namespace warpsweep::test {
namespace {

constexpr const char* transpose_source = R"(
extern "C" __global__ void turn(const float* in, float* out, int n) {
  __shared__ float tile[TILE][TILE + PAD];
  const int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x;
  for (int y = threadIdx.y; y < TILE; y += ROWS) tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  for (int y = threadIdx.y; y < TILE; y += ROWS) out[(left + y) * n + top + x] = tile[x][y];
}
extern "C" __global__ void plain(const float* in, float* out, int n) {
  out[blockIdx.x * n + blockIdx.y] = in[blockIdx.y * n + blockIdx.x];
})";

constexpr const char* transpose_sweep = R"(plugin:
  source: turn.cu
  parameters: {n: 2048}
  buffers:
    in: {type: float, length: n * n}
    out: {type: float, length: n * n, role: output}
  variants:
    turn:
      tuning: {TILE: 32, ROWS: 8, PAD: 1}
      defines: {TILE: TILE, ROWS: ROWS, PAD: PAD}
      arguments: [in, out, n]
      block: [TILE, ROWS]
      grid: [n / TILE, n / TILE]
    plain: {defines: {TILE: 32, ROWS: 8, PAD: 1}, arguments: [in, out, n], block: 1, grid: [n, n]}
  reference: plain
axes: {variant: turn, TILE: [8, 16, 32, 64], ROWS: [1, 2, 4, 8], PAD: [0, 1, 2, 3]}
measure: {transfers: false}
)";

// The compiler unrolls STEPS steps. SALT makes each build another.
constexpr const char* salted_source = R"(
extern "C" __global__ void churn(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
#pragma unroll
  for (int step = 0; step < STEPS; ++step) sum += x[(i + step * step) % 1021] * step;
  if (i < n && n != -SALT) y[i] = sum;
})";
constexpr int slow_steps = 330;

std::string salted_sweep(int steps, int builds) {
  return fmt::format(
      "{{plugin: {{source: churn.cu, parameters: {{size: 2^16}}, reference: churn,\n"
      "  buffers: {{x: {{type: float, length: size}}, y: {{type: float, length: size, role: output}}}},\n"
      "  variants: {{churn: {{tuning: {{SALT: 1}}, defines: {{SALT: SALT, STEPS: {}}}, arguments: [x, y, "
      "size], items: size}}}}}},\n"
      " axes: {{SALT: {{from: 1, to: {}}}}}, measure: {{transfers: false{}}}}}",
      steps, builds, steps == 1 ? ", samples: 1" : "");
}

// Compiles the same builds in a process for each core, and does nothing else.
double bare_nvrtc_seconds(int builds, int processes, const std::string& architecture) {
  const double start = steady_seconds();
  std::vector<pid_t> children;
  for (int process = 0; process < processes; ++process) {
    if (children.emplace_back(fork()) != 0) continue;
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    for (int salt = process; salt < builds; salt += processes) {
      const std::string text =
          fmt::format("#define SALT {}\n#define STEPS {}\n{}", salt + 1, slow_steps, salted_source);
      const std::array options{architecture.c_str(), "--no-cache"};
      nvrtcProgram program = nullptr;
      nvrtcCreateProgram(&program, text.c_str(), "churn.cu", 0, nullptr, nullptr);
      if (nvrtcCompileProgram(program, CUDART_VERSION >= 12090 ? 2 : 1, options.data()) != NVRTC_SUCCESS)
        _exit(1);
      nvrtcDestroyProgram(&program);
    }
    _exit(0);
  }
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    REQUIRE(status == 0);
  }
  return steady_seconds() - start;
}

double seconds_from_empty_cache(const Sandbox& box, const std::string& yaml) {
  for (const char* name : {"cache", "out.csv"}) fs::remove_all(box.path(name));
  const Result result = box.sweep(yaml);
  REQUIRE_STATUS(result, 0);
  return result.seconds;
}

struct Bench : Sandbox {
  Bench() {
    environment["WARPSWEEP_CACHE"] = path("cache");
    environment["CUDA_CACHE_DISABLE"] = "1";
    write("turn.cu", transpose_source);
    write("churn.cu", salted_source);
  }
};

}  // namespace

TEST_CASE("declared: 64 configurations of a transpose beside Kernel Tuner") {
  if (lacks_gpu()) return;
  const std::string peer = environment_variable("WARPSWEEP_KERNEL_TUNER");
  const Bench box;
  std::vector<double> ours, theirs;
  for (int turn = 0; turn < 3; ++turn) {
    ours.push_back(seconds_from_empty_cache(box, transpose_sweep));
    if (peer.empty()) continue;
    const Result other = box.execute({peer, box.path("turn.cu")});
    REQUIRE_STATUS(other, 0);
    theirs.push_back(other.seconds);
  }
  REQUIRE(box.rows().size() == 64);
  check_all(box.rows(), "ok");
  report("64 checked configurations, whole process",
         fmt::format("{:.2f} s (median of 3, slowest {:.2f})", median(ours), std::ranges::max(ours)), "2.8 s",
         median(ours) <= 2.8);
  if (peer.empty()) return skip("the comparison needs WARPSWEEP_KERNEL_TUNER");
  report("the same in Kernel Tuner, unchecked",
         fmt::format("{:.2f} s: {:.1f} times ours", median(theirs), median(theirs) / median(ours)), "4 times",
         median(theirs) >= 4 * median(ours));
}

TEST_CASE("declared: slow builds beside a bare NVRTC loop") {
  if (lacks_gpu()) return;
  const Bench box;
  const int cores = static_cast<int>(usable_cores()), builds = 6 * cores;
  const std::string architecture = fmt::format("-arch=sm_{}", list_devices().gpus.at(0).architecture);
  const double one = bare_nvrtc_seconds(1, 1, architecture),
               bare = bare_nvrtc_seconds(builds, cores, architecture);
  const double ours = seconds_from_empty_cache(box, salted_sweep(slow_steps, builds));
  report(fmt::format("{} builds of {:.2f} s each", builds, one),
         fmt::format("{:.2f} s, and the bare loop {:.2f} s", ours, bare),
         fmt::format("1.2 times and 1.5 s, which is {:.2f} s", 1.2 * bare + 1.5), ours <= 1.2 * bare + 1.5);
}

TEST_CASE("declared: 5,000 builds") {
  if (lacks_gpu()) return;
  const Bench box;
  box.write("s.yaml", salted_sweep(1, 5000));
  const double start = steady_seconds();
  watch_growth("growth over 5,000 builds", box, 5000, true);
  // New inputs would mean new buffers, whose allocation is timed anew.
  const Strings allocations = column(box.rows(), "alloc_us");
  const std::size_t count = std::set(allocations.begin(), allocations.end()).size();
  report("their inputs",
         fmt::format("made {}, in a run of {:.1f} s", counted(count, "time"), steady_seconds() - start),
         "once", count == 1);
}

TEST_CASE("declared: a kernel's time beside the same in a C++ plugin") {
  if (lacks_gpu()) return;
  const Bench box;
  const std::string kernel = R"(__global__ void twice(const float* x, float* y, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
})";
  box.write("twice.cu", kernel);
  box.write("wrapped.cu", "#include <warpsweep/plugin.hpp>\n" + kernel + R"(
WARPSWEEP_PLUGIN(wrapped, "") {
  auto n = plugin.size("elements", 1);
  auto x = plugin.input<float>("x", n);
  auto y = plugin.output<float>("y", n);
  plugin.reference([=](const warpsweep::Host& at) { at.parallel_for(at[n], [=](size_t i) { at[y][i] = 2 * at[x][i]; }, 4096); });
  plugin.gpu_variant("twice", [=](const warpsweep::Gpu& at) {
    twice<<<at.grid_for(at[n]), at.block, 0, at.stream>>>(at[x].data(), at[y].data(), at[n]);
  });
})");
  const std::string axes = "axes: {size: [2^16, 2^20, 2^24, 2^26], block: 512}";
  const std::string wrapped = "{plugin: wrapped.cu, " + axes + "}";
  const std::string declared =
      "{plugin: {source: twice.cu, parameters: {size: 1}, reference: twice,\n"
      "  buffers: {x: {type: float, length: size, fill: {from: 0, to: 1}}, y: {type: float, length: size, "
      "role: output}},\n"
      "  variants: {twice: {arguments: [x, y, size], items: size}}}, " +
      axes + "}";

  // The later sweep's builds keep every core busy meanwhile. It is stopped once the first has its rows.
  std::map<std::string, std::map<std::string, std::vector<double>>> times;
  constexpr int turns = 21;  // A short kernel's time shifts by about 0.3 us from one process to the next.
  for (int turn = 0; turn < turns; ++turn) {
    for (const auto& [name, sweeps] :
         Cells{{"C++", wrapped},
               {"declared", declared},
               {"beside compilers", declared + ", " + salted_sweep(slow_steps, 2000)}}) {
      fs::remove(box.path("out.csv"));
      box.write("s.yaml", "measure: {transfers: false}\nsweeps: [" + sweeps + "]");
      const auto run = box.start({"run", "s.yaml", "-o", "out.csv"});
      REQUIRE(eventually([&] { return rows_so_far(box) >= 4; }, 120));
      if (name == "beside compilers") CHECK(children_of(run->id()).size() > usable_cores() / 2);
      kill(run->id(), SIGTERM);
      run->wait_for(std::chrono::seconds(30));
      const Rows rows = box.rows();
      for (const Row& row : std::span(rows).first(4))
        times[fmt::format("{:>8}", row["size"])][name].push_back(number(row, "kernel_us"));
    }
  }
  for (auto& [size, each] : times) {
    const double peer = median(each["C++"]), alone = median(each["declared"]),
                 busy = median(each["beside compilers"]);
    Strings ranges;
    for (const auto& [name, all] : each)
      ranges.push_back(
          fmt::format("{} {:.2f} to {:.2f}", name, std::ranges::min(all), std::ranges::max(all)));
    report("doubling " + size + " elements, over all runs", join(ranges));
    report("doubling " + size + " elements",
           fmt::format("C++ {:.2f} us, declared {:.2f}, beside compilers {:.2f}", peer, alone, busy),
           "1% or 0.2 us",
           std::max(std::abs(alone - peer), std::abs(busy - peer)) <= std::max(0.01 * peer, 0.2));
  }
}

}  // namespace warpsweep::test
