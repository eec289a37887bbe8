#include "support/families.hpp"

namespace warpsweep::test {

TEST_CASE("families: every variant is right among other launches in a graph") {
  const Rows rows = Sandbox().measure(R"(measure: {samples: 2, transfers: false, audit: false}
axes: {cache: [cold, warm], memory: [global, zero-copy]}
sweeps:
  - {plugin: array_sum, axes: {size: [1, 100003]}}
  - {plugin: bitmap, axes: {size: [33, 1000003], op: [xor, scan]}}
  - {plugin: mangle, axes: {size: [5, 100003]}}
  - {plugin: string_match, axes: {size: [5, 600011], corpus: dna, pattern: ACA}}
  - {plugin: subset_sum, axes: {size: [7, 19], task: [search, table]}})");
  for (const Row& row : rows) {
    if (row["message"].starts_with("no CUB call")) continue;
    CHECK_MESSAGE(fmt::format("{} {}", row["status"], row["timing"]) == "ok steady",
                  fmt::format("{}: {}", row.point().label(), row["message"]));
  }
}

TEST_CASE("bitmap: every variant is right on awkward sizes and blocks") {
  check_awkward_cases(
      "plugin: bitmap\naxes: {op: [and, or, xor, copy, not, andnot, scan], operands: [2, 3, 16], density: "
      "0.6}",
      {"--set", "size=1,31,32,33,127,128,129,1023,1025,32769,131072,1000003"});
}

TEST_CASE("mangle: every variant is right on awkward sizes and blocks") {
  check_awkward_cases("plugin: mangle\naxes: {corpus: random, key: [0, 1001, 9223372036854775807]}");
  check_awkward_blocks(quick +
                       "plugin: mangle\naxes: {corpus: random, size: [2^23, 10000019], key: [2^22, 1.8e9]}");
  // These keys are far enough for another order of tiles. They make rings of 2 and of 17 steps, and no ring.
  check_all(
      Sandbox().measure(quick + "plugin: mangle\naxes: {variant: tuned, corpus: random, size: 2^28 + 5, "
                                "key: [2^27, 1.8e9, 1e8], block: [5, 96, 1024]}"),
      "ok");
}

TEST_CASE("string_match: every variant is right on awkward sizes and blocks") {
  check_awkward_cases(
      "plugin: string_match\naxes: {corpus: dna, planted: 5000, pattern: [A, ACA, GATTACAGATT]}");
}

TEST_CASE("string_match: every variant is right on hard cases") {
  check_awkward_blocks(string_match_cases(), {"--set", "block=96,1024", "--set", "memory=global,zero-copy"});
}

TEST_CASE("string_match: every variant has grep's count on real texts") {
  const Sandbox box;
  for (const RealText& text : real_texts(box)) {
    const Rows rows =
        box.measure(quick + fmt::format("plugin: string_match\naxes: {{text_file: {}, pattern: {}}}",
                                        text.name, text.word));
    check_all(rows, "ok");
    CHECK(column(rows, "answer") == Strings(3, text.matches));
  }
}

TEST_CASE("subset_sum: every variant is right on awkward blocks") {
  check_awkward_blocks(quick +
                       "plugin: subset_sum\naxes: {task: [search, table], instance: [sequence, random], "
                       "size: [1, 2, 7, 12, 13, 14, 19]}");
}

TEST_CASE("subset_sum: every variant is right on hard cases") {
  check_awkward_blocks(subset_sum_cases(), {"--set", "block=96", "--set", "memory=global,zero-copy"});
}

TEST_CASE("subset_sum: searches with millions of solutions and with none") {
  const std::string zeros = join(Strings(63, "0"));
  check_all(Sandbox().measure(
                quick +
                "plugin: subset_sum\naxes: {variant: tuned}\nsweeps:\n"
                "  - axes: {variant: [baseline, tuned, cub], size: [31, 33], target: [264, 2000]}\n"
                "  - axes: {variant: [tuned, cub], instance: random, size: [37, 41], seed: [1, 2, 3]}\n"
                "  - axes: {size: 64, target: [1040, 2080, 2081]}\n"
                "  - axes: {values: [" +
                zeros + ", 5], target: [0, 5, 6]}\n"),
            "ok");
}

TEST_SUITE("large") {
  TEST_CASE("bitmap: past 2^32 bits") {
    check_all(
        Sandbox().measure(quick + "plugin: bitmap\naxes: {size: 2^33 + 45, op: [xor, scan], operands: 3}"),
        "ok");
  }
  TEST_CASE("mangle: past 2^32 bytes") {
    check_all(Sandbox().measure(quick + "plugin: mangle\naxes: {size: 2^32 + 2^25 + 7}"), "ok");
  }
  TEST_CASE("string_match: past 2^32 bytes") {
    Rows rows = Sandbox().measure(quick + "plugin: string_match\naxes: {size: 2^32 + 2^25 + 7}");
    std::erase_if(rows, [](const Row& row) { return row["message"].starts_with("CUB before 2.7"); });
    CHECK(rows.size() >= 2);
    check_all(rows, "ok");
  }
  TEST_CASE("subset_sum: a table of 2^33 sums") {
    check_all(Sandbox().measure(
                  quick + "plugin: subset_sum\naxes: {task: table, size: 33, variant: [baseline, tuned]}"),
              "ok");
  }
}

}  // namespace warpsweep::test
