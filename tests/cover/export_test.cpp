// The header, the Python module and the JSON file, as an application uses them.
#include <nlohmann/json.hpp>

#include "plan/membership.hpp"
#include "support/exports.hpp"
#include "support/rows.hpp"
#include "support/searches.hpp"

namespace warpsweep::test {

TEST_CASE("best: the export has no winner for a problem whose rows all went wrong") {
  const Sandbox box;
  std::vector<Cells> rows = tuned_rows();
  for (const int tile : {8, 32}) rows.push_back(tile_row(101, tile, 0, {{"status", "wrong"}}));
  rows.push_back(cpu_row(5, {{"size", "101"}}));
  rows.push_back(tile_row(100, 8, 0, {{"status", "wrong"}, {"memory", "pinned"}}));
  write_rows(box.path("out.csv"), rows);
  for (const char* file : {"tuned.json", "tuned.hpp"})
    REQUIRE_STATUS(box.run({"best", "out.csv", "--export", file}), 0);
  CHECK(nlohmann::json::parse(box.read("tuned.json")).at("unsolved").at(0).at("problem").at("size") == 101);
  box.write("app.cpp", R"(#include "tuned.hpp"
using namespace tuned_toy;
static_assert(nearest({.device = "GPU", .size = 101}) == nullptr);
static_assert(nearest({.device = "GPU", .size = 102})->configuration.define_TILE == 8);
static_assert(nearest({.size = 100})->configuration.define_TILE == 8);
static_assert(nearest_index({.device = "GPU", .size = 100, .memory = "pinned"}) == -1);
)");
  REQUIRE_STATUS(box.execute(split("c++ -std=c++20 -Wall -Wextra -Werror -fsyntax-only app.cpp")), 0);
}

TEST_CASE("best: an exported header picks the nearest winner, and keeps users' text as text") {
  const Sandbox box;
  const std::string odd =
      "a\"b\\ */ ?\?/\n#error \xC3\xA9"
      "1";
  std::vector<Cells> rows;
  for (const auto& [label, device, shift] :
       {std::tuple(odd, "H100", 0), {"007", "H100", 1}, {"007", "A\"100", 2}}) {
    for (const int size : {100, 10000}) {
      for (const int tile : {8, 32})
        rows.push_back(tile_row(size, tile + shift, (tile == 8) == (size == 100) ? 10 : 20,
                                {{"param.class", label},
                                 {"problem", label + std::to_string(size)},
                                 {"device", device},
                                 {"param.scale", "0.5"}}));
    }
  }
  write_rows(box.path("out.csv"), rows);
  for (const char* name : {"tuned.hpp", "tuned.hpp", "tuned.json"})
    REQUIRE_STATUS(box.run({"best", "out.csv", "--export", name}), 0);
  box.write("main.cpp", R"(#define TILE oops
#include "tuned.hpp"
#include <cstdio>
using namespace tuned_toy;
constexpr long long tile(const Problem& problem) { return nearest(problem)->configuration.define_TILE; }
static_assert(tile({.device = "H100", .size = 999, .param_class = "007"}) == 9);
static_assert(tile({.device = "H100", .size = 1001, .param_class = "007"}) == 33);
static_assert(tile({.device = "A\"100", .size = 1 << 30, .param_class = "007"}) == 34);
static_assert(tile({.device = "B200", .size = 0, .param_class = "007"}) == 9);
static_assert(nearest({.param_class = "7"}) == nullptr);
static_assert(winners[0].configuration.variant == "tiled" && winners[0].configuration.param_scale == 0.5);
int main() { std::fputs(winners[0].problem.param_class->data(), stdout); }
)");
  REQUIRE_STATUS(box.execute({"c++", "-std=c++17", "-Wall", "-Wextra", "-Werror", "main.cpp", "-o", "main"}),
                 0);
  CHECK(box.execute({box.path("main")}).out == odd);

  const nlohmann::json winners = nlohmann::json::parse(box.read("tuned.json")).at("winners");
  REQUIRE(winners.size() == 6);
  CHECK(winners[1]["problem"]["class"] == odd);
  CHECK(winners[1]["problem"]["size"] == 10000);
  CHECK(winners[1]["configuration"]["define.TILE"] == 32);

  box.write("own.hpp", "int mine;");
  for (const char* name : {"own.hpp", "out.csv"})
    REQUIRE_STATUS(box.run({"best", "out.csv", "--export", name}), 2);
  CHECK(box.read("own.hpp") == "int mine;");
}

TEST_CASE("best: an export has the block that a variant has computed for itself") {
  const Sandbox box;
  write_rows(box.path("out.csv"),
             {tile_row(100, 8, 10, {{"block.x", ""}, {"block.y", ""}, {"launch_block", "32 8 1"}}),
              tile_row(10000, 8, 90, {{"block.x", "64"}, {"block.y", "1"}, {"launch_block", "256 2 1"}})});
  for (const char* name : {"tuned.hpp", "tuned.json"})
    REQUIRE_STATUS(box.run({"best", "out.csv", "--export", name}), 0);
  box.write("main.cpp", R"(#include "tuned.hpp"
constexpr auto computed = tuned_toy::winners[0].configuration, given = tuned_toy::winners[1].configuration;
static_assert(computed.block_x == 32 && computed.block_y == 8 && given.block_x == 64 && given.block_y == 1);
)");
  REQUIRE_STATUS(box.execute({"c++", "-std=c++17", "-fsyntax-only", "main.cpp"}), 0);
  CHECK(nlohmann::json::parse(box.read("tuned.json"))["winners"][0]["configuration"]["block.y"] == 8);
}

TEST_CASE("export: a problem that was not tuned gets only what the sweep's rules allow") {
  const Sandbox box;
  const std::string axes =
      "variant: tiled, size: [4096, 10001, 10002, 65536], a: [18, 19, 20], b: 20, scale: 500";
  const auto check_export = [&](const std::string& rule, const Strings& expected) {
    REQUIRE_STATUS(box.sweep(valley_sweep("", axes) + "require: " + rule), 0);
    const std::vector<Cells> wanted{
        {{"size", "4096"}}, {{"size", "4097"}}, {{"size", "4098"}}, {{"size", "65540"}}};
    CHECK(exported_choices(box, "valley", wanted, "param.a") == expected);
  };
  // 20 is the fastest, and stands for a vector of 4.
  check_export("size % 2 ^ (a - 18) == 0", split("20 18 19 20"));
  box.write("app.cpp", R"(#include "tuned.hpp"
static_assert(tuned_valley::nearest({.size = 4097})->configuration.param_a == 18);
static_assert(tuned_valley::nearest({.size = 4100})->configuration.param_a == 20);
)");
  REQUIRE_STATUS(box.execute(split("c++ -std=c++20 -fsyntax-only app.cpp")), 0);
  // The rows are reused, and get the new rule.
  check_export("size % 2 ^ (a - 18) == 0 and size != 4098", split("20 18 none 20"));
}

TEST_CASE("export: an entry of `sweeps` lends its rules to the others that have the configuration") {
  const Sandbox box;
  REQUIRE_STATUS(box.sweep(valley_sweep("", "variant: tiled, b: 20, scale: 500") + R"(sweeps:
  - {axes: {size: 1001, a: [19, 20]}, require: [size < 2000, a == 19 or size % 4 == 0]}
  - {axes: {size: 4096, a: [19, 20]}}
  - {axes: {size: 8, a: 1}, require: size < 10 * a}
)"),
                 0);
  CHECK(exported_choices(box, "valley", {{{"size", "4097"}}, {{"size", "4100"}}, {{"size", "9"}}},
                         "param.a") == split("19 20 1"));
}

TEST_CASE("export: a configuration that went wrong somewhere is given only where it has passed") {
  const Sandbox box;
  std::vector<Cells> rows = tuned_rows();
  rows.insert(rows.end(), {tile_row(5001, 32, 0, {{"status", "wrong"}}), tile_row(5001, 16, 60)});
  write_rows(box.path("out.csv"), rows);
  const std::vector<Cells> wanted{{{"size", "10000"}}, {{"size", "10001"}}, {{"size", "5001"}}};
  CHECK(exported_choices(box, "toy", wanted, "define.TILE") == split("32 16 16"));
  CHECK_CONTAINS(box.run(split("best out.csv --export tuned.py")).err, "TILE=32 went wrong for some problem");

  rows.push_back(tile_row(10000, 32, 0, {{"status", "wrong"}, {"seed", "2"}, {"problem", "other seed"}}));
  write_rows(box.path("out.csv"), rows);
  CHECK(exported_choices(box, "toy", wanted, "define.TILE") == split("16 16 16"));
}

TEST_CASE("export: what is wrong on one GPU is not given for that problem on another") {
  const Sandbox box;
  const Cells wrong{{"status", "wrong"}, {"device", "other"}};
  std::vector<Cells> rows = tuned_rows();
  rows.insert(rows.end(), {tile_row(101, 8, 0, wrong), tile_row(101, 16, 5, {{"device", "other"}}),
                           tile_row(10001, 32, 0, wrong)});
  write_rows(box.path("out.csv"), rows);
  const auto on_gpu = [](const char* size) { return Cells{{"size", size}, {"device", "\"GPU\""}}; };
  CHECK(exported_choices(box, "toy", each_of(std::array{"100", "101", "10001", "10002"}, on_gpu),
                         "define.TILE") == split("8 32 none 32"));
}

TEST_CASE("export: a rule sees a real as it is, although only whole ones were tuned") {
  const Sandbox box;
  const Plan plan = plan_toy("plugin: toy\naxes: {variant: flat, alpha: 1}\nrequire: alpha <= 1").plan;
  write_rows(box.path("out.csv"), {tile_row(1, 8, 10,
                                            {{"param.alpha", "1"},
                                             {"tunes", "define.TILE"},
                                             {"rules", Membership(plan).condition(plan.point(0))}})});
  CHECK(exported_choices(box, "toy", {{{"param.alpha", "1.0"}}, {{"param.alpha", "1.5"}}}, "define.TILE") ==
        split("8 none"));
}

TEST_CASE("export: a problem on which the cover was never tried is like a new one") {
  const Sandbox box;
  std::vector<Cells> rows = tuned_rows();
  rows.push_back(tile_row(120, 4, 10, {{"weight", "0"}}));
  write_rows(box.path("out.csv"), rows);
  CHECK(exported_choices(box, "toy", {{{"size", "120"}}}, "define.TILE", {"--cover", "2"}) == Strings{"8"});
}

TEST_CASE("export: two headers of one plugin can be linked into one program") {
  const Sandbox box;
  write_rows(box.path("out.csv"), tuned_rows());
  for (const char* count : {"1", "2"}) {
    REQUIRE_STATUS(box.run(split(fmt::format("best out.csv --cover {0} --export {0}.hpp", count))), 0);
    box.write(fmt::format("{}.cpp", count), fmt::format(R"(#include "{0}.hpp"
long long tile{0}(long long size) {{ return tuned_toy::choose({{.size = size}})->define_TILE; }})",
                                                        count));
  }
  box.write("app.cpp",
            "long long tile1(long long), tile2(long long);\nint main() { return tile1(100) + tile2(100); }");
  REQUIRE_STATUS(box.execute(split("c++ -std=c++20 1.cpp 2.cpp app.cpp -o app")), 0);
  CHECK(box.execute({box.path("app")}).status == 16 + 8);
}

