#include "support/planning.hpp"

#include "benchmarks/scoreboard.hpp"

namespace warpsweep::test {
namespace {

Footprint plan(const std::string& yaml, int status = 0) {
  const Sandbox box;
  box.write("s.yaml", "plugin: convolution\n" + yaml);
  return footprint(box, {"plan", "s.yaml", "--count"}, status);
}

// The peer: the same space by a plain loop.
constexpr const char* python_loop = R"(
import itertools
ten = range(1, 11)
space = itertools.product([1, 2, 4, 8, 16, *range(32, 1025, 32)], [1, 2, 4, 8, 16, 32], ten, ten, ten, ten, [0, 1])
print(sum(32 <= x * y <= 1024 and f % u == 0 and (x * tx + 2 * f) * (y * ty + 2 * f) * (2 + s) * 4 <= 49152
          for x, y, tx, ty, f, u, s in space)))";

}  // namespace

TEST_CASE("planning: a tuning space") {
  const Footprint once = plan(tuning_space());
  report("planning 82,984 of 4,440,000", once.text(), "1 s, 100 MB",
         once.seconds <= 1 && once.peak_megabytes <= 100);

  // The new rule comes last, so that it spares the others no work.
  std::string wider = tuning_space() + "  - size == 1\n";
  wider.insert(wider.find("  variant"), "  size: {from: 1, to: 10}\n");
  const Footprint tenfold = plan(wider);
  CHECK(tenfold.out == once.out);
  report("the same points of 44,400,000", tenfold.text(), "ten times the time, the same memory",
         tenfold.seconds <= 10 * once.seconds && tenfold.peak_megabytes <= 1.1 * once.peak_megabytes);

  const Result python = Sandbox().execute({"python3", "-c", python_loop});
  CHECK(python.out == once.out);
  report("a Python loop over 4,440,000",
         fmt::format("{:.2f} s: {:.1f} times ours", python.seconds, python.seconds / once.seconds));
}

TEST_CASE("planning: a sample and the limits") {
  const Footprint sample =
      plan("axes: {tx: &a {from: 1, to: 1e5}, ty: *a, f: *a}\nrequire: tx % 7 == 0\nsample: 1000");
  report("a sample of 1,000 from 10^15", sample.text(), "1 s", sample.seconds <= 1);

  std::string bomb = "x-0: &a0 [1, 1, 1, 1]\n";
  for (int i = 1; i < 25; ++i) bomb += fmt::format("x-{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", i, i - 1);
  for (const auto& [name, yaml] : Cells{{"an alias bomb", bomb},
                                        {"a million brackets", "x-a: " + std::string(1'000'000, '[')},
                                        {"10^9 combinations", "axes: {size: {from: 1, to: 1e9}}"}}) {
    const Footprint refused = plan(yaml, 2);
    report("refusing " + name, refused.text(), "1 s", refused.seconds <= 1);
  }
}

}  // namespace warpsweep::test
