// `run --point`.
#include "support/rows.hpp"
#include "support/searches.hpp"

namespace warpsweep::test {
namespace {

constexpr const char* three_points =
    "plugin: valley\naxes: {variant: tiled, a: [18, 19, 20], b: 20}\nmeasure: {samples: 3}";

}  // namespace

TEST_CASE("run: --point measures that point alone, and again if it has a row") {
  const Sandbox box;
  box.write("s.yaml", three_points);
  const Strings hashes = column(csv_of(box, {"plan", "s.yaml", "--csv"}), "point");
  CHECK(column(box.measure(three_points, 0, {"--point", hashes.at(1)}), "param.a") == Strings{"19"});

  const Rows before = box.measure(three_points);
  const Result result = box.sweep(three_points, {"--point", hashes[0].substr(0, 8)});
  REQUIRE_STATUS(result, 0);
  CHECK(result.out.starts_with("valley tiled "));
  const Rows after = box.rows();
  REQUIRE(after.size() == 3);
  for (const Row& row : before) {
    const bool is_new = only(after, {{"point", std::string(row["point"])}})["run"] != row["run"];
    CHECK(is_new == (row["point"] == hashes[0]));
  }
  CHECK(box.has("out.history"));
}

TEST_CASE("run: --point refuses a hash that names no single point, and loses no row") {
  const Sandbox box;
  const std::string hash(box.measure(three_points).at(0)["point"]);
  const std::string stored = box.read("out.csv");
  for (const auto& [options, message] : std::vector<std::pair<Strings, std::string>>{
           {{"--point", "pzzz"}, "no point of this sweep has the hash"},
           {{"--point", "p"}, "3 points start with"},
           {{"--point", " "}, "an empty hash"},
           {{"--point", hash, "--fresh"}, "all other points"}}) {
    const Result result = box.sweep(three_points, options);
    REQUIRE_STATUS(result, 2);
    CHECK_CONTAINS(result.err, message);
  }
  CHECK(box.read("out.csv") == stored);
}

TEST_CASE("run: --point profiles or measures a point that a search has found") {
  const Sandbox box;
  const std::string sweep = valley_sweep("{points: 6}", "a: {from: 15, to: 25}, b: {from: 15, to: 25}");
  const Row found = only(box.measure(sweep), {{"search_step", "4"}});
  const std::string hash(found["point"]), stored = box.read("out.csv");

  const Result profiled = box.sweep(sweep, {"--point", hash, "--profile"});
  REQUIRE_STATUS(profiled, 0);
  CHECK_CONTAINS(profiled.err, "launched 1 point ");
  CHECK(box.read("out.csv") == stored);

  REQUIRE_STATUS(box.sweep(sweep, {"--point", hash}), 0);
  const Rows rows = box.rows();
  const Row again = only(rows, {{"point", hash}});
  CHECK(rows.size() == 6);
  CHECK(again["run"] != found["run"]);
  CHECK(again["search_step"] == "4");
  CHECK(again["search_stage"] == "confirmed");
}

}  // namespace warpsweep::test