TEST_CASE("export: a new problem gets what has lost the least near it, and not the nearest winner") {
  const Sandbox box;
  write_rows(box.path("out.csv"),
             {tile_row(100, 8, 10), tile_row(100, 16, 10.1), tile_row(200, 8, 24), tile_row(200, 16, 20)});
  CHECK(exported_choices(box, "toy", {{{"size", "100"}}, {{"size", "130"}}}, "define.TILE") == split("8 16"));
}

TEST_CASE("export: a configuration loses nothing where it was not tried, and much where it could not run") {
  const Sandbox box;
  std::vector<Cells> rows{tile_row(80, 8, 13),  tile_row(80, 16, 10), tile_row(100, 8, 10),
                          tile_row(160, 8, 10), tile_row(200, 8, 13), tile_row(200, 16, 10)};
  write_rows(box.path("out.csv"), rows);
  CHECK(exported_choices(box, "toy", {{{"size", "128"}}}, "define.TILE") == split("16"));

  rows.push_back(tile_row(160, 16, 10, {{"status", "skipped"}, {"kernel_us", ""}}));
  write_rows(box.path("out.csv"), rows);
  CHECK(exported_choices(box, "toy", {{{"size", "128"}}}, "define.TILE") == split("8"));
}

TEST_CASE("export: it learns which product of a problem's numbers decides") {
  const Sandbox box;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<Cells> rows, wanted;
  Strings expected;
  for (int i = 0; i < 130; ++i) {
    const auto m = random() % 12, n = random() % 12, k = random() % 12;
    Cells cells{{"size", std::to_string(1 << m)},
                {"param.n", std::to_string(1 << n)},
                {"param.k", std::to_string(1 << k)}};
    const bool is_small = m + n < 11;
    if (i >= 40) {
      wanted.push_back(cells);
      expected.emplace_back(is_small ? "8" : "32");
      continue;
    }
    cells.insert({{"problem", std::to_string(i)}, {"tunes", "define.TILE"}});
    rows.insert(rows.end(),
                {tile_row(0, 8, is_small ? 10 : 13, cells), tile_row(0, 32, is_small ? 13 : 10, cells)});
  }
  write_rows(box.path("out.csv"), rows);
  CHECK(exported_choices(box, "toy", wanted, "define.TILE") == expected);
}

