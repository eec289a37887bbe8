// The code that is timed must be the code that the user's nvcc makes.
#include "support/machine_code.hpp"

#include <regex>

#include "compile/comparison.hpp"
#include "support/kernels.hpp"

namespace warpsweep::test {
namespace {

const Strings hopper{"-arch=sm_90a"};

// The source has a kernel k<T, N>(x, y) with this body. The sweep's last point has T double, and N 2.
struct OneKernel : Sandbox {
  OneKernel(const std::string& head, const std::string& body, const std::string& rest = "") {
    write("k.cu",
          fmt::format("{}\ntemplate <class T, int N>\n__global__ void k(const T* x, T* y) {{\n{}\n}}\n", head,
                      body));
    write("k.yaml", R"(plugin:
  source: k.cu
  parameters: {T: float}
  buffers: {x: {type: T, length: 64}, y: {type: T, length: 64, role: output}}
  variants: {v: {kernel: "k<T, N>", tuning: {N: 1}, arguments: [x, y], grid: 1}}
  reference: v
axes: {T: [float, double], N: [1, 2]}
)" + rest);
  }
};

void check_code_is_nvccs(const OneKernel& box, const Strings& flags = hopper) {
  BuiltSweep sweep(box, "k.yaml");
  for (const std::size_t point : {std::size_t{0}, sweep.size() - 1})
    CHECK(sweep.differences_from_nvcc(point, flags) == Strings());
}

const std::string by_nvrtc = "compile: {compiler: nvrtc}";

}  // namespace

TEST_CASE("machine code: NVRTC takes the overloads of the C library that nvcc takes") {
  std::string body;
  int next = 0;
  for (const std::string call : {"pow(@, 3)", "pow(@, 2.0f)", "pow(2, @)", "pow(@, @)", "atan2(@, 1)",
                                 "fmod(@, 3)", "fmax(@, 0)", "fmin(1, @)", "fma(@, 2, @)", "hypot(@, 1.5)",
                                 "copysign(1, @)", "sqrt(int(@))", "log2(long(@))", "isnan(@)", "sin(@)"}) {
    for (const char* space : {"", "std::"}) {
      body += fmt::format("y[{}] = {}{};\n", next, space,
                          std::regex_replace(call, std::regex("@"), fmt::format("x[{}]", next)));
      ++next;
    }
  }
  check_code_is_nvccs({"#include <cmath>", body, by_nvrtc}, {"-arch=sm_90a", "--expt-relaxed-constexpr"});
}

TEST_CASE("machine code: NVRTC takes the branches that nvcc takes, and has its types") {
  std::string body;
  for (const char* condition :
       {"CUDA_VERSION >= 11080", "CUDART_VERSION >= 12000", "UINTPTR_MAX == UINT64_MAX && UINTPTR_MAX > 0",
        "defined(__NVCC__)", "defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__",
        "__SIZEOF_POINTER__ == 8", "defined(__GNUC__)"})
    body += fmt::format("#if !({0})\n#error {0}\n#endif\n", condition);
  body +=
      R"(static_assert(std::is_same_v<int64_t, long> && std::is_same_v<std::uint64_t, size_t> && std::is_same_v<cuda::std::int64_t, long>);
    y[cooperative_groups::this_grid().thread_rank()] = __half2float(__float2half(x[0])) + cuda::std::pow(x[1], T(N));)";
  check_code_is_nvccs(
      {"#include <cuda.h>\n#include <cuda/std/cmath>\n#include <cstdint>\n#include <type_traits>\n#include "
       "<cuda_fp16.h>\n"
       "#include <cooperative_groups.h>\n#include <cuda/barrier>",
       body, by_nvrtc});
}

TEST_CASE(
    "machine code: a macro of the flags comes before the compiler's own headers, unless it would break "
    "them") {
  for (const char* compiler : {"nvrtc", "nvcc"}) {
    const OneKernel box("", "assert(x[0] > N); y[0] = width;",
                        fmt::format("compile: {{compiler: {}, flags: [-DNDEBUG, -Dwidth=3]}}", compiler));
    box.write("k.cu", "#include <assert.h>\n" + box.read("k.cu"));
    CHECK_FALSE(has_text(BuiltSweep(box, "k.yaml").module(0).cubin, "__assertfail"));
  }
  const Sandbox box;
  box.write("own.cu", R"(#include <warpsweep/plugin.hpp>
#if !defined(__CUDART_API_PER_THREAD_DEFAULT_STREAM)
#error The runtime's header has not seen the macro.
#endif
WARPSWEEP_PLUGIN(own, "") { plugin.cpu_variant("cpu", [](const warpsweep::Host&) {}); })");
  box.measure(
      "plugin: own.cu\naxes: {variant: cpu}\ncompile: {flags: [-DCUDA_API_PER_THREAD_DEFAULT_STREAM]}");
}

