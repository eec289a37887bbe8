#include "support/families.hpp"

namespace warpsweep::test {

using Words = std::vector<std::uint32_t>;

TEST_CASE("bitmap: each op is its truth table and clears the unused bits") {
  // The result's bit for (a, b) = 00, 01, 10, 11.
  const Cells tables{{"and", "0001"}, {"or", "0111"},     {"xor", "0110"}, {"copy", "0101"},
                     {"not", "1010"}, {"andnot", "0100"}, {"scan", "0010"}};
  const Sandbox box;
  const Rows rows = box.measure(quick +
                                    "plugin: bitmap\naxes: {variant: cpu, size: 77, operands: 2, op: [and, "
                                    "or, xor, copy, not, andnot, scan]}",
                                0, {"--save-buffers", "saved"});
  check_all(rows, "ok");
  const Words a = saved<std::uint32_t>(box, rows[0], "a.in");
  const Words b = saved<std::uint32_t>(box, rows[0], "b");
  const auto bit = [](const Words& words, std::size_t i) { return words.at(i / 32) >> (31 - i % 32) & 1; };
  for (const Row& row : rows) {
    const std::string op(row["param.op"]);
    const Words result = saved<std::uint32_t>(box, row, contains({"and", "or", "xor"}, op) ? "a" : "result");
    std::string expected;
    std::string actual;
    for (std::size_t i = 0; i < 96; ++i) {
      expected += i < 77 ? tables.at(op)[2 * bit(a, i) + bit(b, i)] : '0';
      actual += std::to_string(bit(result, i));
    }
    CHECK(actual == expected);
    CHECK(row["answer"] == (op == "scan" ? fmt::format("set={}", std::ranges::count(expected, '1')) : ""));
    CHECK(row["param.operands"] == (op == "scan" ? "2" : ""));
  }
}

TEST_CASE("bitmap: a scan negates every second operand") {
  const Rows rows = Sandbox().measure(
      quick +
      "plugin: bitmap\naxes: {variant: cpu, size: 2^22, op: scan, operands: [3, 4], density: [0, 0.75, 1]}");
  check_all(rows, "ok");
  for (const Row& row : rows) {
    const double density = number(row, "param.density");
    const double share = density * density * (1 - density) * (row["param.operands"] == "4" ? 1 - density : 1);
    CHECK(parse<double>(row["answer"].substr(4)).value_or(-1) ==
          doctest::Approx(share * 0x1p22).epsilon(0.01));
  }
}

TEST_CASE("bitmap: the CPU variant agrees with the reference") {
  check_awkward_cases(
      "plugin: bitmap\naxes: {variant: cpu, op: [and, or, xor, copy, not, andnot, scan], operands: [2, 5, "
      "16]}");
}

}  // namespace warpsweep::test
