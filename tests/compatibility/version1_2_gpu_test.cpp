#include "support/python.hpp"
#include "support/version1.hpp"
#include "worker/gpu/gpu.hpp"

namespace warpsweep::test {

TEST_CASE(
    "version 1.2: the sweep, the recording and a plugin built against its headers have the same answers") {
  if (describe_device(0).architecture != 90)
    return skip("the recording needs a GPU of compute capability 9.0");
  const Version1 box("v1.2");
  for (const char* sweep : {"sweep.yaml", "recording/sweep.yaml"})
    REQUIRE_STATUS(box.run({"run", sweep, "-o", "now.csv"}), 0);
  box.check_as_stored(box.rows("now.csv"));
  box.check_as_stored(box.measure(
      "plugin: tolerant\naxes: {variant: gpu}\nmeasure: {precision: 5%, max_time: 20ms, timing: sustained}"));

  const Strings points = column(box.rows("search.csv"), "point");
  REQUIRE_STATUS(box.run(split("run shapes.yaml -o again.csv")), 0);
  CHECK(std::ranges::is_permutation(column(box.rows("again.csv"), "point"), points));
}

TEST_CASE("version 1.2: the Python functions have the same answers") {
  const PythonBox python("torch");
  if (python.lacks_python()) return;
  Version1 box("v1.2");
  box.environment["WARPSWEEP_PYTHON"] = python.python();
  REQUIRE_STATUS(box.run(split("run functions.yaml -o now.csv")), 0);
  box.check_as_stored(box.rows("now.csv"));
}

}  // namespace warpsweep::test
