// What the planner makes of a declaration, with the real compilers and without a GPU.
#include "support/kernels.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

struct Project : Sandbox {
  explicit Project(std::string_view source = scale_source) { write("scale.cu", source); }

  Result plan(const Cells& changes) const {
    write("s.yaml", scale_sweep(changes));
    return run({"plan", "s.yaml", "--csv"});
  }
  Rows points(const Cells& changes) const {
    const Result result = plan(changes);
    REQUIRE_STATUS(result, 0);
    return parse_csv(result.out);
  }
  void refuses(const Cells& changes, const Strings& parts) const {
    const Result result = plan(changes);
    REQUIRE_STATUS(result, 2);
    for (const std::string& part : parts) CHECK_CONTAINS(result.err, part);
  }
};

}  // namespace

TEST_CASE("declared: a wrong kernel or argument is refused at its place with the real signature") {
  for (const char* prefix : {"", "#include <iostream>\nint main() { std::cout << 1; }\n"}) {
    const Project project(prefix + std::string(scale_source));
    const std::string signature = "scale<float, 2>(float const*, float*, int)";
    project.refuses({{"scale<T, 2>", "scael<T, 2>"}},
                    {"s.yaml:9:15: error: scale.cu has no kernel 'scael<float, 2>'",
                     "template <class T, int FACTOR> scale(const T* __restrict__ x, T* y, int32_t n)"});
    project.refuses({{"scale<T, 2>", "scale<T>"}}, {"s.yaml:9:15:", "template <class T, int FACTOR> scale("});
    project.refuses({{"[x, y, size]", "[x, y]"}},
                    {"s.yaml:10:18: error: the kernel takes 3 arguments, not 2", signature});
    project.refuses({{"y: {type: T", "y: {type: int"}},
                    {"s.yaml:10:22: error: argument 2 is y, a buffer of int32", signature});
    project.refuses({{"[x, y, size]", "[x, size, y]"}},
                    {"s.yaml:10:22: error: argument 2 is the number 'size'", signature});
    project.refuses({{"scale<T, 2>", "twice"}, {"T: float", "T: double"}},
                    {"twice(float const*, float*, int)"});
    project.refuses({{"x: {type: T", "x: {symbol: table, type: T"}},
                    {"s.yaml:5:8: error: scale.cu has no variable 'table'"});
  }
}

TEST_CASE("declared: every typo of a file is reported, and nothing that only follows from one") {
  const Project project;
  const auto lines_at_fault = [&](const Cells& changes) {
    const Strings errors = those_of(split(project.plan(changes).err, '\n'),
                                    [](const auto& line) { return has_text(line, ": error: "); });
    return each_of(errors, [](const auto& line) { return split(line, ':').at(1); });
  };
  CHECK(lines_at_fault({{"parameters", "paramters"},
                        {"role: output", "role: outptu"},
                        {"scale<T", "scael<T"},
                        {"arguments", "argumnts"},
                        {"reference: plain", "reference: plian"},
                        {"axes: {}", "axes: {blok: 64}"}}) == Strings{"3", "6", "9", "10", "12", "13"});
  CHECK(lines_at_fault({{"x: {type: T, length: size", "x: {type: flaot, length: sise"},
                        {"[x, y, size]", "[xx, yy, size]"},
                        {"items: size", "items: sze"},
                        {"axes: {}", "axes: {sizes: 64}"},
                        {"samples", "sampels"}}) == Strings{"5", "5", "10", "10", "11", "13", "14"});
  CHECK(lines_at_fault({{"scale.cu", "scael.cu"}, {"axes: {}", "axes: {variant: plian, define.N: 1}"}}) ==
        Strings{"2", "13"});
  // Both sweeps take the faulty declaration, whose mistake is reported once.
  CHECK(lines_at_fault(
            {{"items: size", "items: sze"}, {"axes: {}", "sweeps: [{}, {axes: {T: [double], blok: 1}}]"}}) ==
        Strings{"11", "13"});
}

TEST_CASE("declared: a parameter may be named param") {
  const Project project;
  const Cells changes{{"T: float", "T: float, param: 5"},
                      {"[x, y, size]", "[x, y, param]"},
                      {"axes: {}", "axes: {param: [6, 7]}"}};
  CHECK(column(project.points(changes), "param.param") == Strings{"6", "7"});
  project.refuses({{"axes: {}", "axes: {param.sise: 1}"}}, {"did you mean 'size'?"});
}

