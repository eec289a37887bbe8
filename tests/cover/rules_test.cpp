// The rules of an export beside the planner's, on random rules and problems.
#include "plan/conditions.hpp"
#include "plan/space.hpp"
#include "support/exports.hpp"
#include "support/planning.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

// NOLINTBEGIN(misc-no-recursion): `depth` falls.
class RuleMaker {
 public:
  std::string one_of(const char* words) {
    const Strings all = split(words, '|');
    return all[random_() % all.size()];
  }

  std::string integer() {
    return one_of(
        "0|1|2|3|4|7|8|12|63|64|-1|-2|-9|2147483648|3037000500|4611686018427387904|9223372036854775807|-"
        "9223372032559808512");
  }

  std::string number(int depth) {
    if (depth == 0 || random_() % 5 == 0)
      return random_() % 3 == 0 ? integer() : one_of("n|n|n|size|size|alpha|tx|threads|0.5|1e30");
    const std::string left = number(depth - 1), right = number(depth - 1);
    switch (random_() % 8) {
      case 0: return fmt::format("{}({}, {})", one_of("min|max|ceil_div"), left, right);
      case 1: return fmt::format("-({})", left);
      case 2: return fmt::format("({})", condition(depth - 1));
      case 3: return fmt::format("{} {} {}", left, one_of("+|-|*|/|%"), right);
      default: return fmt::format("(({}) {} ({}))", left, one_of("+|-|*|/|%|^|<<"), right);
    }
  }

  std::string condition(int depth) {
    const auto comparison = [&] { return fmt::format(" {} {}", one_of("<|<=|>|>=|==|!="), number(depth)); };
    switch (random_() % (depth == 0 ? 3 : 7)) {
      case 0:
        return one_of(
            "mode == 'fast'|mode != 'fast'|block == '16x16'|variant == 'tiled'|n != mode|n % 2 == 0");
      case 1:
      case 2: return number(depth) + comparison();
      case 3: return number(depth) + comparison() + comparison();
      case 4: return fmt::format("not ({})", condition(depth - 1));
      default:
        return fmt::format("({}) {} {}", random_() % 4 == 0 ? number(depth) : condition(depth - 1),
                           one_of("and|or"), condition(depth - 1));
    }
  }

  // The first test lets a plan have its one point, whatever the rule says.
  std::string rule() {
    if (random_() % 8 != 0) return fmt::format("require: \"seed == 7 or ({})\"", condition(2));
    return fmt::format(
        "exclude: {{seed: 1, size: [{}], {}}}",
        one_of("1, 4|{from: 2, to: 64, step: 2}|{from: 12, to: 3, step: -1}|{from: 1, to: 64, times: 2}"),
        one_of("tx: 3|tx: 4|block: 16x16|mode: fast|mode: zero-fill|alpha: [0.5, 2]|n: {from: 0, to: 9}"));
  }

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed)
};
// NOLINTEND(misc-no-recursion)

// Nothing if the planner cannot work the rule out.
std::optional<bool> verdict_of(const Filter& filter, std::span<const ValueId> point) {
  try {
    return filter.passes(point);
  } catch (const Mistake&) {
    return std::nullopt;
  }
}

}  // namespace

