// Pruning and shared parses shorten a build, and must not change its machine code.
#include <regex>

#include "support/kernels.hpp"
#include "support/machine_code.hpp"
#include "syntax/pruning.hpp"

namespace warpsweep::test {
namespace {

std::string pruned(const std::string& source, const std::string& kernel) {
  Strings files{source};
  prune(files, {kernel});
  CHECK(std::ranges::count(files[0], '\n') == std::ranges::count(source, '\n'));
  return files[0];
}

// Puts a script before nvcc, which notes each parse of a source.
std::size_t parses_for(const Sandbox& box, const std::function<void()>& work) {
  const std::string before = environment_variable("CUDACXX");
  fs::permissions(
      box.write("nvcc",
                fmt::format("#!/bin/sh\ncase \"$*\" in *' -ptx '*) echo >>'{}';; esac\nexec '{}' \"$@\"\n",
                            box.path("parses").string(), find_toolchain().nvcc.string())),
      fs::perms::owner_all);
  box.write("parses", "");
  setenv("CUDACXX", box.path("nvcc").c_str(), 1);
  work();
  before.empty() ? unsetenv("CUDACXX") : setenv("CUDACXX", before.c_str(), 1);
  return box.read("parses").size();
}

}  // namespace

TEST_CASE("sources: a function that is not inlined has the code that it has in the whole source") {
  for (const std::string compiler : {"nvrtc", "nvcc"}) {
    const Sandbox box;
    const std::string source = R"(
__device__ __noinline__ float series(float x, int n) { float s = 0; for (int i = 0; i < n; ++i) s = s * x + i; return s; }
template <int N> __global__ void k(float* y) { *y = series(*y, N); }
)";
    const std::size_t points = 2 * usable_cores();
    box.write("k.yaml", sweep_with("kernel: k<N>, tuning: {N: 4}, grid: 1, arguments: [y]",
                                   fmt::format("axes: {{N: {{from: 5, to: {}}}}}\ncompile: {{compiler: {}}}",
                                               4 + points, compiler)));
    for (const char* other : {"", "__global__ void other(float* y, int n) { *y = series(*y, n); }"}) {
      box.write("k.cu", source + other);
      BuiltSweep sweep(box, "k.yaml");
      sweep.builds.start(each_of(indices(0, points), [&](std::size_t i) { return sweep.build(i); }));
      CHECK(sweep.differences_from_nvcc(1, {"-arch=sm_90a"}) == Strings());
    }
  }
}

TEST_CASE("sources: only what a kernel can reach keeps its body") {
  const std::string text = pruned(R"(#define CALL(x) by_macro(x)
namespace a { extern "C" {
__device__ int by_macro(int x) { return KEPT_1; }
} }
void launch(int);
using a::launch;
struct S { int f() { return from_class(); } };
int S::g() { return KEPT_2; }
__device__ int from_class() { return KEPT_3; }
template <int N, class T = S> __global__ void __launch_bounds__(N) wanted(T t = {}) { CALL(N); }
__global__ void other() {
#pragma unroll
#define STAYS KEPT_4
  for (;;) { GONE_1("}"); }
}
void launch(int) { wanted<1><<<1, 1>>>(); other<<<1, 1>>>(); GONE_2; }
template __global__ void wanted<GONE_3>(S);
KERNEL(pasted) { KEPT_5; }
auto lambda = [](int) { KEPT_6; };
PYBIND11_MODULE(name, m) { m.def("launch", &launch); GONE_4; }
)",
                                  "wanted<2>");
  for (const std::string word :
       {"KEPT_1", "KEPT_2", "KEPT_3", "KEPT_4", "KEPT_5", "KEPT_6", "CALL(N)", "other() ;"})
    CHECK_CONTAINS(text, word);
  CHECK_FALSE(has_text(text, "GONE"));
  CHECK_FALSE(has_text(text, "unroll"));
  const std::string unbalanced = "#if A\nvoid f() {\n#else\nvoid f(int) {\n#endif\n}\nvoid g() { h(); }";
  CHECK(pruned(unbalanced, "k") == unbalanced);
}