TEST_CASE("declared: a mistyped element type is answered with the spelling that was meant") {
  const Project project;
  project.refuses({{"x: {type: T", "x: {type: flaot32"}}, {"did you mean 'float32'?"});
  project.refuses({{"T: float", "T: bflaot16"}, {"scale<T, 2>", "twice"}}, {"did you mean 'bfloat16'?"});
  project.refuses({{"items: size", "items: sizeof(flaot64)"}}, {"did you mean 'float64'?"});
}

TEST_CASE("declared: a typo makes a variant of another kind only if that kind's key is the nearest") {
  const Project project;
  for (const auto& [typo, meant] :
       Cells{{"shary: 0", "shared"}, {"bining: {}", "tuning"}, {"binry: k.cubin", "binary"}})
    project.refuses({{"items: size", "items: size\n      " + typo}}, {"did you mean '" + meant + "'?"});
}

TEST_CASE("declared: a symbol must hold its buffer's type, and an overloaded kernel is explained") {
  for (const char* prefix : {"", "#include <vector>\nint main() {}\n"}) {
    const Project project(prefix + std::string(scale_source) + R"(
__constant__ double wide[10][100];
__constant__ const float4 packed[250] = {};
__global__ void both(int*) {}
__global__ void both(float*) {})");
    project.refuses(
        {{"x: {type: T", "x: {symbol: wide, type: T"}},
        {"s.yaml:5:8: error: buffer x has elements of float32, but its symbol wide holds double"});
    project.points({{"x: {type: T", "x: {symbol: packed, type: T"}});
    project.refuses({{"scale<T, 2>", "both"}}, {"s.yaml:9:15: error: scale.cu has several kernels 'both'"});
  }
}