TEST_CASE("export: its rules are the planner's, overflow and division by zero included") {
  RuleMaker maker;
  std::vector<Cells> rows, problems;
  Strings expected, texts;
  std::map<std::optional<bool>, int> verdicts;
  for (int i = 0; i < 300; ++i) {
    const std::string rule = maker.rule(), name = fmt::format("rule{}", i);
    INFO(rule);
    const Plan plan = plan_toy("plugin: toy\naxes: {variant: tiled, seed: 7, tx: 3}\n" + rule).plan;
    const Descriptor& plugin = plan.sweeps[0].plugin;
    const std::vector<Filter> filters = filters_of(plan.sweeps[0].rules, plan);
    std::vector<ValueId> point(plan.values_of(0).begin(), plan.values_of(0).end());
    point[plan.position_of("seed")] = 1;
    const std::string condition = condition_of(filters.back(), point, plugin).text();
    rows.push_back(tile_row(5, 1, 10,
                            {{"param.n", "5"},
                             {"param.alpha", "0.25"},
                             {"param.pattern", name},
                             {"problem", name},
                             {"tunes", "define.TILE"},
                             {"rules", condition}}));
    for (int k = 0; k < 10; ++k) {
      Cells& problem = problems.emplace_back(Cells{{"param.n", maker.integer()},
                                                   {"size", maker.integer()},
                                                   {"param.alpha", maker.one_of("0|0.5|2|-3|1e+300")}});
      for (const auto& [column, value] : problem)
        point[plan.position_of(column)] = encode_cell(plugin, column, value, *plan.pool);
      const std::optional<bool> verdict = verdict_of(filters.back(), point);
      ++verdicts[verdict];
      expected.emplace_back(verdict == true ? "1" : "none");
      texts.push_back(fmt::format("{} becomes {}, at {}", rule, condition, Point{problem}.label()));
      problem["param.pattern"] = '"' + name + '"';
    }
  }
  for (const std::optional<bool> verdict : {std::optional(true), std::optional(false), std::optional<bool>()})
    CHECK(verdicts[verdict] > 400);

  const Sandbox box;
  write_rows(box.path("out.csv"), rows);
  const Strings chosen = exported_choices(box, "toy", problems, "define.TILE");
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    INFO(texts[i]);
    REQUIRE(chosen[i] == expected[i]);
  }
}

TEST_CASE("export: a condition that has been edited is refused") {
  const Sandbox box;
  for (const char* rules : {"size %", "width > 3"}) {
    write_rows(box.path("out.csv"), {tile_row(5, 1, 10, {{"rules", rules}})});
    const Result result = box.run(split("best out.csv --export tuned.hpp"));
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, "column `rules` has been changed");
    CHECK(!box.has("tuned.hpp"));
  }
}

TEST_CASE("export: sweep files that share an output each keep their rules, but for those that a row breaks") {
  const Sandbox box;
  const auto chosen_with = [&](int second_size, const char* second_rules) {
    write_rows(
        box.path("out.csv"),
        {tile_row(
             128, 8, 10,
             {{"sweep", "a.yaml"}, {"tunes", "define.TILE"}, {"rules", "size % 128 == 0 and size <= 4096"}}),
         tile_row(second_size, 8, 10,
                  {{"sweep", "b.yaml"}, {"tunes", "define.TILE"}, {"rules", second_rules}})});
    const auto problems = each_of(split("128 256 100 384 1024 8192"),
                                  [](const std::string& size) { return Cells{{"size", size}}; });
    return exported_choices(box, "toy", problems, "define.TILE");
  };
  CHECK(chosen_with(256, "size != 384") == split("8 8 none none 8 none"));
  CHECK(chosen_with(256, "size < 1000 and size != 384 or size == 8192") == split("8 8 none none none none"));
  // The row shows that the configuration needs no multiple of 128.
  CHECK(chosen_with(100, "size != 384") == split("8 8 8 none 8 none"));
  // The second file has no rules.
  CHECK(chosen_with(256, "") == split("8 8 none 8 8 none"));
  CHECK(chosen_with(100, "") == split("8 8 8 8 8 none"));
}

TEST_CASE("export: the header is standard C++ although its rules have no constant") {
  const Sandbox box;
  write_rows(
      box.path("out.csv"),
      {tile_row(5, 8, 10, {{"param.n", "9"}, {"tunes", "define.TILE"}, {"rules", "size <= param.n"}})});
  CHECK(exported_choices(box, "toy", {{{"size", "9"}}, {{"size", "10"}}}, "define.TILE") == split("8 none"));
  REQUIRE_STATUS(box.execute(split("c++ -std=c++17 -pedantic-errors -fsyntax-only choices.cpp")), 0);
}

TEST_CASE(
    "export: it warns of an earlier release's rows, also in a file that has gained the column `rules`") {
  const Sandbox box;
  const Cells present = tile_row(5, 8, 10, {{"sweep", "a.yaml"}});
  write_rows(box.path("out.csv"), {present});
  CHECK_FALSE(has_text(box.run(split("best out.csv --export tuned.hpp")).err, "earlier release"));
  write_rows(box.path("out.csv"), {present, tile_row(5, 8, 10, {{"plugin", "vintage"}})});
  CHECK_CONTAINS(box.run(split("best out.csv --export tuned.hpp")).err,
                 "the rows of vintage are of an earlier release");
}

}  // namespace warpsweep::test
