#include "support/families.hpp"

namespace warpsweep::test {

TEST_CASE("array_sum: every variant is right on awkward sizes and blocks") {
  check_awkward_cases("plugin: array_sum\naxes: {width: [7, 16384]}",
                      {"--set", "block=1,5,32,96,1024,3x5,32x32"});
}

TEST_CASE("array_sum: grid2d reaches rows past the grid's height") {
  check_all(Sandbox().measure(
                quick + "plugin: array_sum\naxes: {variant: grid2d, size: 300007, width: 1, block: 1x2}"),
            "ok");
}

TEST_CASE("array_sum: past 2^32 elements" * doctest::test_suite("large")) {
  check_all(
      Sandbox().measure(
          "plugin: array_sum\naxes: {size: 2^32 + 5}\nmeasure: {samples: 1, transfers: false, audit: false}"),
      "ok");
}

}  // namespace warpsweep::test
