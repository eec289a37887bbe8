// One-file plugins. Each build takes seconds, so each test shows several things.
#include "compile/flags.hpp"
#include "support/kernels.hpp"

namespace warpsweep::test {
namespace {

// Its answer is TEXT and a static of an inline function, which two builds must not share.
constexpr const char* plugin_source = R"(#include <warpsweep/plugin.hpp>
#include "near.h"
#include <far.h>
#ifndef N
#define N 1
#endif
#define SPELL_(...) #__VA_ARGS__
#define SPELL(...) SPELL_(__VA_ARGS__)
static_assert(N != 13, "unlucky");
// UNUSED is named only in this comment.
inline int first_seen(int value) { static const int first = value; return first; }
WARPSWEEP_PLUGIN(own, "") {
  plugin.define_changes_problem("N");
  plugin.answer([](const warpsweep::Host&) { return std::to_string(first_seen(N) + NEAR + FAR) + " " SPELL(TEXT); });
  plugin.cpu_variant("cpu", [](const warpsweep::Host&) {});
  if (N == 7) plugin.size("elements", 1);
  if (N == 5) __builtin_trap();
})";

}  // namespace

TEST_CASE("compile: defines and paths reach the compiler as typed and builds are cached") {
  Sandbox box;
  const fs::path folder = "it's a \"$(touch pwned)\", `touch pwned`";
  box.environment["WARPSWEEP_CACHE"] = box.environment["TMPDIR"] = box.path(folder);
  box.write(folder / "own $(touch pwned).cu", plugin_source);
  box.write(folder / "near.h", "#define NEAR 100");
  box.write(folder / "a, $(b)/far.h", "#define FAR 1000");
  box.write(folder / "s.yaml", R"yaml(
plugin: own $(touch pwned).cu
compile: {flags: ["-I a, $(b)", -O1, -lineinfo, -link, "-DTEXT=$(touch pwned), x"]}
axes: {define.N: [2, 13, 7, 5, 3, 99]}
require: define.N < 99
measure: {samples: 1})yaml");
  const auto run = [&](const Strings& more) {
    Strings words{"run", folder / "s.yaml", "-o", "out.csv"};
    words.insert(words.end(), more.begin(), more.end());
    return box.run(words);
  };
  REQUIRE_STATUS(run({}), 1);
  const Rows rows = box.rows();
  CHECK(column(rows, "status") == Strings{"unchecked", "failed", "failed", "failed", "unchecked"});
  CHECK(column(rows, "answer") == Strings{"1102 $(touch pwned), x", "", "", "", "1103 $(touch pwned), x"});
  CHECK_CONTAINS(rows.at(1)["message"],
                 "own $(touch pwned).cu(9): error: static assertion failed with \"unlucky\"");
  CHECK_CONTAINS(rows.at(2)["message"], "declares other parameters");
  CHECK_CONTAINS(rows.at(3)["message"], "while loading the plugin");
  for (const auto& file : fs::recursive_directory_iterator(box.path()))
    CHECK(file.path().filename() != "pwned");

  const Result again = run({"--fresh", "--set", "define.N=2,3"});
  REQUIRE_STATUS(again, 0);
  CHECK(again.err.find("compiling") == std::string::npos);
  CHECK_CONTAINS(run({"--set", "define.UNUSED=1"}).err, "never mentions 'UNUSED'");

  box.write(folder / "a, $(b)/far.h", "#define FAR 2000");
  REQUIRE_STATUS(run({"--set", "define.N=2"}), 0);
  CHECK(only(box.rows(), {{"define.N", "2"}})["answer"] == "2102 $(touch pwned), x");
}

