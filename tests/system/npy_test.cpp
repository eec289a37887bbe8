#include "system/npy.hpp"

#include "support/kernels.hpp"

namespace warpsweep::test {
namespace {

// The length of a file of 24 bytes of data, or why it is refused.
std::string locate(const char* type, const char* order, const char* shape, Element element = Element::f32,
                   const char* name = "a.npy") {
  const Sandbox box;
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type, order, shape);
  box.write(name, std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
                      std::string(24, 'x'));
  try {
    return std::to_string(locate_array(box.path(name), {.element = element}).length);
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

TEST_CASE("npy: NumPy data is known by its contents, and a damaged archive is refused") {
  CHECK(locate("<f4", "False", "6,", Element::f32, "a.bin") == "6");
  const Sandbox box;
  const std::string archive =
      "PK\3\4" + std::string(22, '\0') + std::string("\5\0\0\0", 4) + "x.npy" + std::string(29, 'x');
  for (const char* name : {"a.npz", "a.bin"})
    CHECK_THROWS_WITH_AS(locate_array(box.write(name, archive), {.element = Element::f32}),
                         doctest::Contains("damaged or cut short"), InputError);
}

TEST_CASE("npy: text and safetensors are not read as raw numbers") {
  const Sandbox box;
  for (const fs::path& file : {box.write("a.csv", "1.5,2\r\n3"),
                               box.write("a.safetensors", std::string("\4\0\0\0\0\0\0\0{}  ", 12))}) {
    CHECK_THROWS_WITH(refuse_other_formats(locate_array(file, {.element = Element::f32})),
                      doctest::Contains("would be misread"));
    CHECK_NOTHROW(refuse_other_formats(locate_array(file, {.element = Element::u8})));
  }
  CHECK_NOTHROW(refuse_other_formats(
      locate_array(box.write("raw.txt", std::string(8, '\0')), {.element = Element::f32})));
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
    std::vector<float> values(array.length * lanes);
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
