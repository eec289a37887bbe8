#include "support/families.hpp"

namespace warpsweep::test {

TEST_CASE("families: every variant is right among other launches in a graph") {
  const Rows rows = Sandbox().measure(R"(measure: {samples: 2, transfers: false, audit: false}
axes: {cache: [cold, warm], memory: [global, zero-copy]}
sweeps:
  - {plugin: array_sum, axes: {size: [1, 100003]}}
  - {plugin: bitmap, axes: {size: [33, 1000003], op: [xor, scan]}}
  - {plugin: mangle, axes: {size: [5, 100003, 600011]}}
  - {plugin: string_match, axes: {size: [5, 100003, 600011, 800011], corpus: dna, pattern: ACA}}
  - {plugin: string_match, axes: {size: 600011, corpus: dna, pattern: ACA, variant: tuned, block: 1024}}
  - {plugin: subset_sum, axes: {size: [7, 19], task: [search, table]}}
  - {plugin: subset_sum, axes: {size: 28, variant: tuned}})");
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
      {"--set", "size=1,31,32,33,127,128,129,1023,1025,8192,8193,32768,32769,131072,1000003"});
}

TEST_CASE("mangle: every variant is right on awkward sizes and blocks") {
  check_awkward_cases("plugin: mangle\naxes: {corpus: random, key: [0, 1001, 9223372036854775807]}");
  check_awkward_blocks(quick +
                       "plugin: mangle\naxes: {corpus: random, size: [2^23, 10000019], key: [2^22, 1.8e9]}");
  // These keys make low towers and tall ones, narrow ones and none, and put the ends of tiles anywhere in a
  // line. The last size is loaded with a hint to L2.
  check_all(Sandbox().measure(quick + R"(plugin: mangle
axes: {variant: tuned, corpus: random, block: [5, 96, 256, 1024]}
sweeps:
  - axes: {size: [2^19, 600011], key: [0, 1, 255, 256, 16383, 16384, 2^18, 2^19 - 1, 600010, 1.8e9]}
  - axes: {size: [2^26, 2^25 + 5], key: [1, 20001, 2^24, 2^24 + 3, 11184812, 2^25, 1.8e9, 1e8]}
  - axes: {size: 2^29 + 5, key: [1, 1.8e9], block: 96, memory: [global, zero-copy]})"),
            "ok");
}

TEST_CASE("string_match: every variant is right on awkward sizes and blocks") {
  check_awkward_cases(
      "plugin: string_match\naxes: {corpus: dna, planted: 5000, pattern: [A, ACA, GATTACAGATT]}");
}

TEST_CASE("string_match: every variant is right on hard cases") {
  check_awkward_blocks(string_match_cases(), {"--set", "block=96,1024", "--set", "memory=global,zero-copy"});
}

// The numbers of matches in 2 KiB lie on both sides of 1, 8, 16, 24, 32, 64 and 1,024, where the tuned
// variant changes its way of listing them. A block of 1,024 always gets three launches. The last size is too
// long for one launch, and has groups of several passes.
TEST_CASE("string_match: tuned is right at every density, in one launch and in three") {
  check_all(Sandbox().measure(quick + fmt::format(R"(plugin: string_match
axes: {{variant: tuned, corpus: dna}}
sweeps:
  - axes: {{size: [70001, 3000017], block: [256, 1024], pattern: X, planted: [700, 4300, 8300, 12400, 16600, 33000, 524500, 2^20]}}
  - axes: {{size: 3000017, block: [256, 1024], pattern: [AC, ACGT, ACGTA, GATTACAG, GATTACAGA, CAAAAAAAA, ACACACACG, {}, {}], planted: [0, 7000]}}
  - axes: {{size: 2^29 + 2^20 + 3, pattern: [ACG, ACGTA]}})",
                                                  std::string(127, 'A') + "C", std::string(128, 'A') + "C")),
            "ok");
}

// A block takes 2 KiB for each warp. Up to 16 blocks of up to 23 warps are a cluster, and a longer text gets
// a cooperative launch.
TEST_CASE("string_match: tuned's blocks pass on their counts in a grid of any size") {
  check_all(Sandbox().measure(quick + R"(plugin: string_match
axes: {variant: tuned, corpus: dna, pattern: AC, cache: [cold, warm]}
sweeps:
  - axes: {block: 32, size: {from: 2KiB, to: 36KiB, step: 2KiB}}
  - axes: {block: [32, 256, 736], size: [16385, 47105, 2^17 + 1, 2^18, 2^18 + 1, 736KiB, 736KiB + 1]}
  - axes: {size: 736KiB, pattern: [ACGTACG, GATTACAGATT], planted: 7000})"),
            "ok");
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
                       "size: [1, 2, 7, 12, 13, 16, 17, 19]}");
  check_awkward_blocks(
      quick +
      "plugin: subset_sum\naxes: {variant: tuned, instance: [sequence, random], size: [23, 26, 27, 28]}");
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
