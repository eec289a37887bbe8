#include <warpsweep/detail/elements.hpp>

#include "support/sandbox.hpp"

namespace warpsweep::test {

TEST_CASE("random values: they are the words of SplitMix64") {
  CHECK(random_bits(0, 0) == 0xE220A8397B1DCDAF);
  CHECK(random_bits(0, 1) == 0x6E789E6AA1B965F4);
  CHECK(random_value<float>(0, 0) == 0xE220A8 * 0x1p-24F);
}

TEST_CASE("random values: a fill gives each float of its range its own, wherever that starts and ends") {
  constexpr std::uint64_t key = 0xFEDCBA9876543210;
  for (std::size_t begin = 0; begin < 20; ++begin) {
    for (const std::size_t length : {0, 1, 15, 63, 64, 65, 80, 127, 128, 1000}) {
      std::vector<float> filled(1040, -1), wanted = filled;
      detail::fill_random(filled.data(), key, begin, begin + length);
      for (const std::size_t i : indices(begin, length)) wanted[i] = random_value<float>(key, i);
      CHECK(filled == wanted);
    }
  }
}

}  // namespace warpsweep::test
