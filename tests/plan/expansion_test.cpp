#include "support/planning.hpp"
#include "support/sandbox.hpp"

namespace warpsweep::test {
namespace {

Strings labels(const Plan& plan) {
  Strings found;
  for (std::size_t i = 0; i < plan.size(); ++i) found.push_back(plan.point(i).label());
  return found;
}

using Values = std::map<std::string, std::string>;  // By axis. One that does not apply is missing.

// A rule as typed, the axes that it names, and what it means.
struct Requirement {
  std::string typed;
  Strings axes;
  std::function<bool(const Values&)> holds;
};

long at(const Values& values, const char* axis) { return std::stol(values.at(axis)); }

const std::vector<Requirement> requirements{
    {"n * 16 <= width", {"n", "width"}, [](const Values& v) { return at(v, "n") * 16 <= at(v, "width"); }},
    {"not (n % 2 == 0 && tx > 1)",
     {"n", "tx"},
     [](const Values& v) { return at(v, "n") % 2 != 0 || at(v, "tx") <= 1; }},
    {"64 <= threads < 256",
     {"block"},
     [](const Values& v) { return v.at("block") == "64" || v.at("block") == "16x8"; }},
    {"depth != 2", {"depth"}, [](const Values& v) { return at(v, "depth") != 2; }},
    {"memory != \"Pinned\" or tx == 2",
     {"memory", "tx"},
     [](const Values& v) { return v.at("memory") != "pinned" || at(v, "tx") == 2; }},
    {"variant != \"flat\" || n < 3", {"variant", "n"}, [](const Values& v) {
       return v.at("variant") != "flat" || at(v, "n") < 3;
     }}};

// A random sweep, and its points by the plainest expansion: every combination, then blanks, then rules.
struct RandomSweep {
  explicit RandomSweep(std::mt19937_64& random) {
    axes = {{"variant", {"flat", "tiled", "library", "cpu"}},
            {"n", {"1", "2", "3", "4"}},
            {"mode", {"fast", "zero-fill"}},
            {"depth", {"1", "2", "3"}},
            {"width", {"16", "32", "64"}},
            {"tx", {"1", "2", "3"}},
            {"block", {"32", "64", "16x8", "256", "4x4x4"}},
            {"memory", {"global", "pinned", "zero-copy"}}};
    std::ranges::shuffle(axes, random);
    for (auto& [name, values] : axes) {
      std::ranges::shuffle(values, random);
      values.resize(1 + random() % values.size());
    }
    zipped = random() % 2 == 0;
    if (zipped) axes[0].second.resize(std::min(axes[0].second.size(), axes[1].second.size()));
    if (zipped) axes[1].second.resize(axes[0].second.size());
    std::ranges::sample(requirements, std::back_inserter(rules), static_cast<long>(random() % 3), random);
    for (const std::size_t i : {random() % 4, 4 + random() % 4})
      excluded[axes[i].first] = axes[i].second.back();
  }

  std::string yaml() const {
    std::string text = "plugin: toy\naxes:\n";
    for (const auto& [name, values] : axes) text += fmt::format("  {}: [{}]\n", name, join(values));
    if (zipped) text += fmt::format("zip: [[{}, {}]]\n", axes[0].first, axes[1].first);
    text += "require:\n";
    for (const Requirement& rule : rules) text += "  - '" + rule.typed + "'\n";
    text += "exclude:\n  -\n";
    for (const auto& [name, value] : excluded) text += fmt::format("    {}: {}\n", name, value);
    return text;
  }

  std::set<Values> expand() const {
    std::vector<Values> all(1);
    for (std::size_t i = zipped ? 1 : 0; i < axes.size(); ++i) {
      std::vector<Values> longer;
      for (Values values : all) {
        for (std::size_t k = 0; k < axes[i].second.size(); ++k) {
          values[axes[i].first] = axes[i].second[k];
          if (zipped && i == 1) values[axes[0].first] = axes[0].second[k];
          longer.push_back(values);
        }
      }
      all = longer;
    }
    std::set<Values> points;
    for (Values& values : all) {
      if (is_kept(values)) points.insert(values);
    }
    return points;
  }

  bool is_kept(Values& values) const {
    const std::string variant = values["variant"];
    if (variant != "tiled") values.erase("width");
    if (variant == "library" || variant == "cpu") values.erase("block");
    if (variant == "cpu") values.erase("memory");
    if (values["mode"] == "fast") values.erase("depth");
    if (values.contains("block") && std::ranges::count(values["block"], 'x') >= (variant == "flat" ? 1 : 2))
      return false;
    const auto has = [&](const std::string& axis) { return values.contains(axis); };
    const auto breaks = [&](const Requirement& rule) {
      return std::ranges::all_of(rule.axes, has) && !rule.holds(values);
    };
    return std::ranges::none_of(rules, breaks) && !std::ranges::includes(values, excluded);
  }

