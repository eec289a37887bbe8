// Sources as applications have them: with structs, plain macros, host code, and flags from their own build.
#include <cuda.h>

#include <regex>

#include "support/kernels.hpp"
#include "support/machine_code.hpp"
#include "syntax/pruning.hpp"

namespace warpsweep::test {
namespace {

const std::string structs = R"(#include <cuda.h>
#include <cuda_fp16.h>
enum class Mode : short { plain };
struct Base { char tag; };
struct Job { char tag; const float* x; int2 range; double scale; short sizes[3]; Mode mode; __half2 pair; };
struct Derived : Base { dim3 extent; CUtensorMap map; private: int hidden; };
struct Divisor { unsigned d, shift; Divisor() = default; Divisor(unsigned x) : d(x), shift(0) {} };
struct Odd { static constexpr int tile = 16; union { int i; float f; }; unsigned bits : 4; };
__global__ void odd(Divisor divisor, Odd more) {}
template <class T> struct View { T* data; long length; };
__global__ void takes(Job job, View<float> view, const __grid_constant__ Derived derived, uint3 unused) {}
)";

std::string sweep_of(const std::string& variant, const std::string& rest = "") {
  return fmt::format(
      "plugin:\n  source: k.cu\n  parameters: {{n: 64}}\n  buffers: {{x: {{type: float, length: n}}, y: "
      "{{type: float, length: n, role: output}}}}\n"
      "  variants:\n    v: {{{}}}\n  reference: v\n{}\n",
      variant, rest);
}

template <class T>
T read_at(const Argument& argument, std::size_t offset) {
  T value;
  std::memcpy(&value, &argument.bytes.at(offset), sizeof(T));
  return value;
}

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

TEST_CASE("structs: either compiler tells the place of each member, by position and by name") {
  for (const std::string compile :
       {"compiler: nvrtc", "compiler: nvcc", "compiler: nvcc, flags: [-std=c++14]"}) {
    const Sandbox box;
    box.write("k.cu", structs);
    box.write("k.yaml", sweep_of("kernel: takes, grid: 1, arguments: [[7, x + 8, [1, n], 2.5, [0, 0, 9], 3, "
                                 "{y: 1}], {length: n, data: y}, "
                                 "{tag: 5, extent: [2, 3], map: {tensor_map: x, box: 16}}, null]",
                                 "compile: {" + compile + "}"));
    const std::vector<Argument> arguments = BuiltSweep(box, "k.yaml").launch(0).arguments;
    const Argument& job = arguments.at(0);
    CHECK(job.bytes.size() == 48);
    CHECK(read_at<char>(job, 0) == 7);
    CHECK(job.pointers.at(0).offset == 8);
    CHECK(read_at<std::array<int, 2>>(job, 16) == std::array{1, 64});
    CHECK(read_at<double>(job, 24) == 2.5);
    CHECK(read_at<std::array<short, 6>>(job, 32) == std::array<short, 6>{0, 0, 9, 3, 0, 0x3C00});
    CHECK(arguments.at(1).pointers.at(0).address.buffer == "y");
    CHECK(read_at<long>(arguments[1], 8) == 64);
    CHECK(read_at<std::array<int, 4>>(arguments.at(2), 0) == std::array{5, 2, 3, 0});
    CHECK(arguments[2].maps.at(0).offset == alignof(CUtensorMap));
    CHECK_FALSE(arguments[2].maps[0].by_pointer);
    CHECK(arguments.at(3).bytes == std::vector<std::byte>(12));
  }
}

TEST_CASE("structs: a wrong member or type is refused at its place") {
  const Sandbox box;
  box.write("k.cu", structs);
  for (const auto& [arguments, message] : Cells{
           {"{scael: 1}, null, null, null",
            "6:53: error: argument 1 has the type Job, which has no public member 'scael'"},
           {"{range: [1, 2, 3]}, null, null, null",
            "6:60: error: argument 1's range has the type int2, which has only 2 members"},
           {"{sizes: [1, 2, 3, 4]}, null, null, null", "short [3], which has only 3 members"},
           {"{scale: [1]}, null, null, null", "double, which has no members that can be given in order"},
           {"{x: n}, null, null, null",
            "6:49: error: argument 1's x is the number 'n', but the kernel takes float const* there"},
           {"{range: [x]}, null, null, null",
            "argument 1's range[0] is x, a buffer of float32, but the kernel takes int"},
           {"null, y, null, null", "argument 2 is y, a buffer of float32, but the kernel takes View<float>"},
           {"null, null, {hidden: 1}, null", "has no public member 'hidden'"},
           {"null, null, null, {tensor_map: x, box: 16}",
            "argument 4 is a tensor map, but the kernel takes uint3"}}) {
    box.write("k.yaml", sweep_of("kernel: takes, grid: 1, arguments: [" + arguments + "]"));
    const Result result = box.run({"plan", "k.yaml"});
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, message);
  }
}

