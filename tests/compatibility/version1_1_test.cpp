// What version 1.1 adds. These lists may grow, but never shrink.
#include <warpsweep/abi.h>

#include <nlohmann/json.hpp>

#include "analysis/results_file.hpp"
#include "support/rows.hpp"
#include "support/version1.hpp"

namespace warpsweep::test {

TEST_CASE("version 1.1: commands keep their options") {
  check_options({{"run", "--retry-doubtful --point"},
                 {"new", "--from"},
                 {"best", "--top --overall --export"},
                 {"explain", "-o --output --point --set --plugin-path --device"},
                 {"replay", "--points --seeds --time --csv"},
                 {"slurm submit", "--omit --retry-doubtful"}});
}

TEST_CASE("version 1.1: the ABI's new constants keep their values") {
  CHECK(WARPSWEEP_F8_E4M3 == 12);
  CHECK(WARPSWEEP_F8_E5M2 == 13);
  CHECK(WARPSWEEP_VECTOR(WARPSWEEP_F32, 4) == 778);
}

TEST_CASE("version 1.1: the sweep has the same points, columns and answers") {
  const Version1 box("v1.1");
  const Rows stored = box.rows("results.csv");
  CHECK(column(csv_of(box, split("plan sweep.yaml --csv")), "point") == column(stored, "point"));
  REQUIRE_STATUS(box.run(split("plan search.yaml")), 0);

  for (const fs::path& plugin : {fs::path("added.cu"), fixture("added")})
    box.check_as_stored(box.measure(
        fmt::format("plugin: '{}'\naxes: {{variant: cpu}}\nmeasure: {{precision: 5%, max_time: 20ms}}",
                    plugin.string())));
  for (const std::string& column : stored.at(0).header().names()) {
    if (!is_identity_column(column) && !column.starts_with("counter.")) check_columns(box.rows(), column);
  }
}

TEST_CASE("version 1.1: the results merge and compare, and what is printed of them keeps its names") {
  const Version1 box("v1.1");
  for (const char* name : {"results.csv", "search.csv"}) {
    REQUIRE_STATUS(box.run({"merge", name, "-o", "merged.csv"}), 0);
    const Rows stored = box.rows(name), merged = box.rows("merged.csv");
    for (const std::string& each : stored.at(0).header().names())
      CHECK_MESSAGE(column(merged, each) == column(stored, each), each);
    const Rows verdicts = csv_of(box, {"compare", name, "merged.csv", "--csv"});
    CHECK(column(verdicts, "ratio") == Strings(verdicts.size(), "1.0000"));
    check_columns(verdicts, "old_caveats new_caveats old_point");
  }
  check_columns(csv_of(box, split("best results.csv --csv")),
                "caveats energy_mj gflop_per_s binding binding_pct");
  for (const char* command : {"best results.csv --csv --top 2", "best results.csv --csv --overall"})
    check_columns(
        csv_of(box, split(command)),
        "device problem by place time_us slowdown status kernel_us total_us samples caveats point energy_mj");
  check_columns(csv_of(box, split("compare results.csv results.csv --csv --by energy")), "old_mj new_mj");
  check_columns(csv_of(box, split("replay search.csv --points 2 --csv")), "seed step row");
}

TEST_CASE("versions 1 to 1.2: every command opens the results whole") {
  for (const auto& [folder, file] : {std::pair("v1", "results.csv"),
                                     {"v1.1", "results.csv"},
                                     {"v1.1", "search.csv"},
                                     {"v1.2", "results.csv"},
                                     {"v1.2", "search.csv"}}) {
    CAPTURE(fmt::format("{}/{}", folder, file));
    const Version1 box(folder);
    const Rows stored = box.rows(file);
    const auto timed = static_cast<std::size_t>(
        std::ranges::count_if(stored, [](const Row& row) { return is_timed(row.status()); }));
    CHECK(read_results({box.path(file)}, [](std::string_view) {}).at(0).rows.size() == stored.size());
    CHECK(csv_of(box, {"replay", file, "--points", "1000", "--seeds", "1", "--csv"}).size() >= timed);
    for (const char* command : {"best {}", "best {} --top 3", "best {} --overall", "best {} --export w.json",
                                "best {} --export w.hpp", "compare {0} {0}"}) {
      const Result result = box.run(split(fmt::format(fmt::runtime(command), file)));
      REQUIRE_STATUS(result, 0);
      CHECK(result.err.find("outdated") == std::string::npos);
    }

    // A run of other points rewrites the file with today's columns, and keeps every cell.
    box.write("other.yaml", "plugin: array_sum\naxes: {variant: cpu, size: 77}\nmeasure: {samples: 1}");
    REQUIRE_STATUS(box.run({"run", "other.yaml", "-o", file}), 0);
    Rows kept = box.rows(file);
    kept.pop_back();
    for (const std::string& each : stored.at(0).header().names())
      CHECK_MESSAGE(column(kept, each) == column(stored, each), each);
  }
}

TEST_CASE("version 1.1: exported winners keep their names") {
  const Version1 box("v1.1");
  for (const char* file : {"tuned.json", "tuned.hpp"})
    REQUIRE_STATUS(box.run({"best", "search.csv", "--export", file}), 0);
  const auto winner = nlohmann::json::parse(box.read("tuned.json")).at("winners").at(0);
  for (const std::string& key : split("plugin device problem configuration by kernel_us total_us energy_mj "
                                      "status search_stage caveats point"))
    CHECK_MESSAGE(winner.contains(key), key);
  box.write("app.cpp", R"(#include "tuned.hpp"
using namespace tuned_array_sum;
constexpr Problem problem{.size = 1000};
constexpr Configuration best = nearest(problem)->configuration;
static_assert(nearest(problem) == &winners[nearest_index(problem)] && best.block_x % 64 == 0);
)");
  REQUIRE_STATUS(box.execute({"c++", "-std=c++20", "-fsyntax-only", "app.cpp"}), 0);
}

}  // namespace warpsweep::test