TEST_CASE("export: dispatch instantiates each configuration of a cover once, and no other") {
  const Sandbox box;
  std::vector<Cells> rows = tuned_rows();
  rows.insert(rows.end(), {tile_row(1000, 16, 20), tile_row(1000, 8, 20.2), tile_row(1000, 32, 25)});
  for (Cells& row : rows) row["rules"] = "size != 7";
  write_rows(box.path("out.csv"), rows);
  REQUIRE_STATUS(box.run(split("best out.csv --cover 2 --export tuned.hpp")), 0);
  box.write("app.cpp", R"(#include <cstdio>
#include "tuned.hpp"
template <int TILE>
void launch(long long size) {
  static_assert(TILE == 8 || TILE == 32);
  std::printf("%lld:%d ", size, TILE);
}
int main() {
  for (const long long size : {7, 90, 1000, 20000}) {
    tuned_toy::Problem problem;
    problem.size = size;
    if (!tuned_toy::dispatch(problem, [&](auto chosen) { launch<chosen.value.define_TILE>(size); })) std::printf("none ");
  }
})");
  REQUIRE_STATUS(box.execute(split(
                     "c++ -std=c++17 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror app.cpp -o app")),
                 0);
  CHECK(box.execute({box.path("app")}).out == "none 90:8 1000:8 20000:32 ");
}