  Values values_of(const Point& point) const {
    Values values;
    for (const auto& [column, value] : point.cells) {
      const std::string name(axis_name(column));
      if (std::ranges::count(axes, name, [](const auto& each) { return each.first; }) != 0)
        values[name] = value;
    }
    if (!point["block.x"].empty()) values["block"] = to_string(point.block());
    return values;
  }

  std::vector<std::pair<std::string, Strings>> axes;
  bool zipped = false;
  std::vector<Requirement> rules;
  Values excluded;
};

}  // namespace

TEST_CASE("expansion: random sweeps equal a brute-force expansion") {
  std::mt19937_64 random(6);
  for (int trial = 0; trial < 400; ++trial) {
    const RandomSweep sweep(random);
    const std::set<Values> expected = sweep.expand();
    INFO(sweep.yaml());
    if (expected.empty()) {
      CHECK_THROWS_AS(plan_toy(sweep.yaml()), LocatedError);
      continue;
    }
    const Planned planned = plan_toy(sweep.yaml());
    std::set<Values> actual;
    std::vector<std::uint32_t> problems;
    for (std::size_t i = 0; i < planned.plan.size(); ++i) {
      actual.insert(sweep.values_of(planned.plan.point(i)));
      if (problems.empty() || problems.back() != planned.plan.entries[i].problem)
        problems.push_back(planned.plan.entries[i].problem);
    }
    CHECK((actual == expected));
    CHECK(planned.plan.size() == expected.size());
    CHECK_MESSAGE(problems.size() == planned.plan.problems.size(), "a problem's points must run together");

    std::uint64_t accounted = planned.plan.size();
    for (const auto& removal : planned.removals) accounted += removal.count;
    CHECK(accounted == planned.combinations);
    CHECK(labels(plan_toy(sweep.yaml() + fmt::format("sample: {}", expected.size())).plan).size() ==
          expected.size());
  }
}

TEST_CASE("expansion: a published tuning space") {
  const Planned planned = plan_toy("plugin: toy\n" + tuning_space());
  CHECK(planned.combinations == 4'440'000);
  CHECK(planned.plan.size() == 82'984);
}

TEST_CASE("expansion: an earlier rule guards a later one") {
  CHECK(plan_toy(
            "plugin: toy\naxes: {variant: flat, tx: [0, 2], u: [1, 2]}\nrequire: [tx * u != 0, 4 / tx == 2]")
            .plan.size() == 2);
}

TEST_CASE("expansion: on the CPU rules still speak of the listed variants") {
  const char* yaml =
      "plugin: toy\naxes: {variant: [flat, tiled], n: [1, 2, 3]}\nrequire: ['variant == \"tiled\"', n < 3]";
  const Plan plan = plan_toy(yaml, {.cpu_only = true}).plan;
  CHECK(plan.size() == 2);
  CHECK(plan.point(0)["variant"] == "cpu");
}

TEST_CASE("expansion: an exclude that matches nothing is a warning") {
  const Planned planned = plan_toy("plugin: toy\nexclude:\n  - {n: 5}\n  - {variant: flat}");
  CHECK(planned.warnings == Strings{"s.yaml:3:5: exclude {n: 5} matches no point"});
  CHECK(planned.plan.size() == 2);
}

TEST_CASE("expansion: a sample is uniform over the valid points") {
  // `flat` has no width, so its one point must be no likelier than each of the nine valid ones of `tiled`.
  std::map<std::string, int> drawn;
  for (int seed = 0; seed < 1000; ++seed) {
    const std::string yaml =
        "plugin: toy\naxes: {variant: [flat, tiled], width: {from: 1, to: 18}}\nrequire: width % 2 == 0\n";
    for (const std::string& label :
         labels(plan_toy(yaml + fmt::format("sample: {{count: 2, seed: {}}}", seed)).plan))
      ++drawn[label];
  }
  CHECK(drawn.size() == 10);
  for (const auto& [label, count] : drawn) CHECK_MESSAGE(std::abs(count - 200) < 45, label);
}

TEST_CASE("expansion: a sample of a huge space is the same everywhere and in any order of keys") {
  const Plan plan =
      plan_toy(
          "plugin: toy\nsample: 2\naxes: {variant: flat, size: {from: 1, to: 1e9}, tx: {from: 1, to: 1e6}}")
          .plan;
  CHECK(
      labels(plan) ==
      labels(
          plan_toy(
              "axes: {tx: {from: 1, to: 1M}, size: {from: 1, to: 1G}, variant: flat}\nsample: 2\nplugin: toy")
              .plan));
  CHECK(plan.point(0)["size"] == "618675983");
  CHECK(plan.point(0).hash() == "p57dd8f4697632ac9");
}

}  // namespace warpsweep::test
