#include "support/families.hpp"

namespace warpsweep::test {

TEST_CASE("mangle: known answers") {
  // By hand: 'a' is 97, so with key 0 position 0 of "abcde" reads (0 + 0 + 97) mod 5 = 2. 2^63 - 1 is 2
  // mod 5.
  const Rows rows = Sandbox().measure(
      quick + "plugin: mangle\naxes: {variant: cpu, text: abcde, key: [0, 1, 9223372036854775807]}");
  check_all(rows, "ok");
  CHECK(column(rows, "answer") == Strings{"text=cebda", "text=daceb", "text=ebdac"});
}

TEST_CASE("mangle: high bytes count as unsigned and give no answer") {
  const Sandbox box;
  box.write("bytes", "\xFF\x80\x01\x02\x03\x04\x05");
  const Row row = only(box.measure(quick + "plugin: mangle\naxes: {variant: cpu, text_file: bytes, key: 0}",
                                   0, {"--save-buffers", "saved"}));
  CHECK(saved<std::uint8_t>(box, row, "out") == std::vector<std::uint8_t>{2, 2, 2, 4, 0xFF, 1, 3});
  CHECK(row["status"] == "ok");
  CHECK(row["answer"] == "");
}

TEST_CASE("mangle: the CPU variant agrees with the reference") {
  check_awkward_cases(
      "plugin: mangle\naxes: {variant: cpu, corpus: random, key: [0, 1000, 9223372036854775807]}");
}

}  // namespace warpsweep::test
