#include "support/version1.hpp"

namespace warpsweep::test {

TEST_CASE("version 1.1: the sweep, the search and a plugin built against its headers have the same answers") {
  const Version1 box("v1.1");
  REQUIRE_STATUS(box.run(split("run sweep.yaml -o now.csv")), 0);
  box.check_as_stored(box.rows("now.csv"));
  box.check_as_stored(box.measure(
      "plugin: added\naxes: {memory: pipelined, chunks: 2}\nmeasure: {precision: 5%, max_time: 20ms}"));

  const Strings points = column(box.rows("search.csv"), "point");
  REQUIRE_STATUS(box.run(split("run search.yaml -o again.csv")), 0);
  CHECK(std::ranges::is_permutation(column(box.rows("again.csv"), "point"), points));
}

}  // namespace warpsweep::test