TEST_CASE("compile: the cache survives a kill and two runs at once and an unguarded default is replaced") {
  const Sandbox box;
  REQUIRE_STATUS(box.run({"new", "demo"}), 0);
  box.write("demo/demo.cu", "#define TILE 8\nstatic_assert(TILE != 16, \"it has the point's value\");\n" +
                                box.read("demo/demo.cu"));
  const auto start = [&](const char* output) {
    return box.start({"run", "demo/demo.yaml", "--device", "cpu", "-o", output});
  };
  const auto killed = start("killed.csv");
  REQUIRE(eventually([&] { return box.read("started.log").find("compiling") != std::string::npos; }));
  killed->kill();
  const std::array runs{start("one.csv"), start("other.csv")};
  for (const auto& run : runs) CHECK(run->wait_for(std::chrono::minutes(5)).value().succeeded());
  check_all(box.rows("one.csv"), "ok");
  check_all(box.rows("other.csv"), "ok");

  box.write("demo/demo.yaml", box.read("demo/demo.yaml") + "\ncompile: {flags: [-w]}\n");
  const Result result = box.run({"run", "demo/demo.yaml", "--device", "cpu", "--set", "define.TILE=16"});
  REQUIRE_STATUS(result, 1);
  CHECK_CONTAINS(result.err, "it has the point's value");
}

TEST_CASE("compile: a source or a flag that cannot work is an error in the sweep") {
  const Sandbox box;
  box.write("bad.cu", "#include <absent.h>");
  for (const auto& [yaml, message] :
       Cells{{"plugin: bad.cu", "bad.cu:1:10: fatal error: absent.h"},
             {"plugin: bad", "write 'bad.cu'"},
             {"plugin: none.cu", "there is no file 'none.cu'"},
             {"plugin: bad.cu\ncompile: {flags: ['-O$(x)']}", "would hand to a shell"},
             {"plugin: bad.cu\ncompile: {flags: [-Xcompiler=-I/usr]}",
              "give -I FOLDER or -include FILE to nvcc itself"},
             {"plugin: bad.cu\ncompile: {flags: [-Inowhere]}", "'nowhere'"}}) {
    const Result result = box.sweep(yaml);
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, message);
  }
}

TEST_CASE("compile: a CUDACXX that does not run is not passed over") {
  Sandbox box;
  box.write("a.cu", "");
  box.environment["CUDACXX"] = box.path("absent");
  const Result result = box.sweep("plugin: a.cu");
  REQUIRE_STATUS(result, 3);
  CHECK_CONTAINS(result.err, "CUDACXX names");
  CHECK_CONTAINS(box.run({"run", "a.cu"}).err, "give a sweep file");
}

TEST_CASE("compile: flags are split as people mean them") {
  const auto flags_of = [](const Strings& typed) { return read_flags({.flags = typed}); };
  CHECK(flags_of({"-DX=(N -M)", "-DY=\"a -b\" -DZ"}).defines ==
        Defines{{"X", "(N -M)"}, {"Y", "\"a -b\""}, {"Z", "1"}});
  for (const Strings& typed : {Strings{"-Xcompiler -DFOO -O1"}, Strings{"-Xcompiler", "-DFOO", "-O1"}}) {
    CHECK(flags_of(typed).options == Strings{"-Xcompiler=-DFOO", "-O1"});
    CHECK(flags_of(typed).defines.empty());
  }
  for (const Strings& typed : {Strings{"-gencode arch=compute_90,code=[sm_90,compute_90]"},
                               Strings{"-gencode=arch=compute_90", "code=[sm_90,compute_90]"}})
    CHECK(flags_of(typed).targets.options() == Strings{"-gencode=arch=compute_90,code=[sm_90,compute_90]"});
  CHECK(flags_of({"-arch", "sm_90a"}).targets.architecture == "sm_90a");
  CHECK_THROWS_AS(flags_of({"-gencode=$(x)"}), InputError);
}

