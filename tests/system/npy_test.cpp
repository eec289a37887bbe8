#include "system/npy.hpp"

#include "support/sandbox.hpp"

namespace warpsweep::test {

TEST_CASE("npy: the elements are found and a file that would be misread is refused") {
  const Sandbox box;
  const auto locate = [&](const char* type, const char* order, const char* shape) {
    const std::string header =
        fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type, order, shape);
    box.write("a.npy", std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header +
                           std::string(24, 'x'));
    try {
      return std::to_string(locate_array(box.path("a.npy"), Element::f32).length);
    } catch (const InputError& error) {
      return std::string(error.what());
    }
  };
  CHECK(locate("<f4", "False", "2, 3") == "6");
  CHECK(locate("<f4", "True", "6,") == "6");
  CHECK(locate("<f4", "False", "") == "1");
  CHECK_CONTAINS(locate("<f4", "True", "2, 3"), "Fortran order");
  CHECK_CONTAINS(locate("<f8", "False", "3,"), "'<f8', and the buffer needs float32");
  CHECK_CONTAINS(locate(">f4", "False", "6,"), "'>f4'");
  CHECK_CONTAINS(locate("<f4", "False", "7,"), "cut short");
  CHECK_THROWS_AS(locate_array(box.write("a.raw", "12345"), Element::f32), InputError);
}

}  // namespace warpsweep::test
