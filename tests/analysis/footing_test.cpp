// Steady times decide where they can, and are never set against single ones.
#include <nlohmann/json.hpp>

#include "analysis/paired.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

Rows best_of(const std::vector<Cells>& rows, const std::string& options = "") {
  const Sandbox box;
  write_rows(box.path("out.csv"), rows);
  return csv_of(box, split("best out.csv --csv " + options));
}

Result comparison_of(const std::vector<Cells>& before, const std::vector<Cells>& after) {
  const Sandbox box;
  write_rows(box.path("old.csv"), before);
  write_rows(box.path("new.csv"), after);
  return box.run(split("compare old.csv new.csv --csv"));
}

// Takes turns as `diff` does, with this much noise in each time.
PairedTimes::Finding finding_after_turns(double ratio, double noise, std::mt19937_64& random) {
  std::normal_distribution<double> error(1, noise);
  PairedTimes turns;
  for (int round = 1; round <= 30; ++round) {
    for (int pair = 0; pair < 2; ++pair) turns.add(100 * error(random), 100 * ratio * error(random));
    if (round >= 3 && turns.finding(0.005, 10) != PairedTimes::Finding::unclear) break;
  }
  return turns.finding(0.005, 10);
}

}  // namespace

TEST_CASE("footing: steady times tell apart what ties by single ones, also with transfers") {
  for (const Cells& transfers : {Cells(), Cells{{"upload_us", "10"}}}) {
    const Row best =
        only(best_of({steady_row("baseline", 1.57, 3.80, transfers), steady_row("a", 1.20, 3.85, transfers),
                      steady_row("b", 1.22, 3.75, transfers), steady_row("c", 1.30, 3.80, transfers)}));
    CHECK(best["variant"] == "a");
    CHECK(best["timing"] == "steady");
    CHECK(best["ties"sv] == "1");
    CHECK(best["total_us"] == (transfers.empty() ? "" : "13.850"));
    CHECK(best["speedup_baseline"sv] == (transfers.empty() ? "1.3083" : "1.0000"));
    CHECK(best["caveats"] == "");
  }
}

TEST_CASE("footing: a rival or a baseline with only a single time brings the contest to single times") {
  const Row rivalled =
      only(best_of({steady_row("a", 8, 10.4), steady_row("b", 7.9, 11.5), timed_row("c", 10.5)}));
  CHECK(rivalled["variant"] == "a");
  CHECK(rivalled["kernel_us"] == "10.400");
  CHECK(rivalled["timing"] == "single");
  CHECK(rivalled["ties"sv] == "1");
  CHECK(rivalled["caveats"] == "by single times");
  CHECK(only(best_of({steady_row("a", 1, 4), timed_row("baseline", 40)}))["speedup_baseline"sv] == "10.0000");
  const Row mixed =
      only(best_of({steady_row("a", 100, 104), steady_row("b", 115, 101, {{"timing", "sustained"}})}));
  CHECK(mixed["variant"] == "b");
  CHECK(mixed["timing"] == "single");
}

TEST_CASE("footing: a row that is too slow to matter leaves the others their steady times") {
  const std::vector rows{steady_row("a", 1.2, 4), steady_row("b", 1.5, 3.9), timed_row("c", 40)};
  CHECK(only(best_of(rows))["variant"] == "a");
  CHECK(only(best_of(rows))["timing"] == "steady");
  const Rows top = best_of(rows, "--top 3");
  CHECK(column(top, "time_us") == Strings{"1.200", "1.500", "40.000"});
  CHECK(column(top, "slowdown") == Strings{"1.0000", "1.2500", "10.0000"});
}

TEST_CASE("footing: a list by total time gives each row its own total") {
  const Cells transfers{{"upload_us", "40"}};
  const Rows top =
      best_of({steady_row("a", 1, 4, transfers), steady_row("b", 1.3, 3.7, transfers)}, "--top 2");
  CHECK(column(top, "variant") == Strings{"a", "b"});
  CHECK(column(top, "time_us") == Strings{"44.000", "43.700"});
}

TEST_CASE("footing: the export says which time it holds") {
  const Sandbox box;
  write_rows(box.path("out.csv"),
             {steady_row("a", 8, 10.4), timed_row("c", 11), steady_row("a", 2, 5, {{"size", "9"}})});
  REQUIRE_STATUS(box.run(split("best out.csv --export w.json")), 0);
  const auto winners = nlohmann::json::parse(box.read("w.json")).at("winners");
  CHECK((winners[0]["timing"] == "single" && winners[0]["kernel_us"] == 10.4));
  CHECK((winners[1]["timing"] == "steady" && winners[1]["kernel_us"] == 2));
}

TEST_CASE(
    "footing: compare uses single times where only one row has another, and finer margins where both have") {
  const Result mixed = comparison_of({timed_row("a", 4)}, {steady_row("a", 1.5, 4)});
  CHECK(only(parse_csv(mixed.out))["verdict"sv] == "same");
  CHECK(only(parse_csv(mixed.out))["timing"] == "single");
  CHECK_CONTAINS(mixed.err, "their single times are compared");
  REQUIRE_STATUS(comparison_of({timed_row("a", 4)}, {steady_row("a", 3.5, 6)}), 1);
  REQUIRE_STATUS(comparison_of({timed_row("a", 3.8)}, {timed_row("a", 3.95)}), 0);
  REQUIRE_STATUS(comparison_of({steady_row("a", 1.5, 3.8)}, {steady_row("a", 1.65, 3.8)}), 1);
}

TEST_CASE("footing: rows at different clocks are not ranked or compared in silence") {
  const Cells slow_clock{{"sm_mhz", "1222"}};
  CHECK(only(best_of({timed_row("a", 324, slow_clock), timed_row("b", 200)}))["caveats"] ==
        "clocks: 1980 MHz, and a rival 1222");
  CHECK(only(best_of({timed_row("a", 324, {{"sm_mhz", "1941"}}), timed_row("b", 200)}))["caveats"] == "");
  const Row explained =
      only(parse_csv(comparison_of({timed_row("a", 200)}, {timed_row("a", 324, slow_clock)}).out));
  CHECK(explained["verdict"sv] == "unclear");
  CHECK(explained["differences"sv] == "clock");
  REQUIRE_STATUS(comparison_of({timed_row("a", 200)}, {timed_row("a", 400, slow_clock)}), 1);
}

TEST_CASE("turns: a change of 1% is found and none is not, whatever the noise") {
  using enum PairedTimes::Finding;
  std::mt19937_64 random(1);
  for (const double noise : {0.0005, 0.003, 0.02}) {
    std::map<PairedTimes::Finding, int> unchanged, changed;
    for (int trial = 0; trial < 300; ++trial) {
      ++unchanged[finding_after_turns(1, noise, random)];
      ++changed[finding_after_turns(1.01, noise, random)];
    }
    CAPTURE(noise);
    CHECK(unchanged[slower] + unchanged[faster] <= 1);
    CHECK(changed[faster] == 0);
    if (noise < 0.01) CHECK((changed[slower] >= 295 && unchanged[same] >= 295));
  }
}

TEST_CASE("turns: one disturbed pair does not keep a verdict unclear") {
  PairedTimes turns;
  turns.add(100, 300);
  for (int pair = 0; pair < 7; ++pair) turns.add(100, 99 + 0.01 * pair);
  CHECK(turns.finding(0.005, 1) == PairedTimes::Finding::faster);
  CHECK(turns.ratio().median == doctest::Approx(0.9903).epsilon(1e-3));
}

}  // namespace warpsweep::test
