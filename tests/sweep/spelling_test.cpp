// Sweep files as people type them.
#include "support/planning.hpp"
#include "support/sandbox.hpp"

namespace warpsweep::test {
namespace {

const std::string head = "plugin: toy\naxes:\n  variant: tiled\n  ";

Strings cells(const std::string& yaml, std::string_view column, const Strings& sets = {}) {
  const Plan plan = plan_toy(yaml, {sets}).plan;
  Strings found;
  for (std::size_t i = 0; i < plan.size(); ++i) found.emplace_back(plan.point(i)[column]);
  return found;
}

Strings hashes(const std::string& yaml) {
  const Plan plan = plan_toy(yaml).plan;
  Strings found;
  for (std::size_t i = 0; i < plan.size(); ++i) found.push_back(plan.point(i).hash());
  return found;
}

std::string failure(const std::string& yaml, const Strings& sets = {}) {
  try {
    return fmt::format("accepted, with {} points", plan_toy(yaml, {sets}).plan.size());
  } catch (const LocatedError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("spelling: the largest integer can be written as a power less one") {
  for (const char* typed : {"2^63-1", "2**63 - 1", "(1<<63)-1", "8^21-1"})
    CHECK(cells(head + "n: 1\n  u: " + typed, "param.u") == Strings{"9223372036854775807"});
  CHECK(cells(head + "n: [1, 2]\nrequire: [n < 2^63 - 25, n > 2^1 - 1]", "param.n") == Strings{"2"});
  for (const char* typed : {"2^63-0", "2^64-1", "2^63+1"})
    CHECK_CONTAINS(failure(head + "u: " + typed), "overflows 64 bits");
}

TEST_CASE("spelling: the spaces after a number are no part of it") {
  CHECK(cells(head + "pattern: [123, 124]\nrequire: pattern == 123 && n > 0", "param.pattern") ==
        Strings{"123"});
  CHECK(cells(head + "n: 256.0 * 2", "param.n") == cells(head + "n: 256.0*2", "param.n"));
}

TEST_CASE("spelling: a tab inside a block of text is text") {
  CHECK(cells(head + "pattern: |- # code\n    if x:\n\n    \ty\n  n: 1", "param.pattern") ==
        Strings{"if x:\n\n\ty"});
  CHECK(cells(head + "pattern:\n    - >-\r\n      \ty\r\n", "param.pattern") == Strings{"\ty"});
  CHECK_CONTAINS(failure(head + "pattern: |\n    x\n  \tn: 1"), "6:3: error: a tab indents");
  for (const char* opening : {"\t|-", " |-\t# code", " |2-", "\n    |-"})
    CHECK(cells(head + "pattern:" + opening + "\n    x\n    \ty", "param.pattern") == Strings{"x\n\ty"});
  CHECK(cells(head + "pattern: |2-\n      x\n    \ty", "param.pattern") == Strings{"  x\n\ty"});
  CHECK_CONTAINS(failure(head + "pattern: |\n\tx"), "5:1: error: a tab indents");
}

TEST_CASE("spelling: a sign after a space is warned of, since a comma may be missing") {
  for (const char* axis : {"values: [3 -4, 5]", "n: [8 -4, 5]", "n: 8 +4", "alpha: [0.5 -0.25]"}) {
    const Strings warnings = plan_toy(head + axis).warnings;
    REQUIRE(warnings.size() == 1);
    CHECK_CONTAINS(warnings[0], "put a comma between them");
  }
  for (const char* axis : {"values: [3, -4, 5]", "values: 3 -4 5", "n: [8 - 4, 8-3, 9 + -3, 1 Ki]"})
    CHECK(plan_toy(head + axis).warnings == Strings());
}

TEST_CASE("spelling: integers are exact in every form") {
  for (const auto& [typed, value] : Cells{{"1048576", "1048576"},
                                          {"1_048_576", "1048576"},
                                          {"2^20", "1048576"},
                                          {"2**20", "1048576"},
                                          {"1<<20", "1048576"},
                                          {"0x100000", "1048576"},
                                          {"1Mi", "1048576"},
                                          {"2^20 + 1", "1048577"},
                                          {"1e6", "1000000"},
                                          {"1.5e6", "1500000"},
                                          {"1M", "1000000"},
                                          {"1000k", "1000000"},
                                          {"1.5Ki", "1536"},
                                          {"64MiB", "67108864"},
                                          {"64 MB", "64000000"},
                                          {"'256'", "256"},
                                          {"256.0", "256"},
                                          {"2^62 - 1 + 2^62", "9223372036854775807"},
                                          {"9.007199254740993e15", "9007199254740993"},
                                          {"2^3^2", "512"},
                                          {"-2^2 + 5", "1"},
                                          {"1<<2 + 1", "8"},
                                          {"(7 - 1) / 4", "1"}}) {
    CHECK_MESSAGE(cells(head + "size: " + typed, "size") == Strings{value}, typed);
  }
}

TEST_CASE("spelling: values are typed by the plugin and not by YAML") {
  CHECK(cells(head + "pattern: [no, 1e6, 010, null, ~, true, 1.50, ' a ']", "param.pattern") ==
        Strings{"no", "1e6", "010", "null", "~", "true", "1.50", " a "});
  CHECK(cells(head + "alpha: [.25, 1e-3, 0.7%, 1/8, 2]", "param.alpha") ==
        Strings{"0.25", "0.001", "0.007", "0.125", "2"});
  CHECK(cells(head + "values: [1, -2, 1k]", "param.values") == Strings{"1 -2 1000"});
  CHECK(cells(head + "values: [[1, 2], [{from: 3, to: 5}]]", "param.values") == Strings{"1 2", "3 4 5"});
  CHECK(cells("plugin: toy.cu\naxes: {variant: flat, define.TILE: [2^4, 0x20, float, 1.0], define.Tile: 1}",
              "define.TILE") == Strings{"16", "32", "float", "1.0"});
  CHECK(cells("plugin: toy.cu\naxes: {variant: flat, define.TILE: [1e3, 1/3, 0xFFFFFFFF, 0xE, 1Ki]}",
              "define.TILE") == Strings{"1e3", "1/3", "0xFFFFFFFF", "14", "1024"});
}

TEST_CASE("spelling: ranges include both ends") {
  CHECK(cells(head + "n: {from: 1, to: 9, step: 4}", "param.n") == Strings{"1", "5", "9"});
  CHECK(cells(head + "n: [7, {from: 2, to: 20, times: 3}, {from: 1, to: -1, step: -1}]", "param.n") ==
        Strings{"7", "2", "6", "18", "1", "0", "-1"});
  CHECK(cells(head + "alpha: {from: 0.1, to: 0.3, step: 0.1}", "param.alpha") ==
        Strings{"0.1", "0.2", "0.3"});
}

TEST_CASE("spelling: keys and choices and blocks and files in any form give the same points") {
  const Strings clean = hashes(head + "size: 4096\n  memory: zero-copy\n  block: 32x8\n");
  for (const std::string& yaml :
       {head + "Size: 4KiB\n  memory: Zero-Copy\n  block: 32X8",
        head + "block: 32 x 8\n  MEMORY: zero_copy\n  size: 2^12",
        head + "size: [4096, 2^12]\n  memory: zerocopy\n  block: [[32, 8]]",
        head + "size: 4096\n  memory: zero-copy\n  memory.a: zero-copy\n  block.y: 8\n  block.x: 32\n  seed: "
               "1\n  param.width: 64",
        std::string(
            "\xEF\xBB\xBF---\r\n# a comment\r\nAxes:\r\n  variant: Tiled # another\r\n  size: 4096\r\n"
            "  memory: zero-copy\r\n  block: 32x8x1\r\nplugin: toy\r\n...\r\n"),
        std::string(
            "x-base: &base {size: 1, memory: &mode zero-copy}\nx-more: &more {block: 32x8, size: 2}\nplugin: "
            "toy\n"
            "axes:\n  <<: [*base, *more]\n  Size: 4096\n  variant: tiled\n  memory.a: *mode\n---\n")}) {
    CHECK_MESSAGE(hashes(yaml) == clean, yaml);
  }
  CHECK(cells(head + "block: [32, 8]", "block.x") == Strings{"32", "8"});
}

TEST_CASE("spelling: each mistake is named at its place") {
  for (const auto& [yaml, message] : std::vector<std::pair<std::string, std::string>>{
           {"plugin: toi", "1:9: error: unknown plugin 'toi'; did you mean 'toy'?"},
           {"plugin: toy\naxis: {}", "2:1: error: unknown key 'axis'; did you mean 'axes'?"},
           {"plugin: toy\nsize: 4", "2:1: error: 'size' is an axis; indent it under `axes:`"},
           {"plugin: toy\naxes: {variant: tyled}",
            "2:17: error: unknown variant 'tyled'; did you mean 'tiled'?"},
           {head + "memory: pined", "4:11: error: unknown memory 'pined'; did you mean 'pinned'?"},
           {head + "memory: global, pinned", "put them in [ ]"},
           {head + "memory.count: pinned", "in device memory in every mode"},
           {head + "n: 1\n  N: 2", "5:3: error: 'n' is given twice, first at s.yaml:4:3"},
           {"plugin: toy\n---\nplugin: toy", "3:1: error: a second YAML document"},
           {head + "pattern: !x && y", "as a tag"},
           {head + "pattern: ! y", "as a tag"},
           {"plugin: toy\naxes:\n\tn: 1", "3:1: error: a tab indents this line"},
           {head + "n: 010", "4:6: error: '010' starts with a zero"},
           {head + "n: [1,000,000]", "remove the commas"},
           {head + "n: 1,000", "has a comma"},
           {head + "n: {from: 1,500, to: 2000}", "a comma cut '500' off"},
           {head + "n: 1.000", "not a plain whole number"},
           {head + "n: 1.5", "expected a whole number"},
           {head + "n: 64MiB", "this counts elements"},
           {head + "n: 1m", "unknown suffix 'm'"},
           {head + "n: 2^63", "overflows 64 bits"},
           {head + "n: 99999999999999999999", "overflows 64 bits"},
           {head + "n:", "4:3: error: n has no values"},
           {head + "n: {from: 4, to: 1}", "never lead from 4 to 1"},
           {head + "size: 0", "size must be at least 1"},
           {head + "block: 0x8", "4:10: error: a block cannot be 0 threads"},
           {head + "block: 32*8", "one dimension or several"},
           {head + "block: 1x2x3x4", "one to three dimensions"},
           {head + "block: 8\n  block.x: 8", "either `block` or its parts"},
           {head + "n: 13", "2:1: error: toy: n is unlucky"},
           {head + "define.TILE: 1", "needs a plugin that is a .cu file"},
           {"plugin: toy.cu\naxes: {define.tile: 1}", "never mentions 'tile'"},
           {"plugin: toy\naxes: {n:1}", "needs a space after the ':'"},
           {head + "pattern: \"open", "a quote is never closed"},
           {head + "n: [1, 2\n  size: 4", "error: this"},
           {head + "pattern: caf\xE9", "is not UTF-8"},
           {std::string("\xFF\xFEp\0l\0", 6), "UTF-16"},
           {"plugin:\u00A0toy\naxes: {}", "1:8: error: this is a no-break space"},
           {"# nothing\n", "the file is empty"},
           {head + "\nrequire: [n > 4]", "no point is left of 1 combination: require n > 4 removes 1"},
           {head + "\nrequire: [n = 4]", "write =="},
           {head + "\nrequire: [n % 2]", "not a condition"},
           {head + "\nrequire: [sise > 4]", "did you mean 'size'?"},
           {head + "\nrequire: [memory == pinned]", "put it in quotes"},
           {head + "\nrequire: ['memory == \"pined\"']", "did you mean 'pinned'?"},
           {head + "\nrequire: [n < 1MiB]", "this counts elements"},
           {head + "\nrequire: [size / (n - 4) > 0]", "divides by zero, where size = 1024, n = 4"},
           {head + "\nrequire: [size ^ 7 > 0]", "overflows 64 bits"},
           {head + "n: [1, 2]\n  tx: [1, 2, 3]\nzip: [[n, tx]]", "n has 2 and tx has 3"},
           {head + "n: [1, 2]\nsample: {count: 3}", "2 valid points were found"},
           {"plugin: toy\nmeasure: {precision: 0.5}", "write 0.5% or 50%"},
           {"plugin: toy\nmeasure: {max_time: soon}", "such as 500ms"},
           {"plugin: toy\nsweeps: [{}, {measure: {samples: 3}}]", "share a point but differ in `measure`"},
           {"plugin: toy\ncompile: {flags: -O2}", "for a plugin that is a .cu file"}}) {
    const std::string said = failure(yaml);
    CHECK_MESSAGE(said.starts_with("s.yaml:"), yaml);
    CHECK_CONTAINS(said, message);
  }
}

TEST_CASE("spelling: all mistakes of a file come at once") {
  CHECK(
      split(failure(head + "n: [x, 010]\n  blok: 1\nrequire: [q > 1]\nmeasure: {sample: 1}"), '\n').size() ==
      5);
}

TEST_CASE("spelling: a mistyped key or plugin hides no other mistake") {
  const auto places = [](const std::string& yaml) {
    return each_of(split(failure(yaml), '\n'), [](const auto& line) { return split(line, ':').at(1); });
  };
  CHECK(places("plugn: toy\naxis:\n  varient:\n    - flatt\n") == Strings{"1", "2", "3", "4"});
  CHECK(places("plugin: tyo\naxes:\n  memory: globl\n  n: 1\nmesure:\n  sampels: 3") ==
        Strings{"1", "3", "5", "6"});
  CHECK(places("plugin: tyo\naxes:\n  variant: flatt\n  n: x\n  widht: 1") == Strings{"1", "3", "4", "5"});
  CHECK(places("plugin: quite_another\naxes:\n  n: x\n  memory: globl") == Strings{"1", "4"});
  // The key that is spelled right is read, and is no repetition.
  CHECK(places("plugin: toy\naxes:\n  blok: x\n  block: 32") == Strings{"3"});
}

TEST_CASE("spelling: --set replaces an axis in every sweep") {
  const std::string yaml =
      "plugin: toy\naxes: {variant: flat, block.x: 64}\nsweeps: [{axes: {n: 1, size: 8}}, {axes: {n: 2}}]";
  CHECK(cells(yaml, "size", {"size=1k,2^4"}) == Strings{"1000", "16", "1000", "16"});
  CHECK(cells(yaml, "block.x", {"block=32", "n=5", "size=1"}) == Strings{"32"});
  CHECK(failure(yaml, {"size=x"}).starts_with("--set size=x: error: expected an integer"));
}

TEST_CASE("limits: each is a clear refusal") {
  std::string bomb = "x-0: &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (int i = 1; i < 12; ++i)
    bomb += fmt::format("x-{0}: &a{0} [{1}]\n", i, join(Strings(10, fmt::format("*a{}", i - 1))));
  const std::string toy = "plugin: convolution\n";
  const Sandbox box;
  for (const auto& [yaml, message] : std::vector<std::pair<std::string, std::string>>{
           {toy + std::string(1 << 20, '#'), "larger than 1 MiB"},
           {toy + "x-a: " + std::string(33, '[') + std::string(33, ']'), "deeper than 32"},
           {toy + "x-a: " + std::string(1'000'000, '['), "deeper than 32"},
           {toy + "require: '" + std::string(500'000, '(') + "'", "deeper than 32"},
           {toy + "require: '" + join(Strings(100'000, "2"), "^") + " > 0'", "deeper than 32"},
           {toy + bomb, "more than 1000000 nodes"},
           {toy + "axes: {size: &r [*r]}", "makes a cycle"},
           {toy + "axes: {size: {from: 1, to: 100000001}}", "the limit is 10^8"},
           {toy + "axes: {size: {from: 1, to: 1e10}, seed: {from: 1, to: 1e9}}\nsample: 5",
            "more than 10^18"},
           {toy + "axes: {seed: {from: 0, to: 1e6}}", "more than 1000000 points"}}) {
    box.write("s.yaml", yaml);
#ifdef __SANITIZE_ADDRESS__
    const Result result = box.run({"plan", "s.yaml"});  // Its shadow memory does not fit under a cap.
#else
    const Result result = box.execute({"prlimit", "--as=1073741824", program(), "plan", "s.yaml"});
#endif
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, message);
  }
}

TEST_CASE("spelling: beside a real axis, fractions and percentages mean what they say") {
  const std::string quarters = head + "alpha: [1/4, 1/2, 3/4]\n  n: 5\nrequire: ";
  for (const char* rule :
       {"alpha >= 1/2", "alpha >= 50%", "50% <= alpha and n % 2 == 1", "alpha >= 1/2 and n / 2 / 2 == 1"})
    CHECK(cells(quarters + rule, "param.alpha") == Strings{"0.5", "0.75"});
  CHECK(cells(head + "n: [1, 2]\nrequire: n <= 3/2 * 2", "param.n") == Strings{"1", "2"});
  CHECK(cells(head + "n: [2, 3]\nrequire: n <= 3/2 * 2", "param.n") == Strings{"2"});
  CHECK(cells(head + "alpha: {from: 0, to: 1, step: 1/3}\nexclude: [{alpha: [1/3, 2/3]}]", "param.alpha") ==
        Strings{"0", "1"});
}

TEST_CASE("rules: one that reads a derived parameter still guards the next") {
  const std::string axes = head + "mode: zero-fill\n  n: [0, 5]\nrequire: ";
  CHECK(cells(axes + "[depth * n > 0, 100 / n > 1]", "param.n") == Strings{"5"});
  CHECK_CONTAINS(failure(axes + "[depth > 0, 100 / n > 1]"), "divides by zero");
}

TEST_CASE("sweeps: two that conflict are both named") {
  CHECK_CONTAINS(
      failure("plugin: toy\naxes: {n: 1}\nsweeps:\n- measure: {samples: 1}\n- measure: {samples: 2}"),
      "s.yaml:5:3: error: this sweep and the one at s.yaml:4:3");
}

}  // namespace warpsweep::test