TEST_CASE("machine code: that of every shipped declaration is plain nvcc's") {
  const Sandbox box;
  auto files = each_of(split("flip blur wide_bins rms_norm dot own_sum matvec sgemm causes row_sums"),
                       [](const std::string& name) { return example(name); });
  files.push_back(example("sgemm").replace_filename("stream_k.yaml"));
  for (const fs::path& file : files) {
    CAPTURE(file);
    BuiltSweep sweep(box, file);
    std::map<std::string, std::size_t> last_points;
    for (std::size_t i = 0; i < sweep.size(); ++i) {
      const Point point = sweep.plan.point(i);
      if (find_named(sweep.plan.sweep_of(i).source.declaration.variants, point["variant"]) != nullptr)
        last_points[std::string(point["variant"])] = i;
    }
    for (const auto& [variant, point] : last_points)
      CHECK(sweep.differences_from_nvcc(point, hopper) == Strings());
  }
}

TEST_CASE("machine code: a difference in any build that is compared sends the plugin to nvcc") {
  const OneKernel box("#ifdef __CUDACC_RTC__\n#define SCALE N\n#else\n#define SCALE 1\n#endif",
                      "y[0] = SCALE * sin(x[0]);");
  BuiltSweep sweep(box, "k.yaml");
  const PluginSource& source = sweep.plan.sweeps[0].source;
  CompilerComparison comparison(sweep.builds, [&](std::string_view line) { sweep.notices += line; });
  REQUIRE(comparison.applies_to(source));
  const std::string first_hash = sweep.builds.hash(sweep.build(0));
  comparison.start({sweep.build(0), sweep.build(2)});
  CHECK_FALSE(comparison.finds_difference(true));
  CHECK(comparison.equal_builds(source) == 2);
  CHECK(sweep.differences_from_nvcc(3, hopper) == Strings{"k<double, 2>"});

  comparison.start({sweep.build(3)});
  CHECK(comparison.finds_difference(true));
  CHECK_CONTAINS(sweep.notices, "NVRTC makes other machine code of k<double, 2>");
  CHECK(sweep.compiler() == "nvcc");
  CHECK(sweep.differences_from_nvcc(3, hopper) == Strings());
  CHECK(sweep.builds.hash(sweep.build(0)) != first_hash);
}

TEST_CASE("machine code: a build that only one compiler can make is taken from that one") {
  const OneKernel only_nvcc("#ifdef __CUDACC_RTC__\n#define MOST 1\n#else\n#define MOST 2\n#endif",
                            "static_assert(N <= MOST); y[0] = N;");
  check_code_is_nvccs(only_nvcc);

  const OneKernel only_nvrtc("float twice(float a) { return a + a; }", "y[0] = twice(x[N]);");
  BuiltSweep sweep(only_nvrtc, "k.yaml");
  CompilerComparison comparison(sweep.builds, [&](std::string_view line) { sweep.notices += line; });
  comparison.start({sweep.build(0)});
  CHECK_FALSE(comparison.finds_difference(true));
  CHECK(comparison.equal_builds(sweep.plan.sweeps[0].source) == 0);
  CHECK_CONTAINS(sweep.notices, "the times of k.cu are those of NVRTC's code, because nvcc says");
}

TEST_CASE(
    "machine code: shared memory, which NVRTC addresses in another way, is left to nvcc if that can take the "
    "source") {
  const std::string body =
      "__shared__ T own[64]; for (int i = threadIdx.x; i < x[0]; i += N) own[i] = i; __syncthreads(); y[0] = "
      "own[int(x[1])];";
  const OneKernel always("", body), at_times("", "if constexpr (N == 2) {" + body + "}"),
      only_nvrtc("void nothing() {}", "nothing();" + body);
  CHECK(BuiltSweep(always, "k.yaml").compiler() == "nvcc");
  CHECK(BuiltSweep(at_times, "k.yaml").compiler() == "NVRTC");
  for (const OneKernel* box : {&always, &at_times}) check_code_is_nvccs(*box);
  BuiltSweep sweep(only_nvrtc, "k.yaml");
  CHECK(sweep.module(3).kernels.size() == 1);
  CHECK(sweep.compiler() == "NVRTC");
  CHECK_CONTAINS(sweep.notices, "the times of k.cu are those of NVRTC's code");
}

