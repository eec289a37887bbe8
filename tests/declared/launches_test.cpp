// What a declaration comes to at a point. None of this needs a GPU or a compiler.
#include "declared/launches.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <cstring>
#include <random>

#include "support/kernels.hpp"
#include "support/planning.hpp"
#include "worker/gpu/elements.hpp"

namespace warpsweep::test {
namespace {

// A sweep whose one variant has these keys, of a kernel that the toy compiler knows.
std::string declaring(const Sandbox& box, const std::string& keys, const std::string& rest = "") {
  return fmt::format(R"(plugin:
  source: '{}'
  parameters: {{n: 1000, m: 70, FLAG: true, T: float, alpha: 0.5}}
  buffers: {{x: {{type: float, shape: [m, n]}}, y: {{type: float, length: n, role: output}}}}
  variants: {{v: {{{}}}}}
{})",
                     box.write("scale.cu", "").string(), keys, rest);
}

// The launch at the sweep's first point. `third` replaces the type of a toy kernel's third parameter.
Launch first_launch(const std::string& keys, const std::string& rest = "", const std::string& third = "") {
  const Sandbox box;
  const Plan plan = plan_toy(declaring(box, keys, rest)).plan;
  const Declaration& declaration = plan.sweeps[0].source.declaration;
  const DeclaredLaunch& launch = declaration.variants[0].launches[0];
  Scope scope(declaration, plan.point(0), "", 10);
  Module::Kernel kernel = toy_kernel(scope.kernel_of(launch));
  if (!third.empty()) kernel.parameters.at(2) = {third, find_data_type(third)->bytes()};
  return launch_of(launch, {.kernels = {kernel}}, scope);
}

// A tensor map of the 70 by 1000 floats of x, or of a view of them.
TensorMap map_with(const std::string& keys, const std::string& rest = "") {
  return first_launch("kernel: scale_map, grid: 1, tuning: {B: 8}, shared: B, arguments: [{tensor_map: " +
                          keys + "}, y]",
                      rest)
      .arguments[0]
      .maps.at(0)
      .map;
}

std::string geometry(const std::string& keys, const std::string& rest = "") {
  const Launch launch = first_launch("kernel: scale, arguments: [x, y, n], " + keys, rest);
  return fmt::format("{} of {}, {}", to_string(launch.grid), to_string(launch.block), launch.shared_bytes);
}

template <class T>
std::vector<std::byte> bytes_in(T value) {
  std::vector<std::byte> bytes(sizeof(T));
  std::memcpy(bytes.data(), static_cast<const void*>(&value), sizeof(T));
  return bytes;
}

// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
std::string random_expression(std::mt19937& random, int depth) {
  const auto one_of = [&](const Strings& all) { return all[random() % all.size()]; };
  if (depth == 0)
    return one_of({"n",
                   "M",
                   "alpha",
                   "FLAG",
                   "true",
                   "false",
                   "threads",
                   "block",
                   "block.y",
                   "sizeof(T)",
                   "sizeof(double2)",
                   "(60%)",
                   "1/2",
                   "3",
                   "0",
                   "2.5",
                   "1Ki",
                   "(T == 'float16')",
                   "(FLAG == true)",
                   "(block == '8x4')",
                   "define.TILE",
                   "(define.TILE == true)"});
  const std::string left = random_expression(random, depth - 1);
  const std::string right = random_expression(random, static_cast<int>(random() % depth));
  if (random() % 4 == 0) return fmt::format("{}({}, {})", one_of({"min", "max", "ceil_div"}), left, right);
  return fmt::format("({} {} {})", left, one_of({"+", "-", "*", "/", "%", "<", "==", "and", "or"}), right);
}

}  // namespace

TEST_CASE("launches: the grid covers the items, by the block or by what a block handles") {
  CHECK(geometry("items: n") == "4 of 256, 0");
  CHECK(geometry("items: n", "axes: {n: 1024}") == "4 of 256, 0");
  CHECK(geometry("items: n", "axes: {n: 1025}") == "5 of 256, 0");
  CHECK(geometry("items: n", "axes: {block: 96}") == "11 of 96, 0");
  CHECK(geometry("items: [n, m], block: 32x8") == "32x9 of 32x8, 0");
  CHECK(geometry("items: [n, m, 5], block: 8x4x2") == "125x18x3 of 8x4x2, 0");
  CHECK(geometry("items: [n, m], block: 32x8, items_per_block: 4 * block.x") == "8x9 of 32x8, 0");
  CHECK(geometry("items: length(x), items_per_block: 8 * threads") == "35 of 256, 0");
  CHECK(geometry("grid: [m, 3], block: [W, 2], tuning: {W: 16}, shared: threads * sizeof(T)",
                 "axes: {W: 48, T: double}") == "70x3 of 48x2, 768");
}

