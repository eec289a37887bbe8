// Which compiler takes a declared source, and what a build's hash follows.
#include "run/session.hpp"
#include "run/stamps.hpp"
#include "support/kernels.hpp"

namespace warpsweep::test {
namespace {

// Plans in this process, with a cache of its own.
struct Planner : Sandbox {
  Planner() { setenv("WARPSWEEP_CACHE", path("cache").c_str(), 1); }

  template <class Question>
  auto ask(const std::string& source, const Cells& changes, const Question& question) const {
    write("scale.cu", source);
    Session session({}, [](std::string_view) {}, [](std::string_view) {});
    const Plan plan = session.plan(path("s.yaml"), scale_sweep(changes)).plan;
    return question(session.builds, Job{&plan.sweep_of(0), plan.point(plan.size() - 1)});
  }
  std::string compiler(const std::string& source, const Cells& changes = {}) const {
    return ask(source, changes, [](Builds& builds, const Job& job) {
      builds.code(build_of(job));
      return split(builds.compiler_name(job.sweep->source)).at(0);
    });
  }
  Stamp stamp(const std::string& source, const Cells& changes = {}) const {
    return ask(source, changes, [](Builds& builds, const Job& job) { return Stamps(builds).portable(job); });
  }
};

}  // namespace

TEST_CASE("declared: common headers and nvcc's usual flags keep a source with NVRTC") {
  std::string source = "\xEF\xBB\xBF";
  for (const std::string& name :
       split("assert.h float.h limits.h math.h stddef.h stdint.h stdio.h stdlib.h string.h cassert cfloat "
             "climits cmath cstddef "
             "cstdint cstdio cstdlib cstring algorithm limits type_traits cuda.h cuda_runtime.h "
             "device_launch_parameters.h cuda_fp16.h mma.h cuda/std/cstdint"))
    source += fmt::format("#include <{}>\r\n", name);
  source += R"(#include "beside.h"
constexpr float masked = -HUGE_VAL, unset = NAN;
constexpr int half_of(int n) { return n / 2; }
__global__ void uses(float* y, std::uint64_t n, uint m) {
  assert(y != NULL);
  if (n == UINT64_MAX) printf("%d", INT_MAX + half_of(m));
  y[0] = std::max(std::sqrt(y[1]), -FLT_MAX) + M_PI + INFINITY + std::numeric_limits<float>::lowest() + std::is_same_v<int, int32_t>;
}
)";
  const Planner planner;
  planner.write("beside.h", "");
  CHECK(planner.compiler(source + scale_source, {{"axes: {}",
                                                  "compile: {flags: [-O3, --use_fast_math, -lineinfo, "
                                                  "-Xptxas -O2, -std=c++17, -maxrregcount=64]}"}}) ==
        "NVRTC");
  CHECK(planner.compiler(scale_source, {{"axes: {}", "axes: {T: [bfloat16]}"}}) == "NVRTC");
  // A header beside the source comes before a stand-in of its name.
  planner.write("math.h", "constexpr int own = 1;");
  CHECK(planner.compiler(std::string("#include \"math.h\"\nstatic_assert(own == 1);\n") + scale_source) ==
        "NVRTC");
}

TEST_CASE("declared: a whole program goes to nvcc, and the compiler is part of the build") {
  const Planner planner;
  const std::string program = std::string(scale_source) + R"(#include <vector>
static __constant__ float table[1000];
__global__ void unrolled(float* y) {
#pragma unroll COUNT
  for (int i = 0; i < 64; ++i) y[i] = table[i];
}
int main() { std::vector<float> x(1); twice<<<1, 1>>>(x.data(), x.data(), 1); })";
  const Cells changes{{"items: size", "items: size\n      defines: {COUNT: block.x / 64}"},
                      {"x: {type: T", "x: {symbol: table, type: T"}};
  for (int run = 0; run < 2; ++run) CHECK(planner.compiler(program, changes) == "nvcc");
  const std::string by_nvrtc = planner.stamp(scale_source).build,
                    by_nvcc = planner.stamp(program, changes).build;
  CHECK(by_nvrtc.substr(code_part(by_nvrtc).size()) != by_nvcc.substr(code_part(by_nvcc).size()));
}

TEST_CASE("declared: a row's stamp follows the source, the declaration and its files") {
  const Planner planner;
  const Stamp usual = planner.stamp(scale_source);
  CHECK(planner.stamp(scale_source + std::string("// edited")).build != usual.build);
  CHECK(planner.stamp(scale_source, {{"items: size", "items: 2 * size"}}).build != usual.build);
  CHECK(planner.stamp(scale_source, {{"length: size}", "length: size, fill: 1}"}}).build != usual.build);
  const Stamp other_default =
      planner.stamp(scale_source, {{"size: 1000", "size: 7"}, {"axes: {}", "axes: {size: 1000}"}});
  CHECK(other_default.build == usual.build);
  CHECK(other_default.problem == usual.problem);

  std::set<std::string> problems;
  for (const float value : {1.0F, 2.0F, 2.0F}) {
    write_npz(planner.path("data.npz"), {{"x", npy("<f4", std::vector(1000, value))}});
    problems.insert(planner.stamp(scale_source, {{"length: size}", "fill: data.npz:x}"}}).problem);
  }
  CHECK(problems.size() == 2);
}

TEST_CASE(
    "declared: a macro that a hidden header sets again is caught, and too much shared memory is a limit") {
  const Planner planner;
  const Cells changes{{"items: size", "items: size\n      defines: {WORDS: size}"},
                      {"axes: {}", "axes: {size: 100000}"}};
  planner.write("hidden.h", "#undef WORDS\n#define WORDS 8\n");
  CHECK_THROWS_WITH(
      planner.compiler("#define QUOTED(name) #name\n#include QUOTED(hidden.h)\n" + std::string(scale_source),
                       changes),
      doctest::Contains("inside #ifndef WORDS"));
  std::string source = scale_source;
  source.insert(source.find("  if (i < n)"),
                "__shared__ int s[WORDS]; s[i] = 1; __syncthreads(); n += s[1];");
  try {
    planner.compiler(source, changes);
    FAIL("it compiled");
  } catch (const CompileError& error) {
    CHECK(error.exceeds_limit);
    CHECK_CONTAINS(error.what(), "too much shared data");
  }
}

}  // namespace warpsweep::test
