// What is made of a tuning run: its leaders, one choice for all problems, the export, and a comparison.
#include <nlohmann/json.hpp>

#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

Cells tile_row(int size, int tile, double time, Cells more = {}) {
  more.insert({{"size", std::to_string(size)}, {"define.TILE", std::to_string(tile)}});
  return timed_row("tiled", time, more);
}

// Tile 8 wins the small problem and 32 the large one, and 16 is never far behind.
std::vector<Cells> tuned_rows() {
  return {tile_row(100, 8, 10),     tile_row(100, 16, 11),
          tile_row(100, 32, 30),    timed_row("baseline", 50, {{"size", "100"}}),
          tile_row(10000, 8, 300),  tile_row(10000, 16, 120),
          tile_row(10000, 32, 100), timed_row("baseline", 900, {{"size", "10000"}})};
}

Cells searched(Cells row) {
  row.insert({{"search", "3"}, {"search_stage", "confirmed"}});
  return row;
}

}  // namespace

TEST_CASE("best: --top lists the leaders, and then the best of each other variant") {
  const Sandbox box;
  write_rows(box.path("out.csv"), tuned_rows());
  const Rows rows = csv_of(box, {"best", "out.csv", "--top", "2", "--csv"});
  CHECK(column(rows, "define.TILE") == Strings{"8", "16", "", "32", "16", ""});
  CHECK(column(rows, "place") == split("1 2 4 1 2 4"));
  CHECK(rows[4]["slowdown"sv] == "1.2000");
  CHECK_CONTAINS(box.run({"best", "out.csv", "--top", "2"}).out, "20.0%");
  REQUIRE_STATUS(box.run({"best", "out.csv", "--top", "0"}), 2);
}

TEST_CASE("best: --overall minimises the worst slowdown, and passes over what went wrong or is unknown") {
  const Sandbox box;
  std::vector<Cells> rows = tuned_rows();
  const auto overall = [&] {
    write_rows(box.path("out.csv"), rows);
    return csv_of(box, {"best", "out.csv", "--overall", "--csv"});
  };
  rows.push_back(tile_row(100, 64, 10.5));
  CHECK(column(overall(), "define.TILE") == Strings{"16", "16"});
  CHECK(column(overall(), "slowdown") == Strings{"1.1000", "1.2000"});

  rows.push_back(tile_row(7, 16, 0, {{"status", "wrong"}}));
  rows.push_back(tile_row(7, 4, 5));
  rows[0] = tile_row(100, 8, 12);
  CHECK(column(overall(), "define.TILE") == Strings{"32", "32", "32"});
  CHECK(overall().at(2)["slowdown"sv] == "");
  CHECK_CONTAINS(box.run({"best", "out.csv", "--overall"}).err,
                 "no configuration has a time for every problem");
}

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

TEST_CASE("compare: searches are compared by their winners, and only a problem without one is lost") {
  const Sandbox box;
  const auto verdicts = [&](const std::vector<Cells>& rows, int status) {
    write_rows(box.path("new.csv"), rows);
    const Result result = box.run({"compare", "old.csv", "new.csv", "--csv"});
    REQUIRE_STATUS(result, status);
    return column(parse_csv(result.out), "verdict");
  };
  write_rows(box.path("old.csv"), tuned_rows());
  const Cells small = searched(tile_row(100, 9, 10)), large = searched(tile_row(10000, 33, 80));
  CHECK(verdicts({searched(tile_row(100, 16, 99)), small, large}, 0) == Strings{"same", "faster"});
  CHECK_CONTAINS(box.run({"compare", "old.csv", "new.csv"}).out, "define.TILE=32");
  CHECK(verdicts({small, searched(tile_row(10000, 16, 120))}, 1) == Strings{"same", "slower"});
  CHECK(verdicts({small, searched(tile_row(10000, 5, 0, {{"status", "failed"}}))}, 1) ==
        Strings{"same", "lost"});
  CHECK(verdicts({small, large, searched(tile_row(100, 32, 0, {{"status", "wrong"}}))}, 1) ==
        Strings{"same", "faster", "broken"});

  write_rows(box.path("old.csv"), {small, large});
  CHECK(verdicts({searched(tile_row(100, 1, 10))}, 1) == Strings{"same", "lost"});
  CHECK(verdicts({small, large, searched(tile_row(5, 1, 0, {{"status", "wrong"}}))}, 1) ==
        Strings{"same", "same", "broken"});

  write_rows(box.path("old.csv"), {small, timed_row("baseline", 50, {{"size", "100"}})});
  CHECK(verdicts({small, timed_row("baseline", 90, {{"size", "100"}})}, 1) == Strings{"same", "slower"});
}

TEST_CASE("compare: by total time, a search has the winner that best shows") {
  const Sandbox box;
  const auto row = [](int tile, double kernel_us, const char* upload_us) {
    return searched(tile_row(100, tile, kernel_us, {{"upload_us", upload_us}, {"search", "3 total"}}));
  };
  write_rows(box.path("out.csv"), {row(1, 40, "950"), row(2, 20, "1000"), row(3, 60, "1000")});
  const Row change = only(csv_of(box, {"compare", "out.csv", "out.csv", "--csv"}));
  CHECK(change["define.TILE"] == "2");
  CHECK(change["new_us"sv] == only(csv_of(box, {"best", "out.csv", "--csv"}))["total_us"]);
}

}  // namespace warpsweep::test