TEST_CASE("launches: block is a number in one dimension, and text in several") {
  CHECK(geometry("grid: block", "axes: {block: 64}") == "64 of 64, 0");
  CHECK(geometry("block: 8x4, grid: 1 + (block == '8x4')") == "2 of 8x4, 0");
  CHECK_THROWS_WITH_AS(geometry("block: 8x4, grid: block"), doctest::Contains("`threads` is its size"),
                       InputError);
}

TEST_CASE("launches: each argument has the bytes of its parameter's type, and says where its pointers go") {
  const auto third = [](const std::string& value, const std::string& type) {
    return first_launch("kernel: scale, grid: 1, arguments: [x, null, " + value + "]", "", type).arguments;
  };
  const std::vector<Argument> arguments = third("n", "int");
  REQUIRE(arguments[0].pointers.size() == 1);
  CHECK(arguments[0].pointers[0].address.buffer == "x");
  CHECK(arguments[0].pointers[0].offset == 0);
  CHECK(arguments[0].bytes == bytes_in(nullptr));
  CHECK(arguments[1].pointers.empty());
  CHECK(arguments[1].bytes == bytes_in(nullptr));
  CHECK(arguments[2].bytes == bytes_in(1000));
  CHECK(third("-m", "short")[2].bytes == bytes_in(std::int16_t{-70}));
  CHECK(third("2^40 + n", "unsigned long")[2].bytes == bytes_in((1UL << 40) + 1000));
  CHECK(third("2.0^63", "unsigned long")[2].bytes == bytes_in(1UL << 63));
  CHECK(third("FLAG", "bool")[2].bytes == bytes_in(true));
  CHECK(third("1 / n", "float")[2].bytes == bytes_in(0.001F));
  CHECK(third("60%", "double")[2].bytes == bytes_in(0.6));
  CHECK(third("alpha", "__half")[2].bytes == bytes_in(__half(0.5F)));
  for (const auto& [value, type] :
       {std::pair("n", "char"), {"-1", "unsigned int"}, {"alpha", "int"}, {"2", "bool"}})
    CHECK_THROWS_AS(third(value, type), PointEnded);
}

TEST_CASE("launches: a formula can use a buffer's shape and the GPU's multiprocessors") {
  CHECK(geometry("grid: ['shape(x, 1)', 'shape(x,0)', 3 * multiprocessors]") == "1000x70x30 of 256, 0");
  CHECK(first_launch("kernel: scale<multiprocessors>, grid: 1, arguments: [x, y, n]").kernel.name ==
        "scale<10>");
  CHECK_THROWS_WITH(geometry("grid: 'shape(x, 2)'"), doctest::Contains("x has 2 dimensions"));
  CHECK_THROWS_WITH(geometry("grid: shape(x)"), doctest::Contains("as in shape(x, 0)"));
  CHECK_THROWS_WITH(geometry("grid: 1", "require: n > multiprocessors"),
                    doctest::Contains("a rule cannot use multiprocessors"));
}

TEST_CASE("launches: a cluster and the kinds of launch tell two launches apart") {
  std::set<std::string> texts;
  for (const std::string keys : {"shared: 0", "cluster: [2, m / 35]", "cooperative: true", "dependent: true"})
    texts.insert(first_launch("kernel: scale, arguments: [x, y, n], grid: 1, " + keys).text());
  CHECK(texts.size() == 4);
  CHECK(first_launch("kernel: scale, arguments: [x, y, n], grid: 1, cluster: [4, m / 35]").cluster ==
        Dimensions{4, 2});
}

TEST_CASE("launches: the members of a struct go to their places, and the rest is zero") {
  const auto arguments =
      first_launch(
          "kernel: scale_job, grid: 1, arguments: [{range: [null, m], x: x + n - 1, scale: 1/4}, "
          "{tensor_map: x, box: [2, 4]}]")
          .arguments;
  struct Job {
    const float* x;
    int first, last;
    double scale;
  };
  CHECK(arguments[0].bytes == bytes_in(Job{nullptr, 0, 70, 0.25}));
  REQUIRE(arguments[0].pointers.size() == 1);
  CHECK(arguments[0].pointers[0].address.offset == 999 * sizeof(float));
  CHECK(arguments[1].maps.at(0).by_pointer);
  CHECK_THROWS_WITH(first_launch("kernel: scale, grid: 1, arguments: [x, y + 1001, n]"),
                    doctest::Contains("y + 1001 lies beyond the end of y"));
}

