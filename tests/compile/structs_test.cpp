// Structs that a kernel takes by value, whose layout the compiler tells.
#include <cuda.h>

#include "support/kernels.hpp"
#include "support/machine_code.hpp"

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

template <class T>
T read_at(const Argument& argument, std::size_t offset) {
  T value;
  std::memcpy(&value, &argument.bytes.at(offset), sizeof(T));
  return value;
}

}  // namespace

TEST_CASE("structs: either compiler tells the place of each member, by position and by name") {
  for (const std::string compile :
       {"compiler: nvrtc", "compiler: nvcc", "compiler: nvcc, flags: [-std=c++14]"}) {
    const Sandbox box;
    box.write("k.cu", structs);
    box.write("k.yaml",
              sweep_with("kernel: takes, grid: 1, arguments: [[7, x + 8, [1, n], 2.5, [0, 0, 9], 3, "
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
    box.write("k.yaml", sweep_with("kernel: takes, grid: 1, arguments: [" + arguments + "]"));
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
             {"{d: 1, shift: 2}, {tile: 1}",
              "no public member 'tile'; static members and bit fields do not count"},
             {"null, {bits: 1}", "no public member 'bits'; static members and bit fields do not count"},
             {"null, {i: 1, f: 2}", "argument 2's f shares its bytes with argument 2's i"},
             {"null, {i: Mode::plain}", "is a name from C++"},
             {"null, {i: 1.5}", "with the defaults, the argument '1.5' is 1.5, which does not fit"}}) {
    box.write("k.yaml", sweep_with("kernel: odd, grid: 1, arguments: [" + arguments + "]"));
    const std::string said = box.run({"plan", "k.yaml"}).err;
    CHECK_CONTAINS(said, message);
    CHECK_FALSE(has_text(said, "nvcc"));
  }
}

}  // namespace warpsweep::test
