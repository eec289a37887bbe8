// Runs a build of the program that has a third kind of variant, which tests/recipes adds without changing
// core.
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

struct Kitchen : Sandbox {
  Kitchen() {
    write("slow.txt", "floor 0\nwait 0.02");
    write("high.txt", "floor 0.5");
  }

  Result cook(const std::string& plugin, const std::string& variants) const {
    write("s.yaml",
          fmt::format("{{plugin: {}, axes: {{variant: [{}]}}, measure: {{samples: 6}}}}", plugin, variants));
    return execute({installation() / "tests/recipes/bin/warpsweep", "run", "s.yaml", "-o", "out.csv"});
  }
};

}  // namespace

TEST_CASE("kinds: a made-up kind of variant races a library's in one problem") {
  const Kitchen kitchen;
  const std::string plugin =
      fmt::format("{{extends: '{}', variants: {{slow: {{recipe: slow.txt}}, high: {{recipe: high.txt}}}}}}",
                  fixture("in_place").string());
  REQUIRE_STATUS(kitchen.cook(plugin, "slow, cpu, high"), 1);
  const Rows rows = kitchen.rows();
  CHECK(column(rows, "variant") == Strings{"slow", "cpu", "high"});
  CHECK(column(rows, "status") == Strings{"ok", "ok", "wrong"});
  CHECK(column(rows, "problem") == Strings(3, std::string(rows[0]["problem"])));
  CHECK(number(rows[0], "kernel_us") >= 20'000);
  CHECK(only(parse_csv(kitchen.run({"best", "out.csv", "--csv"}).out))["variant"] == "cpu");

  // Its file is a part of the code, so a rerun keeps the rows until that is edited.
  REQUIRE_STATUS(kitchen.cook(plugin, "slow, cpu, high"), 1);
  CHECK(column(kitchen.rows(), "run") == column(rows, "run"));
  kitchen.write("high.txt", "floor 0");
  REQUIRE_STATUS(kitchen.cook(plugin, "slow, cpu, high"), 0);
  CHECK(kitchen.rows().at(2)["build"] != rows[2]["build"]);
}

TEST_CASE("kinds: a variant of any kind can be the reference of a declared problem") {
  const Kitchen kitchen;
  kitchen.write("same.txt", "floor -3\nfloor 0");
  const std::string plugin =
      "{name: soup, parameters: {n: 500}, buffers: {y: {type: float, length: 2 * n, role: in-out}}, "
      "reference: slow, "
      "variants: {slow: {recipe: slow.txt}, same: {recipe: same.txt}, high: {recipe: high.txt}}}";
  REQUIRE_STATUS(kitchen.cook(plugin, "slow, same, high"), 1);
  CHECK(column(kitchen.rows(), "status") == Strings{"unchecked", "ok", "wrong"});
  CHECK_CONTAINS(kitchen.rows().at(2)["message"], "of 1000 elements differ");
}

}  // namespace warpsweep::test
