// Variants whose code is a given cubin.
#include <cstring>

#include "compile/given_cubin.hpp"
#include "support/application.hpp"
#include "support/machine_code.hpp"

namespace warpsweep::test {
namespace {

std::string binary_sweep(const std::string& keys) {
  return fmt::format(
      "plugin:\n  name: given\n  parameters: {{n: 64}}\n  buffers:\n    x: {{type: float, length: n}}\n"
      "    y: {{type: float, length: n, role: output}}\n  variants:\n    v: {{binary: kernels.cubin, {}}}\n  "
      "reference: v\n",
      keys);
}

}  // namespace

TEST_CASE("binary: a cubin of any architecture tells its kernels' parameters, and its variables") {
  const ApplicationBox box;
  box.write(
      "kernels.cu",
      box.read("kernels.cu") +
          "namespace { __device__ int* inner = first_row; }\n"
          "namespace outer { __global__ void deep(int (*rows)[2], bool b) { rows[0][b] = *inner++; } }\n");
  for (const std::string flag : {"-arch=sm_75", "-arch=sm_80", "-arch=sm_90", "-G"}) {
    INFO(flag);
    box.compile("kernels.cubin", {flag});
    const std::string image = box.read("kernels.cubin");
    const GivenCubin cubin(image, "");
    const auto sizes = [&](const char* name) {
      return each_of(find_named(cubin.kernels, name)->parts, &Module::Part::bytes);
    };
    CHECK(sizes("scale<double, 2>") == std::vector<std::size_t>{8, 8, 4, 8});
    CHECK(sizes("plain") == std::vector<std::size_t>{8, 8, 8, 4, 1});
    CHECK(sizes("sum_rows") == std::vector<std::size_t>{40});
    CHECK(each_of(find_named(cubin.kernels, "outer::deep")->parts, &Module::Part::type) ==
          Strings{"int (*) [2]", "bool"});
    if (flag != "-G")
      CHECK(names_of(those_of(cubin.kernels, &GivenCubin::Kernel::reads_textures)) == Strings{"sample"});
    CHECK(find_named(cubin.variables, "first_row")->start == std::string_view("\1\0\0\0", 4));
    const Strings linked = names_of(those_of(cubin.variables, &GivenCubin::Variable::is_linked));
    CHECK(std::ranges::is_permutation(linked, Strings{"inner", "total"}));
  }
}

TEST_CASE("binary: a cubin with any byte changed is read or refused") {
  const ApplicationBox box;
  const std::string whole = box.read("kernels.cubin");
  std::size_t refused = 0;
  std::mt19937_64 random(1);
  for (int turn = 0; turn < 3000; ++turn) {
    std::string image = whole;
    image[random() % image.size()] = static_cast<char>(random());
    try {
      const GivenCubin cubin(image, "");
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
}

TEST_CASE("binary: values are placed by their bytes, in a given kernel and in a compiled one") {
  const ApplicationBox box;
  const std::string launch =
      "kernel: sum_rows, grid: 1, arguments: [{8: y + 2, 16: -n, 20: 0.5, 32: 0xfffffffe}]";
  for (const std::string& text : {binary_sweep(launch), sweep_with(launch)}) {
    box.write("k.cu", box.read("kernels.cu"));
    box.write("k.yaml", text);
    const Argument argument = BuiltSweep(box, "k.yaml").launch(0).arguments.at(0);
    const std::array<int, 10> words{0, 0, 0, 0, -64, 0x3F000000, 0, 0, -2, 0};
    CHECK(std::ranges::equal(argument.bytes, std::as_bytes(std::span(words))));
    CHECK(argument.pointers.at(0).offset == 8);
    CHECK(argument.pointers.at(0).address.offset == 8);
  }
}

TEST_CASE("binary: a template's instances can be tuned, and a new cubin makes the rows stale") {
  const ApplicationBox box;
  box.write("k.yaml",
            binary_sweep("kernel: 'scale<float,F>', tuning: {F: 3}, arguments: [x, y, n, 1], items: n"));
  BuiltSweep before(box, "k.yaml");
  CHECK(before.launch(0).kernel.symbol == "_Z5scaleIfLi3EEvPKT_PS0_iS0_");
  CHECK(before.builds.files(before.build(0)) == std::set{fs::canonical(box.path("kernels.cubin"))});
  const std::string hash = before.builds.hash(before.build(0));
  box.compile("kernels.cubin", {"-G"});
  BuiltSweep after(box, "k.yaml");
  CHECK(after.builds.hash(after.build(0)) != hash);
}

TEST_CASE("binary: a mistake is named at its place") {
  const ApplicationBox box;
  for (const auto& [keys, cause] :
       Cells{{"kernel: scale, grid: 1", "kernels.cubin has no kernel 'scale'\n  it has "},
             {"kernel: add, grid: 1, arguments: [x, y]", "its signature is add(float const*, float*, int)"},
             {"kernel: add, grid: 1, arguments: [x, n, y]",
              "argument 2 is the number 'n', but the kernel takes float* there"},
             {"kernel: plain, grid: 1, arguments: [x, y, n, x, 1]", "the kernel takes 4 bytes there"},
             {"kernel: sum_rows, grid: 1, arguments: [{sums: y}]", "place them by their bytes"},
             {"kernel: sum_rows, grid: 1, arguments: [{36: y}]",
              "the value at argument 1's byte 36 does not fit"},
             {"kernel: sum_rows, grid: 1, arguments: [{8: y, 12: 1}]",
              "byte 12 shares its bytes with argument 1's byte 8"},
             {"kernel: sum_rows, grid: 1, arguments: [{8: y, sums: 1}]", "'sums' is not a number of bytes"},
             {"kernel: sum_rows, grid: 1, arguments: [{8: [1]}]", "has no members"},
             {"kernel: idle, grid: 1, arguments: [y], defines: {A: 1}", "takes no `defines`"},
             {"launches: [{kernel: idle, grid: 1, arguments: [y], defines: {A: 1}}]", "takes no `defines`"},
             {"kernel: idle, grid: 1, arguments: [y], tuning: {A: 1}", "nothing in variant v uses A"}}) {
    box.write("k.yaml", binary_sweep(keys));
    const Result result = box.run({"plan", "k.yaml"});
    REQUIRE_STATUS(result, 2);
    CHECK(result.err.starts_with("k.yaml:8:"));
    CHECK_CONTAINS(result.err, cause);
  }
  box.write("k.yaml", binary_sweep("kernel: idle, grid: 1, arguments: [y]") + "compile: {commands: .}");
  CHECK_CONTAINS(box.run({"plan", "k.yaml"}).err, "the flags of a `source`, and this plugin has none");
  box.write("k.yaml", binary_sweep("kernel: idle, grid: 1, arguments: [y]"));
  box.write("kernels.cubin", box.read("kernels.cu"));
  CHECK_CONTAINS(box.run({"plan", "k.yaml"}).err, "kernels.cubin is not a cubin");
}

}  // namespace warpsweep::test
