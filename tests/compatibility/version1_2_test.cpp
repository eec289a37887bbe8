// What version 1.2 adds. These lists may grow, but never shrink.
#include <nlohmann/json.hpp>

#include "support/rows.hpp"
#include "support/version1.hpp"

namespace warpsweep::test {

TEST_CASE("version 1.2: commands keep their options") {
  check_options(
      {{"record", "--kernel -o --output --launch --source --commands --stop --max-bytes"},
       {"diff", "--threshold --allow-lost --allow-changed --csv --time -o --set --plugin-path --device"},
       {"best", "--cover"},
       {"compare", "--allow-changed"}});
  for (const char* shell : {"bash", "zsh"}) REQUIRE_STATUS(Sandbox().run({"completion", shell}), 0);
}

TEST_CASE("version 1.2: the sweep and the recording have the same points, columns and answers") {
  const Version1 box("v1.2");
  const Rows stored = box.rows("results.csv");
  for (const char* sweep : {"sweep.yaml", "recording/sweep.yaml"}) {
    const Rows planned = csv_of(box, {"plan", sweep, "--csv"});
    const Rows own =
        those_of(stored, [&](const Row& row) { return contains(column(planned, "plugin"), row["plugin"]); });
    CHECK(column(planned, "point") == column(own, "point"));
  }
  REQUIRE_STATUS(box.run(split("plan shapes.yaml")), 0);

  for (const fs::path& plugin : {fs::path("tolerant.cu"), fixture("tolerant")})
    box.check_as_stored(box.measure(fmt::format(
        "plugin: '{}'\naxes: {{variant: cpu}}\nmeasure: {{precision: 5%, max_time: 20ms, timing: sustained}}",
        plugin.string())));
  for (const std::string& column : stored.at(0).header().names()) {
    if (!is_identity_column(column)) check_columns(box.rows(), column);
  }
}

TEST_CASE("version 1.2: the search gives the same cover, and its exports keep their names") {
  const Version1 box("v1.2");
  const auto stored = nlohmann::json::parse(box.read("tuned.json"));
  for (const char* file : {"tuned.json", "tuned.hpp", "tuned.py"})
    REQUIRE_STATUS(box.run({"best", "search.csv", "--cover", "2", "--export", file}), 0);
  const auto now = nlohmann::json::parse(box.read("tuned.json"));
  CHECK(now.at("unsolved") == stored.at("unsolved"));
  REQUIRE(now.at("winners").size() == 4);
  for (std::size_t i = 0; i < 4; ++i) {
    for (const auto& [key, value] : stored.at("winners").at(i).items())
      CHECK_MESSAGE(now.at("winners").at(i).at(key) == value, key);
  }

  box.write("app.cpp", R"(#include "tuned.hpp"
using namespace tuned_items;
constexpr Problem problem{.param_n = 640};
constexpr Choice choice = *choose(problem);
static_assert(640 % (64 * choice.param_ITEMS) == 0 && choose(problem) == &choices[choice_index(problem)]);
static_assert(choose({.param_n = 65}) == nullptr && std::size(winners) == 4 && std::size(unsolved) == 0);
bool launch() { return dispatch(problem, [](auto chosen) { static_assert(chosen.value.param_ITEMS > 0); }); }
)");
  REQUIRE_STATUS(box.execute(split("c++ -std=c++20 -fsyntax-only app.cpp")), 0);
  REQUIRE_STATUS(box.execute({"python3", "-c", R"(from tuned import tuned_items as tuned
assert tuned.choose(n=640) in tuned.choices and tuned.choose(n=640).keywords["ITEMS"] <= 2
assert tuned.choose(n=65) is None)"}),
                 0);
}

}  // namespace warpsweep::test