TEST_CASE("export: the Python module keeps users' text as text, and gives a kernel its keywords") {
  const Sandbox box;
  const std::string odd = "')\\\n\"\"\"\xC3\xA9\xF0\x9F\x98\x80{0}\\";
  write_rows(
      box.path("out.csv"),
      {timed_row(
          "tiled", 10,
          {{"plugin", "my-toy"}, {"param.class", odd}, {"param.hint", odd}, {"tunes", "param.hint"}})});
  for (int times = 0; times < 2; ++times) REQUIRE_STATUS(box.run(split("best out.csv --export tuned.py")), 0);
  box.write("app.py", R"(import sys
from tuned import tuned_my_2dtoy as tuned
choice = tuned.choose(size=5, **{"class": sys.argv[1]})
print(choice.keywords == {"hint": sys.argv[1]}, choice["variant"], tuned.choose(**{"class": "other"}))
tuned.choose(sizes=5)
)");
  const Result result = box.execute({"python3", "-X", "utf8", "app.py", odd});
  CHECK(result.out == "True tiled None\n");
  CHECK_CONTAINS(result.err, "a problem has no field 'sizes'");
}

// The header walks a tree, and the module tries every problem.
TEST_CASE("export: both languages choose alike among random problems") {
  const Sandbox box;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto problem = [&](bool may_lack_one) {
    Cells cells{{"size", std::to_string(1 + (random() % 5000 >> random() % 8))},
                {"param.n", std::to_string(static_cast<int>(random() % 40) - 8)},
                {"param.alpha", fmt::format("{}", static_cast<double>(1 + 2 * (random() % 200)) / 128)}};
    if (may_lack_one && random() % 4 == 0)
      cells.erase(std::next(cells.begin(), static_cast<int>(random() % 3)));
    return cells;
  };
  std::vector<Cells> rows, wanted;
  for (int i = 0; i < 300; ++i) {
    Cells cells = problem(false);
    cells.insert({{"problem", std::to_string(i)}, {"tunes", "define.TILE"}});
    for (int tile = 1; tile <= 5; ++tile) {
      cells["rules"] = fmt::format("size % {} == 0", tile);
      if (*parse<int>(cells["size"]) % tile == 0)
        rows.push_back(tile_row(0, tile, 100 - 3 * tile + static_cast<double>(random() % 2000) / 100, cells));
    }
    wanted.push_back(problem(true));
  }
  write_rows(box.path("out.csv"), rows);
  const Strings tiles = exported_choices(box, "toy", wanted, "define.TILE", {"--cover", "5"});
  CHECK(std::set(tiles.begin(), tiles.end()).size() == 5);
  for (std::size_t i = 0; i < wanted.size(); ++i)
    CHECK(parse<int>(cell(wanted[i], "size")).value_or(0) % parse<int>(tiles[i]).value() == 0);
}

}  // namespace warpsweep::test
