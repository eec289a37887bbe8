#include "python/interpreter.hpp"
#include "support/python.hpp"

namespace warpsweep::test {

TEST_CASE("python: the package's functions do as the commands do") {
  PythonBox box("numpy pandas matplotlib plotly jinja2");
  if (box.lacks_python()) return;
  box.environment["PYTHONPATH"] = python_package();
  box.environment["PATH"] = program().parent_path().string() + ":" + environment_variable("PATH");
  const Result result = box.execute({box.python(), SOURCE_FOLDER "/tests/python/package_test.py"});
  REQUIRE_STATUS(result, 0);
  CHECK_CONTAINS(result.err, "Ran 8 tests");
}

}  // namespace warpsweep::test