TEST_CASE("sources: code is made only for the kernel that is launched, unless pruning has been misled") {
  for (const std::string compiler : {"nvrtc", "nvcc"}) {
    const Sandbox box;
    box.write("k.yaml",
              sweep_with("kernel: k, grid: 1, arguments: [y]", "compile: {compiler: " + compiler + "}"));
    const std::string common =
        "__device__ float add_one(float a) { return a + 1; }\n__global__ void other(float* y) { *y = 2; }\n";
    box.write("k.cu", common +
                          "__global__ void k(float* y) { *y = add_one(*y); }\n__global__ void broken() { "
                          "static_assert(sizeof(int) == 3); }");
    CHECK_FALSE(has_text(BuiltSweep(box, "k.yaml").module(0).cubin, "_Z5other"));
    box.write("k.cu",
              common + "#define ADD(what) add_##what\n__global__ void k(float* y) { *y = ADD(one)(*y); }");
    CHECK(BuiltSweep(box, "k.yaml").differences_from_nvcc(0, {"-arch=sm_90a"}) == Strings());
  }
}

TEST_CASE(
    "sources: nvcc parses a source once for many configurations, and each that fails has its own error") {
  const Sandbox box;
  box.write("k.cu", R"(#include <vector>
template <int N> __global__ void k(float* y) {
  static_assert(N % 8 != 3, "three is wrong");
  __shared__ float s[N == 5 ? 99999 : N];
  s[threadIdx.x] = sinf(y[N]);
  __syncthreads();
  *y = s[0];
})");
  const std::size_t cores = usable_cores(), points = 8 * cores;
  box.write("k.yaml", sweep_with("kernel: k<N>, tuning: {N: 1}, grid: 1, arguments: [y]",
                                 fmt::format("axes: {{N: {{from: 1, to: {}}}}}", points)));
  const std::size_t parses = parses_for(box, [&] {
    BuiltSweep sweep(box, "k.yaml");
    CHECK_CONTAINS(sweep.notices, "k.cu is compiled by nvcc, which is slower, because NVRTC says");
    CHECK_CONTAINS(sweep.notices, "\"vector\"");
    sweep.builds.start(each_of(indices(0, points), [&](std::size_t i) { return sweep.build(i); }));
    for (std::size_t n = 1; n <= points; ++n) {
      if (n % 8 == 3 || n == 5) {
        CHECK_THROWS_WITH(sweep.module(n - 1),
                          doctest::Contains(n == 5 ? "too much shared data" : "three is wrong"));
      } else {
        CHECK(names_of(sweep.module(n - 1).kernels) == Strings{fmt::format("k<{}>", n)});
      }
    }
    CHECK(sweep.differences_from_nvcc(points - 1, {"-arch=sm_90a"}) == Strings());
  });
  CHECK(parses <= 1 + 2 * cores);
  CHECK_FALSE(has_text(BuiltSweep(box, "k.yaml").notices, "NVRTC says"));
}

TEST_CASE("sources: configurations of macros share a parse too, if only the kernels use those") {
  const std::string kernel = R"(namespace a { extern "C" {
__global__ void k(float* y) {
  __shared__ float s[TILE + 1];
  s[threadIdx.x] = y[TILE] * offset();
#if TILE % 2 == 0
  s[0] = 0;
#endif
  __syncthreads();
  *y = s[TILE];
}
} }
int main() { a::k<<<1, TILE>>>(nullptr); static_assert(__LINE__ == 14); })";
  const std::size_t cores = usable_cores(), points = 4 * cores;
  for (const std::string offset : {"3", "TILE"}) {
    const Sandbox box;
    box.write("k.cu",
              fmt::format("#define TILE 8\n__device__ int offset() {{ return {}; }}\n{}", offset, kernel));
    box.write("k.yaml",
              sweep_with("kernel: 'a::k', tuning: {T: 1}, defines: {TILE: T}, grid: 1, arguments: [y]",
                         fmt::format("axes: {{T: {{from: 1, to: {}}}}}", points)));
    const std::size_t parses = parses_for(box, [&] {
      BuiltSweep sweep(box, "k.yaml");
      sweep.builds.start(each_of(indices(0, points), [&](std::size_t i) { return sweep.build(i); }));
      for (std::size_t i = 0; i < points; ++i) sweep.module(i);
      box.write("k.cu", std::regex_replace(box.read("k.cu"), std::regex("#define TILE 8"), ""));
      for (const std::size_t point : {points - 2, points - 1})
        CHECK(sweep.differences_from_nvcc(point, {"-arch=sm_90a"}) == Strings());
    });
    CAPTURE(parses);
    CHECK((offset == "3" ? parses <= 2 + cores : parses >= points));
  }
}

}  // namespace warpsweep::test
