#include "arrays/npy.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "support/kernels.hpp"

namespace warpsweep::test {
namespace {

std::string with_24_bytes(const std::string& header) {
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(24, 'x');
}

// The length of a file of 24 bytes of data, or why it is refused.
std::string locate(const char* type, const char* order, const char* shape, Element element = Element::f32,
                   const char* name = "a.npy") {
  const Sandbox box;
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type, order, shape);
  box.write(name, with_24_bytes(header));
  try {
    return std::to_string(length_of(locate_array(box.path(name), {.element = element}).shape));
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("npy: the elements are found and a file that would be misread is refused") {
  const Sandbox box;
  CHECK(locate("<f4", "False", "2, 3") == "6");
  CHECK(locate("<f4", "True", "6,") == "6");
  CHECK(locate("|b1", "False", "24,", Element::u8) == "24");
  CHECK(locate("<f4", "False", "") == "1");
  CHECK_CONTAINS(locate("<f4", "True", "2, 3"), "Fortran order");
  CHECK_CONTAINS(locate("<f8", "False", "3,"), "'<f8', and the buffer needs float32");
  CHECK_CONTAINS(locate(">f4", "False", "6,"), "'>f4'");
  CHECK_CONTAINS(locate("<f4", "False", "7,"), "cut short");
  CHECK_THROWS_AS(locate_array(box.write("a.raw", "12345"), {.element = Element::f32}), InputError);
}

TEST_CASE("npy: Fortran order is noticed however the header is laid out") {
  const Sandbox box;
  for (const std::string header : {"{'descr':'<f4','fortran_order':True,'shape':(2,3)}\n",
                                   "{'descr': '<f4', 'shape': (2, 3), 'fortran_order': True}\n"}) {
    const fs::path file = box.write("a.npy", with_24_bytes(header));
    CHECK_THROWS_WITH(locate_array(file, {.element = Element::f32}), doctest::Contains("Fortran order"));
  }
}

TEST_CASE("npy: NumPy data is known by its contents, and a damaged archive is refused") {
  CHECK(locate("<f4", "False", "6,", Element::f32, "a.bin") == "6");
  const Sandbox box;
  const std::string archive =
      "PK\3\4" + std::string(22, '\0') + std::string("\5\0\0\0", 4) + "x.npy" + std::string(29, 'x');
  for (const char* name : {"a.npz", "a.bin"})
    CHECK_THROWS_WITH_AS(locate_array(box.write(name, archive), {.element = Element::f32}),
                         doctest::Contains("damaged or cut short"), InputError);
}

TEST_CASE("npy: a file is raw only by its ending, or for a buffer of bytes") {
  const Sandbox box;
  for (const std::string& name : split("a.csv a.txt a.dat a.mtx a.mat a.npy.gz a.safetensors a")) {
    const fs::path file = box.write(name, "1.5,2\r\n3");
    for (const Element element : {Element::f32, Element::u16, Element::f8_e4m3})
      CHECK_THROWS_WITH(locate_array(file, {.element = element}), doctest::Contains("is not NumPy data"));
    for (const Element element : {Element::u8, Element::i8})
      CHECK(locate_array(file, {.element = element}).shape == Shape{8});
  }
  for (const char* name : {"a.bin", "a.raw", "A.BIN"})
    CHECK(locate_array(box.write(name, "1.5,2\r\n3"), {.element = Element::f32}).shape == Shape{2});
  CHECK_THROWS(locate_array(box.write("a.npy", "text"), {.element = Element::u8}));
}

TEST_CASE("npy: both kinds of plugin refuse text, and a matrix of another size") {
  const Sandbox box;
  box.write("scale.cu", scale_source);
  box.write("x.csv", "1,2\n3,4\n5,6\n7,8\n");
  box.write("flat.npy", npy("<f4", std::vector<float>(24)));
  box.write("matrix.npy", boost::replace_first_copy(box.read("flat.npy"), "(24,)", "(4,6)"));
  box.write("own.cu", R"(#include <warpsweep/plugin.hpp>
WARPSWEEP_PLUGIN(own, "") {
  plugin.input<float>("x", 2 * plugin.parameter("rows", 1, "")).from(plugin.file("data", ""));
  plugin.cpu_variant("cpu", [](const warpsweep::Host&) {});
})");
  const auto plan = [&](const std::string& sweep) {
    box.write("s.yaml", sweep);
    return box.run({"plan", "s.yaml"});
  };
  for (const bool is_declared : {true, false}) {
    const auto plan_with = [&](const std::string& file, int size) {
      return plan(is_declared ? scale_sweep({{"size: 1000", fmt::format("size: {}", size)},
                                             {"x: {type: T,", "x: {type: float, fill: " + file + ","}})
                              : fmt::format("plugin: own.cu\naxes: {{data: {}, rows: {}}}", file, size / 2));
    };
    for (const auto& [file, cause] :
         Cells{{"x.csv", "is not NumPy data"}, {"matrix.npy", "is an array of 4 by 6"}}) {
      const Result result = plan_with(file, 4);
      REQUIRE_STATUS(result, 2);
      CHECK_CONTAINS(result.err, cause);
    }
    REQUIRE_STATUS(plan_with("matrix.npy", 24), 0);
    REQUIRE_STATUS(plan_with("flat.npy", 4), 0);
  }
}

TEST_CASE("npy: a type of one byte has no byte order, and the two 8-bit floats are told apart") {
  CHECK(locate("<u1", "False", "24,", Element::u8) == "24");
  CHECK(locate("<i1", "False", "24,", Element::i8) == "24");
  CHECK(locate("<V1", "False", "24,", Element::f8_e4m3) == "24");
  CHECK(locate("<f1", "False", "24,", Element::f8_e5m2) == "24");
  CHECK_CONTAINS(locate("<V1", "False", "24,", Element::f8_e5m2), "needs float8_e5m2");
  CHECK_CONTAINS(locate("<f1", "False", "24,", Element::f8_e4m3), "needs float8_e4m3");
}

// Past 2 GiB, NumPy's writer moves sizes and offsets into ZIP64 fields. With a lower limit, it does so at
// once.
TEST_CASE("npz: an archive with ZIP64 fields is read, and a wrong checksum is noticed") {
  const Sandbox box;
  box.write("x.npy", npy<float>("<f4", {1, 2, 3, 4}));
  REQUIRE_STATUS(box.execute({"python3", "-c", R"(import zipfile
zipfile.ZIP64_LIMIT = 16
with zipfile.ZipFile("a.npz", "w") as archive:
    for name in "first.npy", "x.npy":
        archive.write("x.npy", name))"}),
                 0);
  std::vector<float> values(4);
  const auto read = [&] {
    read_array(locate_array(box.path("a.npz:x"), {.element = Element::f32}),
               std::as_writable_bytes(std::span(values)));
  };
  read();
  CHECK(values == std::vector<float>{1, 2, 3, 4});
  box.write("a.npz", boost::replace_all_copy(box.read("a.npz"), "\x80\x40", "\x80\x41"));
  CHECK_THROWS_WITH(read(), doctest::Contains("damaged"));
}

TEST_CASE("npy: bfloat16 is read as ml_dtypes saves it, and no advice converts its bits as numbers") {
  for (const char* type : {"<V2", "|V2", "<u2"}) CHECK(locate(type, "False", "12,", Element::bf16) == "12");
  CHECK_CONTAINS(locate("<f4", "False", "6,", Element::bf16), "view(");
  CHECK_CONTAINS(locate("<V2", "False", "12,"), "view(");
}

TEST_CASE("npz: an array is found by its key, by its buffer's name, or as the only one") {
  const Sandbox box;
  write_npz(box.path("two.npz"),
            {{"x", npy<float>("<f4", {1, 2, 3, 4})}, {"z", npy<float>("<c8", {5, 6}, 1)}});
  write_npz(box.path("one:1.npz"), {{"arr_0", npy("<f4", std::vector(100'000, 9.0F))}});
  const auto last_of = [&](const char* name, const char* buffer, unsigned lanes = 1) {
    const ArrayFile array =
        locate_array(box.path(name), {.name = buffer, .element = Element::f32, .lanes = lanes});
    std::vector<float> values(length_of(array.shape) * lanes);
    read_array(array, std::as_writable_bytes(std::span(values)));
    return values.back();
  };
  CHECK(last_of("two.npz:x", "z") == 4);
  CHECK(last_of("two.npz", "x", 4) == 4);
  CHECK(last_of("two.npz", "z", 2) == 6);
  CHECK(last_of("one:1.npz", "x") == 9);
  CHECK_THROWS_WITH(last_of("two.npz", "y"),
                    doctest::Contains("has the arrays x, z; name one as two.npz:KEY"));
  CHECK_THROWS_WITH(last_of("two.npz:weights", "x"), doctest::Contains("has no array 'weights'"));
  CHECK_THROWS_WITH(last_of("two.npz:z", "x"), doctest::Contains("'<c8'"));
  CHECK_THROWS_WITH(last_of("two.npz:x", "x", 3), doctest::Contains("not a whole number of 3 x float32"));
  box.write("model.pt", "PK\3\4" + std::string(22, '\0') + std::string("\12\0\0\0", 4) + "a/data.pkl");
  CHECK_THROWS_WITH(last_of("model.pt", "x"), doctest::Contains("torch.save()"));
}

}  // namespace warpsweep::test