TEST_CASE("machine code: the flags that name GPUs mean what they mean to nvcc and the driver") {
  const auto chosen = [](const std::string& flags, int gpu) {
    const auto [source, machine] = target_for(read_flags({.flags = {flags}}).targets, gpu);
    return source + " " + machine;
  };
  const std::string list =
      "-gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=[sm_90,compute_90] "
      "-gencode=arch=compute_80,code=sm_80";
  CHECK(chosen(list, 90) == "90 90");
  CHECK(chosen(list, 86) == "80 80");
  CHECK(chosen(list, 120) == "90 120");
  CHECK(chosen(list, 0) == "90 90");
  CHECK(chosen("-arch=sm_80", 90) == "80 90");
  CHECK(chosen("-arch=sm_90", 90) == "90 90");
  CHECK(chosen("-arch sm_90a", 90) == "90a 90a");
  CHECK(chosen("-arch=compute_80 -code=sm_80,sm_86", 89) == "80 86");
  CHECK(chosen("-arch=all-major", 89) == "80 80");
  CHECK(chosen("-arch=all", 89) == "89 89");
  CHECK(chosen("-arch=native", 90) == "90a 90a");
  CHECK(chosen("-gencode=arch=compute_100f,code=sm_100f", 103) == "100f 100f");
  CHECK_THROWS_WITH(chosen("-gencode=arch=compute_80,code=sm_80", 90),
                    doctest::Contains("no code that runs on this GPU, which is sm_90"));
  CHECK_THROWS_AS(chosen("-arch=sm_90a", 89), InputError);

  const OneKernel box("", "y[0] = __CUDA_ARCH__ * x[0];", "compile: {flags: [-arch=sm_80]}");
  CHECK(BuiltSweep(box, "k.yaml", 90).differences_from_nvcc(0, {"-gencode=arch=compute_80,code=sm_90"}) ==
        Strings());
  CHECK(BuiltSweep(box, "k.yaml", 86).differences_from_nvcc(0, {"-arch=sm_80"}) == Strings());
}

TEST_CASE("machine code: each value of the axis flags is a build with those flags") {
  const OneKernel box("", "y[0] = exp(x[0]) / x[N];");
  box.write("k.yaml",
            std::regex_replace(box.read("k.yaml"), std::regex("axes:.*"),
                               "axes: {flags: ['', --use_fast_math, [-rdc=true, -fmad=false], -G]}"));
  BuiltSweep sweep(box, "k.yaml");
  REQUIRE(sweep.size() == 4);
  CHECK(sweep.plan.point(0)["flags"].empty());
  CHECK(sweep.plan.point(2)["flags"] == "-rdc=true -fmad=false");
  CHECK(sweep.differences_from_nvcc(1, {"-arch=sm_90a", "--use_fast_math"}) == Strings());
  CHECK(sweep.differences_from_nvcc(1, hopper).size() == 1);
  CHECK(sweep.differences_from_nvcc(2, {"-arch=sm_90a", "-rdc=true", "-dlink", "-fmad=false"}) == Strings());
  CHECK(sweep.module(3).kernels[0].code != sweep.module(0).kernels[0].code);
  CHECK(sweep.builds.hash(sweep.build(0)) != sweep.builds.hash(sweep.build(1)));
}

TEST_CASE("machine code: a toolkit that has only NVRTC still compiles declared kernels") {
  const OneKernel box("#include <cuda_fp16.h>", "y[0] = x[N];");
  if (!box.can_mount()) return skip("this needs mount namespaces");
  const Toolchain whole = find_toolchain();
  if (whole.toolkit_headers.empty()) return skip("this needs a toolkit in a folder of its own");
  fs::create_directory(box.path("toolkit"));
  fs::create_directory_symlink(whole.toolkit_headers[0], box.path("toolkit/include"));
  fs::create_directory_symlink(whole.nvrtc.parent_path(), box.path("toolkit/lib64"));
  box.write("own.cu", "");
  box.write("own.yaml", "plugin: own.cu");
  // warpsweep looks for nvcc in CUDACXX, PATH, CUDA_HOME and /usr/local/cuda.
  const std::string without_nvcc = R"(
    if [ -d /usr/local/cuda/bin ]; then mount -t tmpfs none /usr/local/cuda/bin || exit; fi
    env -u CUDACXX PATH="$PWD/bin" CUDA_HOME="$PWD/toolkit" "$0" plan "$1")";
  const auto plan = [&](const char* file) { return box.in_own_mounts(without_nvcc, {file}); };
  REQUIRE_STATUS(plan("k.yaml"), 0);
  CHECK_CONTAINS(plan("own.yaml").err, "no nvcc was found");

  fs::permissions(box.write("bin/nvcc", "#!/bin/sh\necho 'release 11.5, V11.5.119'"), fs::perms::owner_all);
  REQUIRE_STATUS(plan("k.yaml"), 0);
  CHECK_CONTAINS(plan("own.yaml").err, "needs CUDA 12 or later, and 'nvcc' is version 11.5.119");
}

}  // namespace warpsweep::test