TEST_CASE("launches: a tensor map is turned into the driver's order and units") {
  const TensorMap whole = map_with("x, box: [B, 32], swizzle: 128");
  CHECK(whole.shape == Shape{1000, 70});
  CHECK(whole.strides == Shape{4000});
  CHECK(whole.box == Shape{32, 8});
  CHECK(whole.element_strides == Shape{1, 1});
  CHECK(whole.swizzle == 128);
  const TensorMap view =
      map_with("x + 4, shape: [n / 100, m, 32], strides: [32, n, 1], box: [2, B, 32], oob_fill: nan");
  CHECK(view.start.offset == 16);
  CHECK(view.shape == Shape{32, 70, 10});
  CHECK(view.strides == Shape{4000, 128});
  CHECK(view.fills_with_nan);
}

TEST_CASE(
    "launches: a tensor map that is wrong by default is refused at its place, and otherwise skips its "
    "point") {
  for (const auto& [keys, cause] :
       Cells{{"x, box: [B]", "has 2 dimensions in its `shape`, and 1 in its `box`"},
             {"x, box: [257, 32]", "the extent 257 in its `box`"},
             {"x, box: [B, 3]", "takes 12 bytes, which is no multiple of 16"},
             {"x, box: [B, 64], swizzle: 128", "more than its `swizzle` of 128"},
             {"x, box: [B, 4], swizzle: 100", "none of 0, 32, 64, 128"},
             {"x + 1, box: [B, 4]", "starts at byte 4"},
             {"x + 4, box: [B, 4]", "reaches byte 280016"},
             {"x, box: [B, 4], shape: [m, 70]", "a stride of 280 bytes"},
             {"x, box: [B, 4], strides: [n, 2]", "which must be 1"},
             {"x, box: [B, 4], element_strides: [9, 1]", "an element stride of 9"},
             {"x", "needs a `box`"}}) {
    CHECK_THROWS_WITH(map_with(keys), doctest::Contains(cause.c_str()));
    CHECK_THROWS_WITH(map_with(keys), doctest::Contains("s.yaml:5:"));
  }
  CHECK_THROWS_AS(map_with("x, box: [B, 32]", "axes: {B: 512}"), PointEnded);
}

TEST_CASE("launches: a grid without blocks is noticed before an argument without a value") {
  const Sandbox box;
  const Planned planned =
      plan_toy(declaring(box, "kernel: scale, grid: n / 1024, arguments: [x, y, n / (n / 1024)]"));
  CHECK_CONTAINS(join(planned.warnings), "with the defaults, 'n / (n / 1024)' divides by zero");
  const Declaration& declaration = planned.plan.sweeps[0].source.declaration;
  Scope scope(declaration, planned.plan.point(0), "");
  const auto refuse_all = [](const Launch& launch) {
    end_point(Status::skipped, "{} blocks", launch.grid.x);
  };
  CHECK_THROWS_AS(
      launch_of(declaration.variants[0].launches[0], {.kernels = {toy_kernel("scale")}}, scope, refuse_all),
      PointEnded);
}

TEST_CASE("launches: a kernel's template arguments get their values") {
  const std::string keys =
      "kernel: 'scale<T, ns::n, block.y * W, FLAG>', arguments: [x, y, n], grid: 1, tuning: {W: 3}";
  CHECK(first_launch(keys + ", block: 8x4", "axes: {T: half}").kernel.name ==
        "scale<__half, ns::n, 4 * 3, 1>");
}

TEST_CASE("launches: a real is rounded to each type as CUDA rounds it") {
  std::mt19937_64 random(1);
  std::vector<double> numbers{0.0, -0.0, 448, 464, 465, 65504, 65519.9, 65520, 1e39, -1e308, 5e-324};
  while (numbers.size() < 20'000) {  // Few bits make ties likely.
    const auto bits = static_cast<double>(random() >> (11 + random() % 53));
    const int spread = numbers.size() % 2 == 0 ? 40 : 320;
    numbers.push_back(std::ldexp(random() % 2 == 0 ? bits : -bits,
                                 static_cast<int>(random() % spread) - spread / 2 - std::ilogb(bits + 1)));
  }
  for (const Element element :
       {Element::f16, Element::bf16, Element::f32, Element::f64, Element::f8_e4m3, Element::f8_e5m2}) {
    const auto differs = [&](double number) {
      return with_type(
          element, [&]<class T>(T) { return bytes_of(number, element) != bytes_in(static_cast<T>(number)); });
    };
    CHECK_MESSAGE(std::ranges::count_if(numbers, differs) == 0, std::string(name_of(element)));
  }
}