TEST_CASE("structs: what cannot be given says so") {
  const Sandbox box;
  box.write("k.cu", structs);
  for (const auto& [arguments, message] :
       Cells{{"[1, 2], null", "odd takes a struct whose members cannot be given in order"},
             {"{d: 1, shift: 2}, {tile: 1}", "no public member 'tile', unless it is static or a bit field"},
             {"null, {bits: 1}", "no public member 'bits', unless it is static or a bit field"},
             {"null, {i: 1, f: 2}", "argument 2's f shares its bytes with argument 2's i"},
             {"null, {i: Mode::plain}", "is a name from C++"},
             {"null, {i: 1.5}", "with the defaults, the argument '1.5' is 1.5, which does not fit"}}) {
    box.write("k.yaml", sweep_of("kernel: odd, grid: 1, arguments: [" + arguments + "]"));
    const std::string said = box.run({"plan", "k.yaml"}).err;
    CHECK_CONTAINS(said, message);
    CHECK_FALSE(has_text(said, "nvcc"));
  }
}

TEST_CASE("sources: a function that is not inlined has the code that it has in the whole source") {
  for (const std::string compiler : {"nvrtc", "nvcc"}) {
    const Sandbox box;
    const std::string source = R"(
__device__ __noinline__ float series(float x, int n) { float s = 0; for (int i = 0; i < n; ++i) s = s * x + i; return s; }
template <int N> __global__ void k(float* y) { *y = series(*y, N); }
)";
    const std::size_t points = 2 * usable_cores();
    box.write("k.yaml", sweep_of("kernel: k<N>, tuning: {N: 4}, grid: 1, arguments: [y]",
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

TEST_CASE(
    "sources: a macro that is removed and set again takes the axis's value, which tells the builds apart") {
  const Sandbox box;
  box.write("k.cu",
            "#ifdef TILE\n#undef TILE\n#endif\n#define TILE 4\n__constant__ float w[] = {TILE, 1};\n"
            "__global__ void k(float* y) { *y = w[threadIdx.x]; }\n#undef TILE\n");
  box.write("k.yaml", sweep_of("kernel: k, grid: 1, arguments: [y]", "axes: {define.TILE: [4, 8]}"));
  BuiltSweep sweep(box, "k.yaml");
  CHECK(sweep.module(0).kernels[0].code != sweep.module(1).kernels[0].code);
}

TEST_CASE("sources: a header gets the flags of the source that includes it, as nvcc reads them") {
  const Sandbox box;
  box.write("first.cu", "// Not k.cu.\n#include \"disk.cu\"");
  box.write("disk.cu", "");
  box.write("second.cu", "#include <between.h>");
  box.write("own/between.h", "#include \"../k.cu\"");
  box.write("own/config.h", "");
  box.write("system/config.h", "#error This is searched last.");
  box.write("k.cu",
            "#include <config.h>\nstatic_assert(A + B + HOST == 4 && (LIST) == 3 && __cplusplus == "
            "201703L);\n__global__ void k(float* y) {}");
  box.write("compile_commands.json", R"([{"directory": ".", "file": "first.cu", "command": "nvcc"},
    {"directory": ".", "file": "second.cu", "arguments": ["nvcc", "-isystem", "system", "-Iown", "-DA,B=2", "-DLIST=0\\,3", "-Xcompiler=-fPIC,-DHOST"]}])");
  box.write("k.yaml", sweep_of("kernel: k, grid: 1, arguments: [y]", "compile: {commands: .}"));
  REQUIRE_STATUS(box.run({"plan", "k.yaml"}), 0);
}

TEST_CASE(
    "sources: an axis replaces a plain #define, in a header too, and a byte order mark is no obstacle") {
  for (const std::string compiler : {"nvrtc", "nvcc"}) {
    const Sandbox box;
    box.write("sub dir/tile.h",
              "\xEF\xBB\xBF#pragma once\r\n#define TILE \\\r\n  16 /* a\r\n comment */\r\n#include "
              "\"beside.h\"\r\n");
    box.write("sub dir/beside.h", "constexpr int tile = TILE;");
    box.write("both.h", "#include <tile.h>\n");
    const std::string source =
        "#include \"both.h\"\n#include \"sub dir/tile.h\"\n#define ROWS 2\n"
        "struct Sized { char bytes[tile * ROWS]; };\n__global__ void k(Sized) { static_assert(__LINE__ == "
        "5); }";
    box.write("k.cu", source);
    box.write("k.yaml",
              sweep_of("kernel: k, grid: 1, arguments: [null], tuning: {R: 2}, defines: {ROWS: R}}\n"
                       "    w: {kernel: k, grid: 1, arguments: [null], block: [define.TILE, 2]",
                       "axes: {define.TILE: [8], R: [3]}\ncompile: {flags: [-Isub dir], compiler: " +
                           compiler + "}"));
    BuiltSweep sweep(box, "k.yaml");
    CHECK(sweep.launch(0).arguments[0].bytes.size() == 24);
    CHECK(sweep.launch(1).arguments[0].bytes.size() == 16);
    CHECK(sweep.launch(1).block == Dimensions{8, 2});
    CHECK(box.read("k.cu") == source);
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
              sweep_of("kernel: k, grid: 1, arguments: [y]", "compile: {compiler: " + compiler + "}"));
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
  box.write("k.yaml", sweep_of("kernel: k<N>, tuning: {N: 1}, grid: 1, arguments: [y]",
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
              sweep_of("kernel: 'a::k', tuning: {T: 1}, defines: {TILE: T}, grid: 1, arguments: [y]",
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

TEST_CASE("sources: flags come from compile_commands.json, as a command or as arguments") {
  const Sandbox box;
  box.write("my include/own.h", "constexpr int own = 2;");
  box.write("forced.h", "constexpr int forced = 3;");
  box.write("build/includes.rsp", "-isystem \"../my include\" -I/absent");
  box.write("app.cu", "#include \"k.cu\"");
  box.write("k.cu",
            "#include <own.h>\n__global__ void k(float* y) { static_assert(sizeof(NAME) == 4 && own + forced "
            "== SUM); *y = expf(*y); }");
  box.write("k.yaml", sweep_of("kernel: k, grid: 1, arguments: [y]",
                               "compile: {commands: build/compile_commands.json, flags: [-DSUM=5]}"));
  for (
      const std::string entry :
      {R"("file": "../k.cu", "command": "/usr/bin/nvcc -forward-unknown-to-host-compiler -DNAME=\\\"a\\ b\\\" --options-file includes.rsp -O3 -Xcompiler -DSUM=1 -DSUM=2 -include ../forced.h \"--generate-code=arch=compute_80,code=[compute_80,sm_80]\" -use_fast_math -MD -MF k.d -x cu -c ../k.cu -o k.o")",
       R"("file": "../app.cu", "arguments": ["nvcc", "-D", "NAME=\"a b\"", "-I../my include", "--pre-include=../forced.h", "-arch", "sm_80", "--use_fast_math"])"}) {
    box.write("build/compile_commands.json",
              fmt::format("\xEF\xBB\xBF[{{\"directory\": \"{}\", {}}}]", box.path("build").string(), entry));
    BuiltSweep sweep(box, "k.yaml");
    CHECK(sweep.differences_from_nvcc(0, {"-arch=sm_80", "--use_fast_math", "-DNAME=\"abc\"", "-DSUM=5",
                                          "-Imy include", "-include", "forced.h"}) == Strings());
  }
  for (const auto& [text, message] : Cells{{"[]", "has no entry for"},
                                           {"[{", "is not a compilation database"},
                                           {"[3]", "is not a compilation database"}}) {
    box.write("build/compile_commands.json", text);
    const Result result = box.run({"plan", "k.yaml"});
    CHECK_CONTAINS(result.err, "k.yaml:8:21: error:");
    CHECK_CONTAINS(result.err, message);
  }
}

TEST_CASE("sources: a plugin that calls the driver plans without one") {
  const Sandbox box;
  box.write("own.cu", R"(#include <cuda.h>
#include <warpsweep/plugin.hpp>
#define N 1
WARPSWEEP_PLUGIN(own, "") {
  plugin.gpu_variant("gpu", [](const warpsweep::Gpu&) { int version; cuDriverGetVersion(&version); });
  plugin.cpu_variant("cpu", [](const warpsweep::Host&) { (void)N; });
})");

  box.write("own.yaml", "plugin: own.cu\ncompile: {libraries: [cuda]}");
  REQUIRE_STATUS(box.run({"plan", "own.yaml"}), 0);
  CHECK(
      box.measure("plugin: own.cu\naxes: {variant: cpu, define.N: 2}\ncompile: {libraries: [cuda]}").size() ==
      1);
}

TEST_CASE("sources: plan names what a first sweep file often lacks") {
  const Sandbox box;
  box.write("k.cu", R"(#include <cooperative_groups.h>
template <int LANES, int UNROLL> __global__ void lanes(float* y) {}
__global__ void plain(float* y) { y[cooperative_groups::this_grid().thread_rank()] = 0; }
__global__ void fused(float* y) { cooperative_groups::this_grid().sync(); })");
  const auto said = [&](const std::string& text) {
    box.write("k.yaml", text);
    return box.run({"plan", "k.yaml"}).err;
  };
  for (const std::string tuning : {"", ", tuning: {LANES: 8}"})
    CHECK_CONTAINS(said(sweep_of("kernel: lanes, grid: 1, arguments: [y]" + tuning)),
                   "as in `kernel: lanes<LANES, UNROLL>`");
  const std::string plain = sweep_of(
      "kernel: plain, grid: 1, arguments: [y]}\n    w: {kernel: fused, grid: 1, arguments: [y], cooperative: "
      "true");
  CHECK_FALSE(has_text(said(plain), "warning"));
  CHECK_CONTAINS(
      said(std::regex_replace(plain, std::regex("true"), "false")),
      "k.yaml:7:17: the kernel seems to synchronise its whole grid, which needs `cooperative: true`");
  CHECK_CONTAINS(said(std::regex_replace(plain, std::regex("  reference: v"), "")),
                 "there is no `reference`, so no row will be checked");
  CHECK_CONTAINS(said(plain + "axes: {block: [256, 2048]}"),
                 "block 2048 has more than the 1024 threads that a GPU allows; 2 points");
  CHECK_CONTAINS(said(plain + "axes: {flags: [-O$(x)]}"),
                 "k.yaml:10:15: error: flag '-O$(x)' has characters");
  CHECK_CONTAINS(said("plugin: array_sum\naxes: {flags: -O2}"), "flags needs a plugin that is a .cu file");
}

TEST_CASE("shapes: a file must agree with the shape of its buffer") {
  const Sandbox box;
  box.write("k.cu", "__global__ void k(float* y) {}");
  std::string array = npy("<f4", std::vector<float>(24));
  box.write("x.npy", array.replace(array.find("(24,)"), 5, "(4,6)"));
  const auto plan_with = [&](const std::string& keys) {
    box.write("k.yaml", std::regex_replace(sweep_of("kernel: k, grid: 1, arguments: [y]"),
                                           std::regex("length: n\\}"), "fill: x.npy, " + keys + "}"));
    return box.run({"plan", "k.yaml"});
  };
  for (const char* keys : {"shape: [4, 6]", "shape: [1, 4, 6]", "length: 24"})
    REQUIRE_STATUS(plan_with(keys), 0);
  CHECK_CONTAINS(plan_with("shape: [6, 4]").err, "buffer x is declared as 6 by 4, but");
  CHECK_CONTAINS(plan_with("shape: [24], length: 24").err, "either `length` or `shape`");
}

}  // namespace warpsweep::test
