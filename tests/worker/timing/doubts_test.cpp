// What keeps a false `ok` out of the results, as far as CPU variants can show it.
#include "arrays/npy.hpp"
#include "support/sandbox.hpp"
#include "system/parallel.hpp"

namespace warpsweep::test {
namespace {

Row doubts(const Sandbox& box, const std::string& axes, int status = 0) {
  return only(
      box.measure(fmt::format("plugin: doubts\nmeasure: {{samples: 20}}\naxes: {{{}}}", axes), status));
}

void save(const fs::path& path, std::vector<float> values) {
  write_npy(path, {.element = Element::f32}, std::as_writable_bytes(std::span(values)));
}

// Four elements that are all unmasked: -1, 0, 1 and 2.
constexpr const char* from_files = "rows: 2, columns: 2, mask_file: mask.raw, x_file: x.npy";
void write_inputs(const Sandbox& box) {
  box.write("mask.raw", "\1\1\1\1");
  save(box.path("x.npy"), {-1, 0, 1, 2});
}

}  // namespace

TEST_CASE("doubts: every launch of a CPU variant with small outputs is checked") {
  const Sandbox box;
  CHECK(number(doubts(box, "variant: honest"), "checked") >= 21);
  const Row slipped = doubts(box, "variant: slips", 1);
  CHECK(slipped["status"] == "wrong");
  CHECK_CONTAINS(slipped["message"], "not on launch 9");
}

TEST_CASE("doubts: large outputs get checked launches besides the samples") {
  const Row row = doubts(Sandbox(), "variant: honest, rows: 256, columns: 256");
  CHECK(row["samples"] == "20");
  CHECK(number(row, "checked") >= 2);
}

TEST_CASE("doubts: a check that proves little says so, and a reference that is rightly zero does not") {
  const Sandbox box;
  const Row tiny = doubts(box, "variant: zeros, scale: 0.01");
  CHECK(tiny["status"] == "ok");
  CHECK(tiny.has(Caveat::weak_check));
  CHECK_CONTAINS(tiny["message"], "zeros would pass for y");
  CHECK(doubts(box, "variant: zeros", 1)["status"] == "wrong");

  box.write("mask.raw", "\1\1");
  save(box.path("x.npy"), {1, 2});
  const Row infinite =
      doubts(box, "variant: honest, scale: 1e30, rows: 1, columns: 2, mask_file: mask.raw, x_file: x.npy");
  CHECK(infinite.has(Caveat::weak_check));
  CHECK_CONTAINS(infinite["message"], "no expected value of y is finite");

  const Row idle = only(box.measure("plugin: in_place\naxes: {variant: cpu}\nmeasure: {samples: 1}"));
  CHECK_CONTAINS(idle["message"], "doing nothing would pass");

  for (const char* axes : {"variant: zeros, scale: 0", "variant: honest"}) {
    const Row plain = doubts(box, axes);
    CHECK(plain["status"] == "ok");
    CHECK_FALSE(plain.has(Caveat::weak_check));
  }
}

TEST_CASE("doubts: generated bools have both values") {
  const Sandbox box;
  CHECK(doubts(box, "variant: ignores_mask", 1)["status"] == "wrong");
  CHECK(doubts(box, "variant: zeros", 1)["status"] == "wrong");
}

TEST_CASE("doubts: check tries negative inputs, and inputs that change between launches") {
  const Sandbox box;
  const auto check = [&](const std::string& variant) {
    box.write("sweep.yaml", "plugin: doubts\naxes:\n  variant: " + variant);
    return box.run({"check", "sweep.yaml"});
  };
  const Result honest = check("honest");
  REQUIRE_STATUS(honest, 0);
  CHECK(honest.err.find("warning") == std::string::npos);

  CHECK(doubts(box, "variant: ignores_sign").has(Caveat::fragile));
  const Result negative = check("ignores_sign");
  REQUIRE_STATUS(negative, 1);
  CHECK_CONTAINS(negative.err, "it is fragile on inputs of both signs");

  const Result remembered = check("remembers");
  REQUIRE_STATUS(remembered, 1);
  CHECK_CONTAINS(remembered.err, "gives the old answer after its inputs have changed");
}

TEST_CASE("doubts: check leaves signs alone from which a length or another input was worked out") {
  const Sandbox box;
  for (const char* axes : {"capacity: 0", "capacity: 200000, flags: derived"}) {
    box.write("sweep.yaml", fmt::format("plugin: selection\naxes: {{variant: plain, {}}}", axes));
    const Result result = box.run({"check", "sweep.yaml"});
    REQUIRE_STATUS(result, 0);
    CHECK_CONTAINS(result.err, ": 10 ok");
  }
}

TEST_CASE("doubts: check keeps the lengths that files were made for") {
  const Sandbox box;
  write_inputs(box);
  box.write("sweep.yaml", fmt::format("plugin: doubts\naxes: {{variant: honest, {}}}", from_files));
  CHECK_CONTAINS(box.run({"check", "sweep.yaml"}).err, ": 1 ok");
}

TEST_CASE("doubts: the file of an output holds its expected values") {
  const Sandbox box;
  write_inputs(box);
  for (const char* judge : {"nobody", "reference"}) {
    const std::string axes = fmt::format("{}, variant: honest, y_file: y.npy, judge: {}", from_files, judge);
    save(box.path("y.npy"), {0, 0, 1, 2});
    CHECK(doubts(box, axes)["status"] == "ok");
    save(box.path("y.npy"), {0, 0, 1, 3});
    CHECK_CONTAINS(doubts(box, axes, 1)["message"], "y[3]: expected 3");
  }
}

TEST_CASE("doubts: a file that is shorter than its buffer is refused with both lengths") {
  const Sandbox box;
  save(box.path("x.npy"), std::vector<float>(16));
  const Result result = box.sweep("plugin: doubts\naxes: {variant: honest, x_file: x.npy}");
  CHECK(result.status != 0);
  CHECK_CONTAINS(result.err, "buffer 'x' is declared with 32 elements, but its file has 16");
}

TEST_CASE("doubts: outputs in any order are matched by value, so a tolerance may cross zero") {
  const Sandbox box;
  write_inputs(box);
  CHECK(doubts(box, fmt::format("{}, variant: reversed", from_files))["status"] == "ok");
}

TEST_CASE("doubts: two libraries with one plugin name are each checked against their own reference") {
  const Rows rows =
      Sandbox().measure(fmt::format(R"(measure: {{samples: 1}}
sweeps:
  - {{plugin: '{}', axes: {{variant: cpu}}}}
  - {{plugin: '{}', axes: {{variant: again}}}})",
                                    fixture("in_place").string(), fixture("aside/twin").string()));
  CHECK(column(rows, "status") == Strings{"ok", "ok"});
}

TEST_CASE("doubts: a CPU variant beside processes that keep every core busy has busy-host") {
  const Sandbox box;
  std::vector<std::unique_ptr<Process>> neighbours;
  for (unsigned i = 0; i < 3 * parallel_threads(); ++i)
    neighbours.push_back(std::make_unique<Process>(Command{.words = {"sh", "-c", "while :; do :; done"}}));
  const Result result =
      box.sweep("plugin: doubts\naxes: {variant: honest, rows: 2048, columns: 2048}\nmeasure: {samples: 10}");
  CHECK(only(box.rows())["caveats"] == "busy-host");
  CHECK_CONTAINS(result.err, "rows with caveats: 1 busy-host");
  CHECK(only(box.measure(
            "plugin: selection\naxes: {variant: own_thread}\nmeasure: {samples: 10}"))["caveats"] ==
        "busy-host");
}

}  // namespace warpsweep::test
