// How quickly sources from real projects are tuned. They are not in this repository. WARPSWEEP_SWEEPS names a
// folder of sweep files for them, and WARPSWEEP_TORCH the folder `include` of a PyTorch.
#include "benchmarks/scoreboard.hpp"
#include "support/machine_code.hpp"
#include "worker/gpu/gpu.hpp"

namespace warpsweep::test {
namespace {

struct EmptyCache : Sandbox {
  EmptyCache() { environment["WARPSWEEP_CACHE"] = path("cache"); }

  double seconds(const Strings& words) const {
    fs::remove_all(path("cache"));
    const Result result = run(words);
    REQUIRE_STATUS(result, 0);
    return result.seconds;
  }
};

// The flags of a sweep as a command line would have them.
Strings plain_flags(const PluginSource& source) {
  Strings flags = each_of(source.flags, [&](const std::string& flag) {
    return flag.starts_with("-I") ? "-I" + (source.folder / flag.substr(2)).string() : flag;
  });
  if (read_flags(source).targets.empty())
    flags.push_back(target_for({}, has_gpu() ? describe_device(0).architecture : 0).option());
  return flags;
}

std::set<fs::path> public_sweeps() {
  const std::string folder = environment_variable("WARPSWEEP_SWEEPS");
  std::set<fs::path> files;
  if (folder.empty()) skip("this needs WARPSWEEP_SWEEPS");
  for (const fs::path& file :
       folder.empty() ? fs::directory_iterator() : fs::directory_iterator(fs::absolute(folder))) {
    if (file.extension() == ".yaml") files.insert(file);
  }
  return files;
}

}  // namespace

TEST_CASE("real sources: public kernels, from an empty cache") {
  if (lacks_gpu()) return;
  for (const fs::path& file : public_sweeps()) {
    const EmptyCache box;
    const double start = steady_seconds();
    const auto run = box.start({"run", file, "-o", "out.csv"});
    const auto has_row = [&] {
      return box.has("out.csv") && std::ranges::count(box.read("out.csv"), '\n') > 1;
    };
    eventually([&] { return has_row() || run->wait_for(std::chrono::seconds(0)); }, 300);
    const double first = steady_seconds() - start;
    const bool succeeded = run->wait_for(std::chrono::minutes(5)).value().succeeded();
    CHECK_MESSAGE(succeeded, box.read("started.log"));
    if (!succeeded) continue;
    report(file.stem(),
           fmt::format("{} lines; the first row after {:.1f} s; {} rows, {} of them ok, in {:.1f} s",
                       std::ranges::count(read_file(file), '\n'), first, box.rows().size(),
                       where(box.rows(), {{"status", "ok"}}).size(), steady_seconds() - start));
  }
}

TEST_CASE("real sources: their machine code beside plain nvcc's") {
  for (const fs::path& file : public_sweeps()) {
    const Sandbox box;
    BuiltSweep sweep(box, file, has_gpu() ? describe_device(0).architecture : 0);
    sweep.builds.start(each_of(indices(0, sweep.size()), [&](std::size_t i) { return sweep.build(i); }));
    sweep.module(sweep.size() - 1);
    const double start = steady_seconds();
    const Strings differences =
        sweep.differences_from_nvcc(sweep.size() - 1, plain_flags(sweep.plan.sweeps[0].source));
    report(file.stem().string() + ", its last point",
           fmt::format("{}; plain nvcc takes {:.1f} s", differences.empty() ? "equal" : "it differs",
                       steady_seconds() - start),
           "equal", differences.empty());
  }
}

TEST_CASE("real sources: 64 configurations with PyTorch's headers") {
  if (lacks_gpu()) return;
  const std::string torch = environment_variable("WARPSWEEP_TORCH");
  if (torch.empty()) return skip("this needs WARPSWEEP_TORCH");
  const EmptyCache box;
  box.write("k.cu", R"(#include <torch/types.h>
#include <ATen/cuda/CUDAContext.h>
template <int ITEMS, int THREADS>
__global__ void __launch_bounds__(THREADS) gate(const float* x, float* y, int n) {
#pragma unroll
  for (int item = 0; item < ITEMS; ++item) {
    const int i = (blockIdx.x * ITEMS + item) * THREADS + threadIdx.x;
    if (i < n) y[i] = x[i] / (1 + expf(-x[i]));
  }
}
void forward(torch::Tensor x, torch::Tensor y) {
  gate<1, 256><<<(x.numel() + 255) / 256, 256, 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>(), y.data_ptr<float>(), x.numel());
})");
  box.write("k.yaml", fmt::format(R"(plugin:
  source: k.cu
  parameters: {{n: 2^22}}
  buffers: {{x: {{type: float, length: n}}, y: {{type: float, length: n, role: output}}}}
  variants:
    gate: {{kernel: "gate<ITEMS, THREADS>", tuning: {{ITEMS: 1, THREADS: 256}}, arguments: [x, y, n], block: [THREADS], items: n, items_per_block: ITEMS * THREADS}}
  reference: gate
compile: {{flags: ['-I{0}', '-I{0}/torch/csrc/api/include']}}
axes: {{ITEMS: {{from: 1, to: 8}}, THREADS: {{from: 128, to: 1024, step: 128}}}}
measure: {{transfers: false}})",
                                  torch));
  const Result plain =
      box.execute({find_toolchain().nvcc, "-cubin", "-std=c++20", "--expt-relaxed-constexpr", "-arch=native",
                   "-I" + torch, "-I" + torch + "/torch/csrc/api/include", "k.cu"});
  REQUIRE_STATUS(plain, 0);
  const double all = box.seconds({"run", "k.yaml", "-o", "out.csv"});
  CHECK(where(box.rows(), {{"status", "ok"}}).size() == 63);
  report("64 configurations, whole process",
         fmt::format("{:.1f} s: {:.2f} times one build by plain nvcc, of {:.1f} s", all, all / plain.seconds,
                     plain.seconds),
         "2.5 times", all <= 2.5 * plain.seconds);
}

TEST_CASE("real sources: the plan of many kernels in one file") {
  const EmptyCache box;
  const auto seconds_for = [&](int kernels) {
    std::string source, yaml =
                            "plugin:\n  source: k.cu\n  buffers: {y: {type: float, length: 256, role: "
                            "output}}\n  reference: k0\n  variants:\n";
    for (int i = 0; i < kernels; ++i) {
      source += fmt::format(
          "__global__ void k{0}(float* y) {{ y[threadIdx.x] = expf(y[threadIdx.x] * {0}); }}\n", i);
      yaml += fmt::format("    k{}: {{arguments: [y], grid: 1}}\n", i);
    }
    box.write("k.cu", source);
    box.write("k.yaml", yaml);
    return box.seconds({"plan", "k.yaml"});
  };
  const double few = seconds_for(50), many = seconds_for(500);
  report("500 kernels, beside 50", fmt::format("{:.2f} s and {:.2f} s: {:.1f} times", many, few, many / few),
         "12 times", many <= 12 * few);
}

}  // namespace warpsweep::test
