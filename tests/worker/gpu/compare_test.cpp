#include "worker/gpu/compare.hpp"

#include <cmath>

#include "support/sandbox.hpp"

namespace warpsweep::test {
namespace {

template <class T>
Region region_of(std::vector<T>& values) {
  return {reinterpret_cast<std::byte*>(values.data()), values.size() * sizeof(T)};
}

template <class T>
Difference difference(std::vector<T> actual, std::vector<T> expected, Element element,
                      Tolerance allowed = {}) {
  return compare(region_of(actual), region_of(expected), element, {allowed});
}

}  // namespace

TEST_CASE("compare: the tolerance is absolute plus relative") {
  const Tolerance allowed{.absolute = 0.5, .relative = 0.125};
  CHECK(difference<float>({9.5F, -9.5F}, {8, -8}, Element::f32, allowed).count == 0);
  const Difference found = difference<float>({8, 9.75F, 6}, {8, 8, 8}, Element::f32, allowed);
  CHECK(found.count == 2);
  CHECK(found.first == 1);
  CHECK(found.max_error == 2);
}

TEST_CASE("compare: NaN and infinity agree only with themselves") {
  const Tolerance generous{1e30, 1e30};
  CHECK(difference<float>({NAN, INFINITY, 1, 1, INFINITY}, {1, 1, NAN, INFINITY, -INFINITY}, Element::f32,
                          generous)
            .count == 5);
  CHECK(difference<float>({-NAN, INFINITY, -0.0F}, {NAN, INFINITY, 0}, Element::f32).count == 0);
}

TEST_CASE("compare: large integers differ by one") {
  CHECK(difference<std::uint64_t>({UINT64_MAX}, {UINT64_MAX - 1}, Element::u64).count == 1);
  CHECK(difference<std::int8_t>({-128}, {127}, Element::i8).max_error == 255);
}

TEST_CASE("compare: halves are compared as numbers") {
  CHECK(difference<std::uint16_t>({0x3C01}, {0x3C00}, Element::f16).max_error == 0x1p-10);
  CHECK(difference<std::uint16_t>({0x3F81}, {0x3F80}, Element::bf16).max_error == 0x1p-7);
}

TEST_CASE("compare: one changed element is found wherever it is") {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<std::uint8_t> bytes(1 + random() % 400'000, 7);
    CHECK(holds_only(region_of(bytes), std::byte{7}));
    const std::size_t place = trial % 4 == 0 ? bytes.size() - 1 : random() % bytes.size();
    const std::vector<std::uint8_t> before = bytes;
    bytes[place] = 8;
    CHECK(difference(bytes, before, Element::u8).first == place);
    CHECK_FALSE(holds_only(region_of(bytes), std::byte{7}));
  }
}

}  // namespace warpsweep::test
