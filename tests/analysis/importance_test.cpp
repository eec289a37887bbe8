#include "analysis/importance.hpp"

#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

// Of a sweep over the axes a, b, c and d, each from 1 to 8 by doubling. `time` is 0 where a rule forbids a
// point.
Strings importances(const std::function<double(int, int, int, int)>& time) {
  std::vector<Cells> cells;
  for (int point = 0; point < 256; ++point) {
    const int a = 1 << (point & 3), b = 1 << (point >> 2 & 3), c = 1 << (point >> 4 & 3),
              d = 1 << (point >> 6);
    if (const double us = time(a, b, c, d); us > 0)
      cells.push_back(timed_row("tiled", 100 * us,
                                {{"param.a", std::to_string(a)},
                                 {"param.b", std::to_string(b)},
                                 {"param.c", std::to_string(c)},
                                 {"param.d", std::to_string(d)}}));
  }
  const Sandbox box;
  write_rows(box.path("out.csv"), cells);
  const Rows rows = box.rows();
  Strings found;
  for (const Importance& each : importance_of_axes(find_best(rows).at(0), Axes(rows))) {
    const auto letters = [](const Strings& columns) {
      return join(each_of(columns, [](const std::string& name) { return std::string(axis_name(name)); }), "");
    };
    if (each.factor > 1.05)
      found.push_back(fmt::format("{}({}) best {}, {:.0f}x", letters(each.columns), letters(each.tied),
                                  join(each.best_values, " "), each.factor));
  }
  return found;
}

}  // namespace

TEST_CASE("importance: free axes each have their own factor") {
  CHECK(importances([](int a, int b, int, int) { return 8.0 / a * (b == 2 ? 1 : 3); }) ==
        Strings{"a() best 8, 8x", "b() best 2, 3x"});
}

TEST_CASE("importance: an axis that a rule makes follow another shares its whole factor") {
  CHECK(importances([](int a, int b, int c, int) {
          return a * b != 8 ? 0 : (b == 1 ? 1 : 4) * (c == 4 ? 1 : 2);
        }) == Strings{"a(b) best 8, 4x", "c() best 4, 2x"});
}

TEST_CASE("importance: an axis that follows from two others is judged with them") {
  const auto time = [](int a, int b, int c, int) { return c != std::max(a, b) ? 0 : c == 1 ? 1 : 2; };
  CHECK(importances(time) == Strings{"ab(c) best 1 1, 2x"});
}

TEST_CASE("importance: where a rule forbids many combinations, the factor is between those that exist") {
  // With the other axis equal, neither axis can change the time by 8, as separate factors would say.
  const auto time = [](int a, int b, int, int) {
    return a * b < 8 || a * b > 16 ? 0 : a * b + (a == 8 ? -0.2 : 0);
  };
  CHECK(importances(time) == Strings{"ab() best 8 1, 2x"});
}

TEST_CASE("importance: no axis is blamed for the memory mode that a rule pairs it with") {
  std::vector<Cells> cells;
  for (const int tile : {1, 2, 4}) {
    for (const std::string memory : {"pinned", "zero-copy"}) {
      if (tile == 4 && memory == "pinned") continue;
      for (int other = 0; other < 5; ++other)
        cells.push_back(
            tile_row(1024, tile, memory == "pinned" ? 10 : 500,
                     {{"memory", memory}, {"upload_us", "1"}, {"param.o", std::to_string(other)}}));
    }
  }
  const Sandbox box;
  write_rows(box.path("out.csv"), cells);
  const Rows rows = box.rows();
  const std::vector<Importance> found = importance_of_axes(find_best(rows).at(0), Axes(rows));
  REQUIRE(found.size() == 2);
  CHECK(found[0].factor < 1.1);
}

}  // namespace warpsweep::test
