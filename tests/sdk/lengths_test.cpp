#include "support/sandbox.hpp"

namespace warpsweep::test {

TEST_CASE("sdk: lengths add and subtract, and a short loop uses the cores") {
  Sandbox box;
  box.environment["OMP_NUM_THREADS"] = "2";
  CHECK(only(box.measure("{plugin: halo, axes: {variant: cpu}}"))["answer"] == "70 32 2");
  CHECK_CONTAINS(box.sweep("{plugin: halo, axes: {variant: cpu, width: 0}}").err, "length is negative");
  check_all(box.measure("{plugin: halo, axes: {variant: cpu, width: 2^62}}"), "skipped");
}

TEST_CASE("check: zipped lengths become awkward together") {
  const Sandbox box;
  box.write("s.yaml",
            "{plugin: halo, axes: {variant: cpu, width: [8, 16], height: [8, 16]}, zip: [width, height]}");
  CHECK_CONTAINS(box.run({"check", "s.yaml"}).err, "4 ok");
}

}  // namespace warpsweep::test
