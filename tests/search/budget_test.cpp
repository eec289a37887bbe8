// What a search does when its budget is spent, or its rules keep few points or none.
#include "support/rows.hpp"
#include "support/searches.hpp"

namespace warpsweep::test {
namespace {

constexpr const char* cube = "axes: {variant: flat, u: &wide {from: 1, to: 1024}, tx: *wide, ty: *wide}\n";

// A rule over the axes u, tx and ty, with every operator in it sooner or later.
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
std::string random_term(std::mt19937& random, int depth) {
  const auto any_of = [&](const char* words) {
    const Strings all = split(words);
    return all[random() % all.size()];
  };
  if (depth == 0) return any_of("u tx ty u tx ty 0 1 2 3 7 -2 0.5");
  const std::string left = random_term(random, depth - 1),
                    right = random_term(random, static_cast<int>(random() % depth));
  switch (random() % 9) {
    case 0: return fmt::format("{}({}, {})", any_of("min max ceil_div"), left, right);
    case 1: return fmt::format("({} {})", any_of("not -"), left);
    case 2: return fmt::format("({} < {} <= {})", left, right, random_term(random, 0));
    case 3: return fmt::format("({} {} {})", left, any_of("and or"), right);
    case 4: return fmt::format("({} {} {})", left, any_of("< <= > >= == !="), right);
    default: return fmt::format("({} {} {})", left, any_of("+ - * + - * / % ^ <<"), right);
  }
}

}  // namespace

TEST_CASE("search: a retried point is measured again, although the budget is spent") {
  const Sandbox box;
  const std::string axes = "variant: tiled, a: [19, 20], b: [6, 7, 8]";
  const Rows swept = box.resume(valley_sweep("", axes), 1);
  const Rows retried = box.resume(valley_sweep("3", axes), 1, {"--retry-failed"});
  CHECK(retried.size() == 6);
  for (const Row& row : where(retried, {{"status", "wrong"}})) CHECK(row["run"] != swept[0]["run"]);

  std::vector<Cells> doubtful;
  for (const Row& row : swept) {
    Cells& cells = doubtful.emplace_back(cells_of(row));
    cells["caveats"] = row["param.a"] == "20" && row["param.b"] == "8" ? "busy-host" : "";
  }
  write_rows(box.path("out.csv"), doubtful);
  const Rows again = box.resume(valley_sweep("3", axes), 1, {"--retry-doubtful"});
  CHECK(again.size() == 6);
  CHECK(only(again, {{"param.a", "20"}, {"param.b", "8"}})["run"] != swept[0]["run"]);
}

TEST_CASE("search: a variant that is added to a finished search is measured") {
  for (const char* budget : {"3", "{time: 10ms}"}) {
    const Sandbox box;
    const std::string values = ", a: {from: 14, to: 40}, b: 20";
    const std::size_t before = box.resume(valley_sweep(budget, "variant: tiled" + values)).size();
    const std::string wider = valley_sweep(budget, "variant: [tiled, baseline]" + values);
    box.write("wider.yaml", wider);
    REQUIRE_STATUS(box.run(split("merge out.csv --sweep wider.yaml -o merged.csv")), 1);
    const Rows rows = box.resume(wider);
    CHECK(rows.size() == before + 1);
    CHECK(only(rows, {{"variant", "baseline"}})["search_by"] == "kernel");
    CHECK_CONTAINS(box.sweep(wider).err, "measuring 0 points");
  }
}

TEST_CASE("search: entries of `sweeps` that share a point must have the same code") {
  const auto planned = [](const std::string& first, const std::string& second) {
    return plan_toy(
        fmt::format("plugin: toy.cu\naxes: {{u: [1, 2, 3]}}\nsweeps:\n- {{{}}}\n- {{{}}}", first, second));
  };
  for (const char* first : {"search: 5", "search: 6", "axes: {u: 3}"})
    CHECK_THROWS_WITH_AS(planned(first, "search: 5, compile: {flags: [-O1]}"),
                         doctest::Contains("share a point but differ in `plugin` or `compile`"),
                         LocatedError);
  CHECK_THROWS_WITH_AS(planned("search: 5", "search: 5, measure: {samples: 3}"),
                       doctest::Contains("differ in `measure`"), LocatedError);
  CHECK(planned("search: 5, require: u < 3", "search: 5, require: u == 3, compile: {flags: [-O1]}")
            .plan.size() == 6);
}

TEST_CASE("search: it finds all 45 points that a rule keeps of 10^9") {
  ToySpace space(fmt::format("search: 45\n{}require: u * tx * ty == 256", cube));
  std::set<std::string> found;
  for (const Point& point : search_with(*space, 100, 1, [](const Point&) { return 1.0; }))
    found.insert(point.hash());
  CHECK(found.size() == 45);
  CHECK((*space).quota() == 45);
  CHECK_FALSE((*space).has_given_up());
}

TEST_CASE("search: leaving out ranges of values never loses a point that a random rule keeps") {
  std::mt19937 random(1);
  int compared = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    const std::string rule = fmt::format("{} {} {}", random_term(random, 3), random() % 2 == 0 ? "==" : ">",
                                         random_term(random, 1));
    CAPTURE(rule);
    try {
      const Plan plan = plan_toy(
                            "plugin: toy\naxes: {variant: flat, u: {from: 0, to: 6}, tx: [5, 1, 9, 2], ty: "
                            "{from: 8, to: 2, step: -3}}\nrequire: '" +
                            rule + "'")
                            .plan;
      std::vector<Filter> filters = filters_of(plan.sweeps[0].rules, plan);
      CHECK(spaces_of(plan.sweeps[0], false, plan, Held(plan.columns.size()), filters)
                .at(0)
                .list_valid(10'000)
                .value()
                .size() == plan.size());
      ++compared;
    } catch (const LocatedError&) {  // NOLINT(bugprone-empty-catch): it keeps nothing, or divides by zero.
    }
  }
  CHECK(compared > 500);
}

TEST_CASE("search: it says when it gives up, and a merge does not call it complete") {
  const Sandbox box;
  // Bounds tell nothing of reals, and the first value of `a` is the only one that the rule keeps.
  const std::string sweep =
      valley_sweep("40", "variant: tiled, scale: 0, a: {from: 20, to: 4 * 10^7}, b: {from: 8, to: 40}") +
      "\nrequire: a * 1.5 < 31";
  const Result result = box.sweep(sweep);
  REQUIRE_STATUS(result, 1);
  CHECK_CONTAINS(result.err, "gave up looking for more than");
  const Result merged = box.run(split("merge out.csv --sweep sweep.yaml -o merged.csv"));
  REQUIRE_STATUS(merged, 1);
  CHECK_CONTAINS(merged.err, "missing: the search of valley");
}

TEST_CASE("search: a problem for which the rules leave nothing is named") {
  const Sandbox box;
  const Result result =
      box.sweep(valley_sweep("3", "variant: tiled, size: [4, 40], a: [18, 20]") + "\nrequire: a < size");
  REQUIRE_STATUS(result, 0);
  CHECK_CONTAINS(result.err, "the rules leave no point for the search of valley size=4 ");
}

TEST_CASE("search: a rule that nothing meets is refused, and so are budgets of over 10^6 points together") {
  const auto planned = [](const char* budget, const char* rule) {
    return plan_toy(fmt::format("plugin: toy\nsearch: {}\n{}require: {}", budget, cube, rule),
                    {.sets = {"size={from: 1, to: 5000}"}});
  };
  for (const char* rule : {"u + tx + ty < 3", "u * 0.5 < 0"})
    CHECK_THROWS_WITH_AS(planned("5", rule), doctest::Contains("no valid point was found"), LocatedError);
  CHECK_THROWS_WITH_AS(planned("1000", "u > 0"),
                       doctest::Contains("2:1: error: the searches would measure more than 1000000 points"),
                       LocatedError);
  CHECK(planned("200", "u > 0").plan.size() == 5000);
}

}  // namespace warpsweep::test