TEST_CASE("declared: a variant compiles although only another one gives a macro that the source needs") {
  const Project project(scale_source + std::string(R"(
__global__ void tiled(float* y) { y[TILE] = 0; }
#ifdef FAST
#define ONLY_IF_FAST 1
#endif
__global__ void fast(float* y) { y[0] = 1; }
#if ONLY_IF_FAST && TILE_OF_FAST != 16
#error A macro that the source can do without has leaked into another variant.
#endif)"));
  CHECK(project
            .points(
                {{"  reference:", R"(    tiled: {tuning: {N: 8}, defines: {TILE: N}, arguments: [y], grid: 1}
    fast: {defines: {FAST: 1, TILE_OF_FAST: 16}, arguments: [y], grid: 1}
  reference:)"}})
            .size() == 3);
  project.refuses({{"items: size", "items: size / define.N\n      defines: {TILE: 1}"},
                   {"axes: {}", "axes: {define.N: 1}"}},
                  {"11:14: error: the reference runs without the define axes"});
}

TEST_CASE("declared: each wrong part of a declaration is refused at its place") {
  const Project project;
  project.write("short.npy", npy<float>("<f4", {1, 2, 3}));
  const std::string items = "items: size";
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {"source: scale.cu", "source: absent.cu", "2:11: error: 'absent.cu' is not a file"},
           {"source: scale.cu", "sorce: scale.cu", "2:3: error: unknown key 'sorce'; did you mean 'source'?"},
           {"T: float", "T: [float, double]", "3:31: error: give T one default here"},
           {"T: float", "T: float, seed: 1", "3:38: error: 'seed' is the name of a built-in axis"},
           {"T: float", "T: float, m: a.npy", "a file is written as {file: PATH}"},
           {"x: {type: T", "x: {type: flaot",
            "5:15: error: unknown element type 'flaot'; did you mean 'float'?"},
           {"x: {type: T, length: size", "x: {type: T", "5:8: error: buffer x needs a `length`"},
           {"length: size}", "length: sise}", "5:26: error: unknown name 'sise'; did you mean 'size'?"},
           {"length: size}", "length: block.x}", "5:26: error: 'block.x' can differ between variants"},
           {"length: size}", "length: length(x)}", "the length of x depends on itself"},
           {"length: size}", "length: size - 2000}", "'size - 2000' is -1000, and must be a whole number"},
           {"length: size}", "length: min(size, 8)}",
            "5:36: error: a comma cut '8)' off the value before it; inside { }, put such a value in quotes"},
           {"length: size}", "length: size, fill: none.npy}", "5:38: error: 'none.npy' is not a file"},
           {"length: size}", "length: size, fill: short.npy}",
            "buffer x is declared with 1000 elements, but short.npy has 3"},
           {"length: size}", "length: size, tolerance: {absolute: 1}}",
            "5:32: error: `tolerance` does not apply"},
           {"role: output", "role: output, fill: 0", "6:52: error: an output cannot have a `fill`"},
           {"role: output", "role: output, tolerance: 1e-3", "{absolute: 1e-3} or {relative: 1e-3}"},
           {"length: size}", "length: sqrt(size)}", "5:26: error: 'sqrt' is not a function"},
           {"axes: {}", "axes: {size: 0.5}", "13:14: error: expected a whole number, found '0.5'"},
           {"role: output", "role: input", "12:14: error: no buffer has `role: output`"},
           {items, "items: [ceil_div(size, 8)]",
            "11:15: error: 'ceil_div(size' ends too soon. Inside [ ] or { }, YAML splits"},
           {items, "items: size\n      grid: 1", "8:5: error: give either `items`"},
           {items, "items: x", "11:14: error: x is a buffer, and no number"},
           {items, "items: size / define.N", "11:14: error: 'define.N' is not an axis of this sweep"},
           {items, "items: size\n      tuning: {TILE: 8}",
            "12:16: error: nothing in variant plain uses TILE"},
           {"scale<T, 2>", "scale<T, 2>(x, y)", "9:15: error:"},
           {"reference: plain", "reference: plane", "12:14: error: unknown variant 'plane'"},
           {"reference: plain", "reference: {x: short.npy}", "12:15: error: unknown output 'x'"},
           {"axes: {}", "axes: {T: [Particle]}", "'Particle' is not an element type"},
           {"axes: {}", "axes: {T: ['int; int x']}", "13:12: error: 'int; int x' is not the name of a type"},
           {"source: scale.cu", "source: scale.cu\n  extends: array_sum",
            "4:3: error: with `extends`, the other plugin supplies `parameters`"}}) {
    CAPTURE(to);
    project.refuses({{from, to}}, {message});
  }
}

TEST_CASE("declared: the axes of a point are those that affect its variant") {
  const Project project;
  const Rows rows = project.points({{"  reference:", R"(    computed:
      kernel: scale<T, N>
      tuning: {N: 2, ROWS: 4}
      arguments: [x, y, size]
      block: [32 * ROWS]
      grid: ceil_div(size, threads)
    other:
      kernel: twice
      tuning: {N: 3, FLAG: true}
      arguments: [x, y, size * FLAG]
      block: 32x8
      items: size / N
  reference:)"},
                                    {"axes: {}",
                                     "axes: {T: [float32, half], block: [64, 32x2], ROWS: [1, 2], FLAG: "
                                     "[no]}\nrequire: sizeof(T) * min(ROWS, 9) <= 4"}});
  CHECK(column(where(rows, {{"variant", "plain"}}), "param.T") == Strings{"float", "__half"});
  CHECK(column(where(rows, {{"variant", "plain"}}), "param.N") == Strings{"", ""});
  CHECK(column(where(rows, {{"variant", "computed"}}), "param.ROWS") == Strings{"1", "1", "2"});
  CHECK(column(where(rows, {{"variant", "computed"}}), "block.x") == Strings{"", "", ""});
  CHECK(only(rows, {{"variant", "computed"}, {"param.T", "float"}})["param.N"] == "2");
  const Row other = only(rows, {{"variant", "other"}, {"param.T", "float"}, {"block.y", "2"}});
  CHECK(other["param.N"] == "3");
  CHECK(other["param.FLAG"] == "0");
}

TEST_CASE("declared: the shipped examples plan, and an extended plugin keeps its own axes") {
  const Sandbox box;
  for (const char* name : {"flip", "blur", "wide_bins", "rms_norm", "dot"})
    REQUIRE_STATUS(box.run({"plan", example(name)}), 0);
  const Rows rows = csv_of(box, {"plan", example("own_sum"), "--csv", "--set", "variant=grid2d,own", "--set",
                                 "width=64,128", "--set", "ITEMS=2"});
  CHECK(column(rows, "plugin") == Strings(3, "array_sum"));
  CHECK(column(rows, "param.width") == Strings{"64", "128", ""});
  CHECK(column(rows, "param.ITEMS") == Strings{"", "", "2"});

  // The extended plugin's CPU variant gives what it gives by itself.
  REQUIRE_STATUS(
      box.run({"run", example("own_sum"), "--device", "cpu", "--set", "size=999", "-o", "own.csv"}), 0);
  const Row alone = only(box.measure("plugin: array_sum\naxes: {variant: cpu, size: 999}"));
  for (const std::string_view name : {"status", "point", "problem", "answer"})
    CHECK(only(box.rows("own.csv"))[name] == alone[name]);
  CHECK_CONTAINS(box.read("own.meta.json"), R"("array_sum": "NVRTC 1)");
}

TEST_CASE("declared: an abbreviation is taken for the name that it shortens") {
  const Project project;
  project.refuses({{"role: output", "role: out"}}, {"did you mean 'output'?"});
  project.refuses({{"T: float", "T: float, rows: 1, columns: 2"}, {"length: size", "length: cols"}},
                  {"did you mean 'columns'?"});
}

TEST_CASE("declared: a key, a block or an operator in the wrong place is told where it goes") {
  const Project project;
  project.refuses({{"  reference:", "reference:"}},
                  {"s.yaml:12:1: error: 'reference' belongs under `plugin:`"});
  project.refuses({{"axes: {}", "axes: {search.points: 5}"}}, {"not an axis; set it under `search:`"});
  project.refuses({{"axes: {}", "axes: {max_time: 1s}"}}, {"not an axis; set it under `measure:`"});
  project.refuses({{"items: size", "items: size\n      block: [128, 256]"}},
                  {"s.yaml:12:14: error: this is one block of 128x256 threads", "go under `axes`"});
  project.refuses({{"axes: {}", "require: threads & (threads - 1) == 0"}}, {"2^30 % n == 0"});
  CHECK(column(project.points({{"axes: {}", "axes: {block: [64, 96]}\nrequire: 2^30 % threads == 0"}}),
               "block.x") == Strings{"64"});
}

TEST_CASE("declared: an output that no kernel can write is warned of") {
  const Project project;
  CHECK_CONTAINS(project.plan({{"[x, y, size]", "[y, x, size]"}}).err,
                 "s.yaml:10:18: variant plain passes the output y only to pointers to const");
  CHECK(project.plan({}).err.find("warning") == std::string::npos);
}

TEST_CASE("declared: whoever runs a plain kernel's file is led to a sweep file that declares it") {
  const Project project;
  for (const char* command : {"run scale.cu", "check scale.cu", "plugins scale.cu"}) {
    const Result result = project.run(split(command));
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, "`warpsweep new NAME --from scale.cu` drafts a sweep file");
  }
  project.points({});
  CHECK_CONTAINS(project.run({"plugins", "s.yaml"}).err, "`warpsweep plan s.yaml` shows");
  const Result result = project.execute({"env", "CUDA_VISIBLE_DEVICES=", program(), "run", "s.yaml"});
  REQUIRE_STATUS(result, 3);
  CHECK(result.err.find("--device cpu") == std::string::npos);
}

TEST_CASE(
    "declared: variants of plain kernels share a build, and a misspelt one is refused at its own place") {
  const Project project(scale_source + std::string("__global__ void zero(float* y) { *y = 0; }"));
  const auto plan_with = [&](const std::string& second) {
    project.write(
        "s.yaml",
        scale_sweep({{"scale<T, 2>", "twice"},
                     {"  reference:", "    " + second + ": {arguments: [y], grid: 1}\n  reference:"}}));
    return project.execute(
        {"env", "WARPSWEEP_CACHE=" + project.path("cache").string(), program(), "plan", "s.yaml"});
  };
  REQUIRE_STATUS(plan_with("zero"), 0);
  CHECK(std::ranges::count_if(
            fs::directory_iterator(project.path("cache")),
            [](const fs::directory_entry& each) { return each.path().extension() == ".module"; }) == 1);
  const Result result = plan_with("zeor");
  REQUIRE_STATUS(result, 2);
  CHECK_CONTAINS(result.err, "s.yaml:12:5: error: scale.cu has no kernel 'zeor'");
  CHECK(result.err.find("error:") == result.err.rfind("error:"));
}

TEST_CASE(
    "declared: plan counts the valid points of a search, and says where a rule on blocks does not apply") {
  const Project project;
  project.write(
      "s.yaml",
      scale_sweep(
          {{"  reference:",
            "    twice: {tuning: {W: 8}, block: [32, W], arguments: [x, y, size], items: size}\n  "
            "reference:"},
           {"axes: {}", "axes: {block: [64, 128, 256], W: [1, 32]}\nrequire: threads <= 128\nsearch: 3"}}));
  const Result result = project.run({"plan", "s.yaml"});
  REQUIRE_STATUS(result, 0);
  const Strings lines = split(result.out, '\n');
  CHECK(lines.at(0).ends_with("combinations  valid"));
  CHECK(lines.at(1).ends_with(" 5      4"));
  CHECK(lines.at(2) ==
        "require threads <= 128 (line 15) does not apply where the variant chooses its own block: twice");
}

}  // namespace warpsweep::test
