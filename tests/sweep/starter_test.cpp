// The draft of `new --from` is right, or it is refused until it has been filled in.
#include "sweep/starter.hpp"

#include "support/kernels.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

void check_draft(const std::string& source, const Strings& parts, bool has_blanks = false) {
  const std::string draft = starter_sweep("own", "k.cu", source);
  for (const std::string& part : parts) CHECK_CONTAINS(draft, part);
  CHECK_MESSAGE(has_text(draft, draft_blank) == has_blanks, draft);
}

}  // namespace

TEST_CASE("new --from: a first matrix product gets its inputs, its shapes, its reference and its tile") {
  const Sandbox box;
  box.write("it's here/k.cu",
            "\xEF\xBB\xBF#include <iostream>\n#include \"kernels.cuh\"\nint main() { std::cout << 1; }");
  box.write("it's here/kernels.cuh", first_product_source);
  REQUIRE_STATUS(box.run({"new", "mine", "--from", "it's here/k.cu"}), 0);
  for (const char* part : {"a: {type: float, shape: [m, k]}", "b: {type: float, shape: [k, n]}",
                           "c: {type: float, shape: [m, n], role: output}", "baseline:\n      # simple(",
                           "block: [SIDE, SIDE]", "items: [n, m]", "SIDE: [8, 16, 32]"})
    CHECK_CONTAINS(box.read("mine/mine.yaml"), part);
  CHECK(column(where(csv_of(box, {"plan", "mine/mine.yaml", "--csv"}), {{"variant", "tiled"}}),
               "param.SIDE") == Strings{"8", "16", "32"});

  box.write("host.cu", "int main() {}");
  CHECK_CONTAINS(box.run({"new", "other", "--from", "host.cu"}).err, "defines a __global__ function");
  CHECK_FALSE(box.has("other"));
}

TEST_CASE("new --from: it reads the usual ways to index and to write a buffer") {
  check_draft(R"(__global__ void axpy(int n, float a, float* x, float* y) {
    for (size_t i = threadIdx.x + (size_t)blockDim.x * blockIdx.x; i < n; i += blockDim.x * gridDim.x) y[i] += a * x[i]; })",
              {"n: 2^20", "x: {type: float, length: n}", "y: {type: float, length: n, role: in-out}",
               "items: [n]", "block: [128, 256, 512]"});
  check_draft(R"(#define N 4096
    #define THREADS 128
    __global__ void total(float in[], float* sum) {
      __shared__ float parts[THREADS];
      const int t = threadIdx.x, i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
      parts[t] = i < N ? in[i] : 0;
      if (t == 0) atomicAdd(sum, parts[0]); })",
              {"in: {type: float, length: 4096}", "sum: {type: float, length: 1, role: in-out, fill: 0}",
               "block: [THREADS]", "THREADS: [64, 128, 256]"});
  check_draft(
      R"(template <typename T, int UNROLL> __global__ void turn(const T* in, T* out, unsigned w, unsigned h) {
      const size_t x = size_t{blockIdx.x} * blockDim.x + threadIdx.x, y = size_t(blockIdx.y) * blockDim.y + threadIdx.y;
      if (x >= w || y >= h) return;
      const size_t from = y * w + x;
      out[h * x + y] = in[from]; }
    void host() { turn<double, 4><<<1, 1>>>(0, 0, 1, 1); })",
      {"T: double", "tuning: {UNROLL: 4}", "in: {type: T, shape: [h, w]}",
       "out: {type: T, shape: [w, h], role: output}", "items: [w, h]"});
}

TEST_CASE("new --from: it guesses nothing that would overrun a buffer or leave a result unchecked") {
  const auto kernel = [](const char* parameters, const char* body) {
    return fmt::format(
        "__global__ void k({}, int n) {{ int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) {{ {} }} "
        "}}\n",
        parameters, body);
  };
  check_draft(kernel("const float* a, float* d", "d[i] = a[i + 1] - a[i];"),
              {"a: {type: float, length: FILL_IN}"}, true);
  check_draft(kernel("const float* a, float* d",
                     "d[i] = a[i] + (i + 1 < n ? a[i + 1] : 0) + (i > 0 ? a[i - 1] : 0);"),
              {"a: {type: float, length: n}"});
  check_draft(kernel("float2* p", "float2& own = p[i]; own.x += 1;"), {"role: FILL_IN"}, true);
  check_draft(kernel("const int* a, int* least", "atomicMin(least, a[i]);"), {"role: in-out, fill: FILL_IN"},
              true);
  check_draft(kernel("float* y", "y[i] = threadIdx.y;"), {"block: FILL_IN"}, true);
  check_draft("#define R 3\n__constant__ float v[2 * R + 1][2];\n__constant__ int one = 1;\n" +
                  kernel("float* y", "y[i] = v[0][0];"),
              {"v: {type: float, length: (2*3+1) * (2), symbol: v}\n  variants"});
  check_draft(
      kernel("float* a, float* c", "c[i] = a[i];") + "__global__ void turned(float* c, float* a, int n) {}",
      {"takes other arguments: turned("});
}