TEST_CASE("launches: a buffer has the shape of its file") {
  const Sandbox box;
  const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (3, 1, 8), }\n";
  box.write("x.npy", std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
                         std::string(96, 0));
  Declaration declaration{.buffers = {{.name = "x", .type = "float"}, {.name = "packed", .type = "float4"}}};
  for (const char* name : {"x", "packed"})
    declaration.plugin.buffers.push_back({.name = name, .file = DataFile{{}, "x.npy"}});
  Scope scope(declaration, {}, box.path(""));
  CHECK(scope.shape("x") == Shape{3, 1, 8});
  CHECK(scope.shape("packed") == Shape{3, 1, 2});
  CHECK(scope.length("packed") == 6);

  Scope elsewhere(declaration, {}, box.path("nowhere"));
  for (int turn = 0; turn < 2; ++turn)
    CHECK_THROWS_WITH(elsewhere.shape("x"), doctest::Contains("cannot read"));
}

// The rule compares the expression with the value that the declaration gives it at one point, and so must
// keep just the points at which the declaration has that value.
TEST_CASE("expressions: a rule and a declaration give any expression the same value") {
  const Sandbox box;
  const std::string axes =
      "axes: {n: [-7, 12], m: 0, FLAG: [false, true], T: [half, double], block: [64, 8x4], define.TILE: "
      "[true, 16]}\n";
  std::mt19937 random(1);
  int compared = 0;
  for (int round = 0; round < 300; ++round) {
    const std::string text = random_expression(random, round % 4);
    CAPTURE(text);
    const std::string sweep = declaring(
        box, fmt::format("kernel: scale, arguments: [x, x, 1], block: 8x4, grid: \"{}\"", text), axes);
    const std::string fixed =
        boost::replace_all_copy(boost::replace_all_copy(sweep, "[m, n]", "[1]"), "length: n", "length: 1");
    const Plan all = plan_toy(fixed).plan;
    const Declaration& declaration = all.sweeps[0].source.declaration;
    std::map<std::string, double> values;
    try {
      for (std::size_t i = 0; i < all.size(); ++i)
        values[all.point(i).hash()] =
            as_real(Scope(declaration, all.point(i), "").number(declaration.variants[0].launches[0].grid[0]));
    } catch (const InputError&) {
      CHECK_THROWS_AS(plan_toy(fmt::format("{}require: \"({}) + 0 != 0.125\"", fixed, text)), LocatedError);
      continue;
    }
    const double wanted = values.at(all.point(random() % all.size()).hash());
    const Plan kept = plan_toy(fmt::format("{}require: \"({}) + 0 == {:.17e}\"", fixed, text, wanted)).plan;
    CHECK(std::ssize(kept.entries) ==
          std::ranges::count(values, wanted, [](const auto& each) { return each.second; }));
    for (std::size_t i = 0; i < kept.size(); ++i) CHECK(values.at(kept.point(i).hash()) == wanted);
    ++compared;
  }
  CHECK(compared > 150);
}

TEST_CASE("expressions: true, sizeof and percentages have their values in a rule") {
  const Sandbox box;
  const auto kept = [&](const std::string& rule) {
    return plan_toy(
               declaring(
                   box, "kernel: scale, arguments: [x, y, n], grid: 1",
                   "axes: {FLAG: [false, true], n: [1, 2, 3], define.TILE: [true, false]}\nrequire: " + rule))
        .plan.size();
  };
  CHECK(kept("FLAG == true") == 6);
  CHECK(kept("define.TILE == true") == 6);
  CHECK(kept("define.TILE == 'false'") == 6);
  CHECK(kept("n * sizeof(float) <= 8") == 8);
  CHECK(kept("n <= 60% * 2") == 4);
  CHECK_THROWS_WITH_AS(kept("length(x) > 1"), doctest::Contains("cannot use length(x)"), LocatedError);
}

}  // namespace warpsweep::test
