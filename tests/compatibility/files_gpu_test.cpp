#include "support/version1.hpp"

namespace warpsweep::test {

TEST_CASE("version 1: the sweep has the same answers on the GPU") {
  Version1 box;
  box.rename_raw_file();
  REQUIRE_STATUS(box.run({"run", "sweep.yaml", "-o", "now.csv"}), 1);
  box.check_as_stored(box.rows("now.csv"));
}

TEST_CASE("version 1: a plugin built against its headers runs on the GPU") {
  Version1().check_library("together");
}

}  // namespace warpsweep::test
