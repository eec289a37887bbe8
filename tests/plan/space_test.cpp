// The spaces of a search, and the search on made-up times.
#include "support/searches.hpp"

namespace warpsweep::test {
namespace {

std::set<std::string> labels_of(const std::vector<Point>& points) {
  std::set<std::string> labels;
  for (const Point& point : points) labels.insert(point.label());
  return labels;
}

double any_time(const Point& point) {
  return static_cast<double>(1 + Hash().add(point.hash()).value() % 1000);
}

}  // namespace

TEST_CASE("search: with budget enough, it visits each point of the plain sweep once") {
  for (const char* sweep :
       {"axes: {size: [1, 2], block: [32, 8x8, 64], width: [1, 2, 3], cache: [cold, warm], memory: [global, "
        "pinned]}",
        "axes: {variant: [tiled, cpu], size: [1, 2, 3], tx: [4, 5, 6], ty: [1, 2, 2]}\nzip: [size, tx]",
        "axes: {variant: [flat, tiled, flat], block: [32, 8x8, 64], u: [1, 2]}\nzip: [variant, block]",
        "axes: {mode: [fast, zero-fill], depth: [1, 2], u: [1, 2, 3]}\nrequire: [u != depth, size > "
        "u]\nexclude: {variant: library, u: 3}",
        "axes: {memory: [global, pinned], memory.a: [pinned, zero-copy], block.x: [8, 16], block.y: [1, 2]}",
        "axes: {memory: [pinned, pipelined, global], chunks: [1, 4, 9], u: [1, 2]}\nrequire: chunks != u",
        "sweeps:\n- axes: {variant: tiled, u: [1, 2]}\n- axes: {variant: [flat, tiled], u: [2, 3], size: "
        "[1024, 7]}"}) {
    for (const char* search : {"1000", "{points: 1000, minimize: total}"}) {
      for (const bool cpu_only : {false, true}) {
        CAPTURE(fmt::format("{}, search: {}, CPU only: {}", sweep, search, cpu_only));
        const Plan plain = plan_toy(fmt::format("plugin: toy\n{}", sweep), {.cpu_only = cpu_only}).plan;
        const Plan plan =
            plan_toy(fmt::format("plugin: toy\nsearch: {}\n{}", search, sweep), {.cpu_only = cpu_only}).plan;
        std::vector<Point> listed, visited;
        for (std::size_t i = 0; i < plain.size(); ++i) listed.push_back(plain.point(i));
        for (SearchSpaces spaces(plan); SearchSpace & space : spaces.all()) {
          const std::vector<Point> points = search_with(space, 1000, 1, any_time);
          CHECK(points.size() == space.quota());
          visited.insert(visited.end(), points.begin(), points.end());
        }
        CHECK(visited.size() == listed.size());
        CHECK(labels_of(visited) == labels_of(listed));
      }
    }
  }
}

TEST_CASE("search: it closes in on the bottom of a bowl in a space too large to list") {
  for (const unsigned seed : {1, 2, 3}) {
    ToySpace space(long_axes());
    CHECK((*space).combinations() == 1'000'000'000'000);
    const Bowl bowl(seed);
    CHECK(bowl.steps_from_bottom(search_with(*space, 150, seed, bowl).at(0)) <= 10);
  }
}

TEST_CASE("search: it copes with rules that keep one combination in 10^5, and with failures") {
  ToySpace space(long_axes() + "require: [tx % 100 == 0, ty % 100 == 7, f % 10 == 1]");
  const std::vector<Point> points = search_with(*space, 64, 1, [](const Point& point) {
    const int tx = *parse<int>(point["param.tx"]);
    return tx > 700 ? std::nullopt : std::optional(2000 - tx);
  });
  CHECK(labels_of(points).size() == 64);
  CHECK(points[0]["param.tx"] == "700");
  for (const Point& point : points) CHECK(point["param.ty"].ends_with("7"));
  CHECK(search_with(*space, 24, 1, [](const Point&) { return std::nullopt; }).size() == 24);
}

TEST_CASE("search: each variant starts from its default where the sweep allows it") {
  ToySpace space(
      "search: 9\naxes: {block: [64, 128, 8x8], width: {from: 1, to: 10^9}}\nrequire: width > 100");
  const std::vector<Configuration> starts = (*space).one_of_each_variant();
  REQUIRE(starts.size() == 3);
  CHECK((*space).point_of(starts[0])["block.x"] == "128");
  CHECK(parse<int>((*space).point_of(starts[1])["param.width"]) > 100);
  CHECK((*space).point_of(starts[2])["variant"] == "library");
}

TEST_CASE("search: each mistake is named at its place") {
  for (const auto& [sweep, message] : std::vector<std::pair<std::string, std::string>>{
           {"search: {points: 5}\nsample: 3", "2:1: error: give either `search` or `sample`"},
           {"search: {points: 0}", "2:18: error: points must be from 1 to"},
           {"search: 0", "2:9: error: the budget must be from 1 to"},
           {"search: {time: 0s}", "2:16: error: expected a time above zero"},
           {"search: 5min", "write `search: {time: 5min}`"},
           {"search: {seed: 1}", "2:9: error: `search` needs a budget"},
           {"search: {pionts: 5, time: 1s}", "did you mean 'points'?"},
           {"search: 2",
            "2:1: error: a search measures every variant, so 3 variants need a budget of 3 or more"},
           {"search: {points: 5, minimize: total}\nmeasure: {transfers: false}",
            "2:31: error: there is no total without transfers"},
           {"search: 5\naxes: {u: [1, 2]}\nrequire: u > 2", "3:1: error: no valid point was found"},
           {"search: 5\naxes: {u: 1}\nrequire: 1 / (u - 1) > 0",
            "4:10: error: '1 / (u - 1) > 0' divides by zero"},
           {"search: 5\naxes: {u: &a {from: 1, to: 10^7}, f: *a, s: *a}",
            "3:1: error: more than 10^18 combinations"}}) {
    CAPTURE(sweep);
    CHECK_THROWS_WITH_AS(plan_toy("plugin: toy\n" + sweep), doctest::Contains(message.c_str()), LocatedError);
  }
}

}  // namespace warpsweep::test
