// Sources as applications have them: with plain macros, calls to the driver, and flags from their own build.
#include <regex>

#include "support/kernels.hpp"
#include "support/machine_code.hpp"

namespace warpsweep::test {

TEST_CASE(
    "sources: a macro that is removed and set again takes the axis's value, which tells the builds apart") {
  const Sandbox box;
  box.write("k.cu",
            "#ifdef TILE\n#undef TILE\n#endif\n#define TILE 4\n__constant__ float w[] = {TILE, 1};\n"
            "__global__ void k(float* y) { *y = w[threadIdx.x]; }\n#undef TILE\n");
  box.write("k.yaml", sweep_with("kernel: k, grid: 1, arguments: [y]", "axes: {define.TILE: [4, 8]}"));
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
  box.write("k.yaml", sweep_with("kernel: k, grid: 1, arguments: [y]", "compile: {commands: .}"));
  REQUIRE_STATUS(box.run({"plan", "k.yaml"}), 0);
}

TEST_CASE("sources: a C++ file lends its flags to a header only if it is compiled as CUDA") {
  const Sandbox box;
  box.write("main.cpp", "#include \"k.cu\"");
  box.write("k.cu", "static_assert(A == 2);\n__global__ void k(float* y) {}");
  box.write("k.yaml", sweep_with("kernel: k, grid: 1, arguments: [y]", "compile: {commands: .}"));
  const auto plan = [&](const char* command) {
    box.write("compile_commands.json",
              fmt::format(R"([{{"directory": ".", "file": "main.cpp", "command": "{}"}}])", command));
    return box.run({"plan", "k.yaml"});
  };
  for (const char* command : {"nvcc -DA=2 -x cu", "nvcc --x=cu -DA=2", "clang++ -x cuda -DA=2"})
    REQUIRE_STATUS(plan(command), 0);
  CHECK_CONTAINS(plan("c++ -DA=2").err, "nor for a CUDA source that includes it");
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
              sweep_with("kernel: k, grid: 1, arguments: [null], tuning: {R: 2}, defines: {ROWS: R}}\n"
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

TEST_CASE("sources: flags come from compile_commands.json, as a command or as arguments") {
  const Sandbox box;
  box.write("my include/own.h", "constexpr int own = 2;");
  box.write("forced.h", "constexpr int forced = 3;");
  box.write("build/includes.rsp", "-isystem \"../my include\" -I/absent");
  box.write("app.cu", "#include \"k.cu\"");
  box.write("k.cu",
            "#include <own.h>\n__global__ void k(float* y) { static_assert(sizeof(NAME) == 4 && own + forced "
            "== SUM); *y = expf(*y); }");
  box.write("k.yaml", sweep_with("kernel: k, grid: 1, arguments: [y]",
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
    CHECK_CONTAINS(said(sweep_with("kernel: lanes, grid: 1, arguments: [y]" + tuning)),
                   "as in `kernel: lanes<LANES, UNROLL>`");
  const std::string plain = sweep_with(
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
    box.write("k.yaml", std::regex_replace(sweep_with("kernel: k, grid: 1, arguments: [y]"),
                                           std::regex("length: n\\}"), "fill: x.npy, " + keys + "}"));
    return box.run({"plan", "k.yaml"});
  };
  for (const char* keys : {"shape: [4, 6]", "shape: [1, 4, 6]", "length: 24"})
    REQUIRE_STATUS(plan_with(keys), 0);
  CHECK_CONTAINS(plan_with("shape: [6, 4]").err, "buffer x is declared as 6 by 4, but");
  CHECK_CONTAINS(plan_with("shape: [24], length: 24").err, "either `length` or `shape`");
}

}  // namespace warpsweep::test