TEST_CASE("compile: a type is an axis, vectors are checked by component, and __FILE__ is the real path") {
  const Sandbox box;
  box.write("own.cu", R"(#include <warpsweep/plugin.hpp>
#ifndef REAL
#define REAL float
#endif
__global__ void hopper() { asm volatile("wgmma.fence.sync.aligned;"); }
WARPSWEEP_PLUGIN(own, "") {
  auto x = plugin.input<REAL>("x").from(plugin.file("data", ""));
  auto y = plugin.output<float4>("y", 3).tolerance({.absolute = 0.1});
  auto error = plugin.parameter("error", 0.0F, "").tunes();
  plugin.reference([=](const warpsweep::Host& at) { at[y][2].z = float(at[x][1]); });
  plugin.answer([=](const warpsweep::Host& at) { return std::to_string(at[x].size_bytes()) + " " __FILE__; });
  plugin.cpu_variant("cpu", [=](const warpsweep::Host& at) {
    for (float4& each : at[y]) each = {};
    at[y][2].z = float(at[x][1]) + at[error];
  });
})");
  write_npz(box.path("d.npz"), {{"single", npy<float>("<f4", {6, 7})}, {"wide", npy<double>("<f8", {6, 7})}});
  const std::string sweep =
      "plugin: own.cu\naxes: {define.REAL: [float, double], data: ['d.npz:single', 'd.npz:wide'], error: "
      "[0.05, 1]}\nzip: [define.REAL, data]\nmeasure: {samples: 6}\n";
  box.write("plain.yaml", sweep);
  if (!has_gpu()) REQUIRE_STATUS(box.run({"plan", "plain.yaml"}), 0);
  const Rows rows = box.measure(sweep + "compile: {flags: [-arch=sm_90a]}", 1);
  CHECK(column(rows, "status") == Strings{"ok", "wrong", "ok", "wrong"});
  CHECK(rows[0]["answer"] == "8 " + fs::canonical(box.path("own.cu")).string());
  CHECK(rows[2]["answer"].starts_with("16 "));
  CHECK_CONTAINS(rows[3]["message"], "y[2].z: expected 7, got 8");
  const std::string table = box.run({"best", "out.csv"}).out;
  for (const char* problem : {"define.REAL=float", "define.REAL=double"}) CHECK_CONTAINS(table, problem);
}

TEST_CASE("new: it refuses a bad name and overwrites nothing") {
  const Sandbox box;
  box.write("mine/mine.cu", "precious");
  REQUIRE_STATUS(box.run({"new", "mine"}), 2);
  REQUIRE_STATUS(box.run({"new", "my-kernel"}), 2);
  CHECK(box.read("mine/mine.cu") == "precious");
}

TEST_CASE("check: it finds faults on the CPU and passes the families") {
  const Sandbox box;
  box.write("s.yaml", "plugin: cpu_faults\naxes: {fault: [none, skip_last]}");
  const Result result = box.run({"check", "s.yaml"});
  REQUIRE_STATUS(result, 1);
  CHECK_CONTAINS(result.err, "10 ok, 10 wrong");
  CHECK_CONTAINS(result.err, "9 more like this: wrong: cpu_faults cpu: ");
  CHECK(split(result.err, '\n').size() <= 4);
  for (const char* family : {"array_sum", "bitmap", "mangle", "string_match", "subset_sum"})
    REQUIRE_STATUS(box.run({"check", family}), 0);
  CHECK_FALSE(box.has("results"));
}

TEST_CASE("compile: the shipped C++ examples plan") {
  for (const std::string name : {"saxpy", "transpose", "histogram", "half_gemm"})
    REQUIRE_STATUS(
        Sandbox().run({"plan", fs::path(SOURCE_FOLDER) / "experiments" / name / (name + ".yaml"), "--count"}),
        0);
}

TEST_CASE("compile: saxpy is a whole plugin in 25 lines") {
  CHECK(std::ranges::count(read_file(fs::path(SOURCE_FOLDER) / "experiments/saxpy/saxpy.cu"), '\n') <= 25);
}

TEST_CASE(
    "compile: scratch that is taken inside a launch fails the point, and a quote in a character is no text") {
  const Sandbox box;
  box.write("greedy.cu", R"(#include <warpsweep/plugin.hpp>
#if '"' && COUNT
#endif
WARPSWEEP_PLUGIN(greedy, "") { plugin.cpu_variant("cpu", [](const warpsweep::Host& at) { at.scratch<int>(1); }); })");
  const Row row = only(box.measure("plugin: greedy.cu\naxes: {variant: cpu, define.COUNT: 1}", 1));
  CHECK(row["status"] == "failed");
  CHECK_CONTAINS(row["message"], "scratch can only be taken while a variant prepares");
}

}  // namespace warpsweep::test
