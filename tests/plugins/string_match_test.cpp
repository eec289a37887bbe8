#include "support/families.hpp"

namespace warpsweep::test {
namespace {

using Positions = std::vector<std::uint64_t>;

// An ok row shows that the reference agrees with what is saved.
Positions positions(const std::string& axes) {
  const Sandbox box;
  const Row row = only(box.measure(quick + "plugin: string_match\naxes: {variant: cpu, " + axes + "}", 0,
                                   {"--save-buffers", "saved"}));
  CHECK(row["status"] == "ok");
  Positions found = saved<std::uint64_t>(box, row, "positions");
  CHECK(row["answer"] == fmt::format("matches={}", found.size()));
  return found;
}

}  // namespace

TEST_CASE("string_match: known positions") {
  CHECK(positions("text: Lorem ipsum adore itom Lorem ipsum, pattern: ipsum") == Positions{6, 29});
  CHECK(positions("text: aaaa, pattern: aa") == Positions{0, 1, 2});
  CHECK(positions("text: abaababaab, pattern: abaab") == Positions{0, 5});
  CHECK(positions("text: abc, pattern: abcd").empty());
  CHECK(positions("text: no 010 1e6, pattern: 010") == Positions{3});
  CHECK(positions("text: abc, size: 8, pattern: ca") == Positions{2, 5});
  CHECK(positions("text: abcabc, size: 5, pattern: abc") == Positions{0});
  CHECK(positions("corpus: repeat, size: 2^20 + 3, pattern: aaaa").size() == 1 << 20);
  CHECK(positions("corpus: dna, size: 2MiB, pattern: xyz, planted: 7").size() == 14);
}

TEST_CASE("string_match: a file may hold any bytes and gives the size") {
  const Sandbox box;
  box.write("data/bytes", std::string("\0\xFF\0\xFF\0\r\n", 7));
  box.write("data/s.yaml", quick +
                               "plugin: string_match\naxes: {variant: cpu, text_file: bytes, pattern_hex: "
                               "00ff00, planted: [1, 2]}");
  REQUIRE_STATUS(box.run({"run", "data/s.yaml", "-o", "out.csv"}), 0);
  const Row row = only(box.rows());
  CHECK(row["answer"] == "matches=2");
  CHECK(row["size"] == "7");
  CHECK(row["param.pattern"] == "");
  CHECK(row["param.planted"] == "");
}

TEST_CASE("string_match: the CPU variant agrees with the reference on hard cases") {
  check_all(Sandbox().measure(string_match_cases(), 0, {"--device", "cpu"}), "ok");
}

TEST_CASE("string_match: real texts have the count that grep gives") {
  const Sandbox box;
  for (const RealText& text : real_texts(box)) {
    const std::string axes = fmt::format("variant: cpu, text_file: {}, pattern: {}", text.name, text.word);
    CHECK(only(box.measure(quick + "plugin: string_match\naxes: {" + axes + "}"),
               {{"status", "ok"}})["answer"] == text.matches);
    CHECK(text.matches != "matches=0");
  }
}

TEST_CASE("string_match: bad input is refused") {
  const Sandbox box;
  box.write("empty.txt", "");
  for (const auto& [axes, message] : Cells{{"text_file: absent.txt", "'absent.txt' is not a file"},
                                           {"text_file: empty.txt", "empty.txt is empty"},
                                           {"pattern: ''", "pattern is empty"},
                                           {"pattern: " + std::string(65537, 'a'), "may have 1 to 65536"},
                                           {"pattern_hex: abc", "pairs of hexadecimal digits"},
                                           {"pattern_hex: ab, pattern: ipsum", "not both"},
                                           {"text: a, corpus: dna", "two sources"}}) {
    const Result result = box.sweep("plugin: string_match\naxes: {variant: cpu, " + axes + "}");
    REQUIRE_STATUS(result, 2);
    CHECK(result.err.starts_with("sweep.yaml:2:"));
    CHECK_CONTAINS(result.err, message);
  }
}

}  // namespace warpsweep::test