TEST_CASE("new --from: what the source does not show is left blank, and plan refuses each blank") {
  check_draft(R"(__global__ void halves(float* x, float* y, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i] + x[i + n]; })",
              {"x: {type: float, length: FILL_IN}"}, true);
  const Sandbox box;
  box.write("k.cu", R"(// __global__ void in_a_comment(int* x) {}
#if 0
__global__ void switched_off(int* x) {}
#endif
struct Options { int a; };
namespace outer { namespace {
__global__ void declared_only(int*);
template <int LANES, bool WRAP = true>
static __global__ void __launch_bounds__(256, (2)) rows(float* x, int block, Options options) {
  extern __shared__ float sums[];
  float* row = x + blockIdx.x * block;
  char c = '}';
}
} }
__global__ void nothing(void) {})");
  REQUIRE_STATUS(box.run({"new", "mine", "--from", "k.cu"}), 0);
  for (const char* part : {"kernel: outer::rows<LANES, WRAP>", "tuning: {LANES: FILL_IN, WRAP: true}",
                           "length: FILL_IN, role: FILL_IN", "[x, block_, FILL_IN]", "grid: FILL_IN",
                           "shared: FILL_IN", "Left out, since it takes other arguments: nothing()"})
    CHECK_CONTAINS(box.read("mine/mine.yaml"), part);
  const Result result = box.run({"plan", "mine/mine.yaml"});
  REQUIRE_STATUS(result, 2);
  CHECK(std::ranges::count_if(split(result.err, '\n'), [](const std::string& line) {
          return has_text(line, "error: replace FILL_IN");
        }) == 8);
}

TEST_CASE("new --from: --kernel drafts one that would be left out, with its rivals") {
  const Sandbox box;
  box.write("k.cu", R"(
__global__ void clear(float* x) { x[threadIdx.x] = 0; }
__global__ void set(float* x) { x[threadIdx.x] = 1; }
namespace filters { __global__ void smooth(const float* x, float* y) { y[threadIdx.x] = (x[0] + x[1]) / 2; } }
__global__ void copy(const float* x, float* y) { y[threadIdx.x] = x[0]; })");
  REQUIRE_STATUS(box.run(split("new usual --from k.cu")), 0);
  for (const char* part : {"kernel: set\n", "other arguments: copy(", "if --kernel names it"})
    CHECK_CONTAINS(box.read("usual/usual.yaml"), part);
  REQUIRE_STATUS(box.run(split("new in/named --from k.cu --kernel smooth")), 0);
  for (const char* part :
       {"source: '../../k.cu'", "kernel: filters::smooth\n", "kernel: copy\n", "other arguments: set("})
    CHECK_CONTAINS(box.read("in/named/named.yaml"), part);

  CHECK_CONTAINS(box.run(split("new wrong --from k.cu --kernel cleer")).err, "did you mean 'clear'?");
  CHECK_CONTAINS(box.run(split("new wrong --kernel smooth")).err, "--kernel needs --from");
  CHECK_FALSE(box.has("wrong"));
}

TEST_CASE("new --from: kernels of one name in several namespaces are told apart") {
  const std::string source = R"(
__global__ void scale(float* x, int n) {}
namespace a { __global__ void scale(float* x) {} template <int N> __global__ void tiled(int* x) {} }
namespace b { __global__ void scale(float* x) {} __global__ void shift(char* x) {} }
namespace c { __global__ void scale(float* x) {} __global__ void shift(char* x) {} })";
  const auto draft = [&](const char* kernel) { return starter_sweep("own", "k.cu", source, kernel); };
  CHECK_CONTAINS(draft("scale"), "kernel: scale\n");
  CHECK_CONTAINS(draft("tiled<32>(int*)"), "kernel: a::tiled<N>\n");
  for (const char* part : {"kernel: a::scale\n", "kernel: b::scale\n", "c_scale:\n", "kernel: c::scale\n"})
    CHECK_CONTAINS(draft("c::scale"), part);
  CHECK_THROWS_WITH(draft("shift"), "'shift' may mean b::shift or c::shift; give its namespace");
}

TEST_CASE("new --from: an #if 0 ends at its own next branch") {
  CHECK(names_of(find_kernels(R"(#if 0
#ifdef A
#else
#endif
__global__ void first() {}
#elif 0
__global__ void second() {}
#elif B
__global__ void third() {}
#endif
__global__ void fourth() {})")) == Strings{"third", "fourth"});
}

}  // namespace warpsweep::test
