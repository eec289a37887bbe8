// The audit of winners, and doubts of the reference, as far as CPU variants can show them.
#include "support/rows.hpp"
#include "support/sandbox.hpp"

namespace warpsweep::test {
namespace {

std::string products(const std::string& axes, const std::string& settings = "") {
  return fmt::format("plugin: products\nmeasure: {{samples: 3, {}}}\naxes: {{{}}}\n", settings, axes);
}

Row row_of(const Rows& rows, const char* variant) { return only(rows, {{"variant", variant}}); }

std::string winner_in(const Sandbox& box, const char* file = "out.csv") {
  const Result best = box.run({"best", file, "--csv"});
  REQUIRE_STATUS(best, 0);
  return std::string(only(parse_csv(best.out))["variant"]);
}

}  // namespace

TEST_CASE("audit: only the winner of each problem is audited, and it keeps its time") {
  const Rows rows = Sandbox().measure(products("variant: [slow, honest], rows: [8, 16]"));
  CHECK(column(rows, "audit") == Strings{"", "passed", "", "passed"});
  CHECK(column(rows, "message") == Strings(4));
  CHECK(number(rows[1], "kernel_us") > 0);
}

TEST_CASE("audit: a winner that is wrong loses its time, and the next is audited") {
  for (const auto& [variant, cause] :
       Cells{{"caches_x", "relies on what an earlier launch has left"},
             {"prepares_answer", "gives the old answer"},
             {"reads_past_x", "seems to read outside x, since it is wrong with NaN there"}}) {
    CAPTURE(variant);
    const Sandbox box;
    const Result result = box.sweep(products(fmt::format("variant: [slow, {}]", variant)));
    REQUIRE_STATUS(result, 1);
    CHECK_CONTAINS(result.err, cause);
    CHECK_CONTAINS(result.err, "1 ok, 1 wrong");
    const Rows rows = box.rows();
    CHECK(column(rows, "status") == Strings{"ok", "wrong"});
    CHECK(column(rows, "audit") == Strings{"passed", "failed"});
    CHECK_CONTAINS(rows[1]["message"], cause);
    CHECK(rows[1]["kernel_us"] == "");
    CHECK(rows[1]["samples"] == "");
    CHECK(winner_in(box) == "slow");
  }
}

TEST_CASE("audit: a configuration that only a cover takes is audited too") {
  const Sandbox box;
  const std::string axes = "variant: [for_8_rows, for_16_rows, runner_up], rows: [8, 16], lanes: ";
  const auto overall = [&] { return column(csv_of(box, split("best out.csv --overall --csv")), "variant"); };
  CHECK(column(where(box.measure(products(axes + "2")), {{"variant", "runner_up"}}), "audit") ==
        Strings{"passed", ""});
  CHECK(overall() == Strings(2, "runner_up"));

  // With one lane, it reads past x.
  CHECK(where(box.measure(products(axes + "1"), 1), {{"variant", "runner_up"}}).at(0)["audit"] == "failed");
  CHECK_FALSE(contains(overall(), "runner_up"));
}

TEST_CASE("audit: a run with audits also audits the covers of rows that were measured without") {
  const Sandbox box;
  const std::string axes = "variant: [for_8_rows, for_16_rows, runner_up], rows: [8, 16], lanes: 2";
  CHECK(column(box.measure(products(axes, "audit: false")), "audit") == Strings(6));
  CHECK(column(where(box.resume(products(axes)), {{"variant", "runner_up"}}), "audit") ==
        Strings{"passed", ""});
}

TEST_CASE("audit: a winner that needs small or positive inputs is fragile, and still wins") {
  for (const auto& [variant, cause] :
       Cells{{"ignores_signs", "fragile on inputs of both signs"},
             {"saturates", "a few of which are 128 times as large: y[0]"},
             {"needs_a_positive_x", "fragile on negative inputs that are over a hundred times"},
             {"needs_a_positive_y", "fragile on larger inputs of opposite signs"},
             {"crashes_below_zero", "fragile on large inputs: the worker"}}) {
    CAPTURE(variant);
    const Sandbox box;
    const Row row =
        row_of(box.measure(products(fmt::format("variant: [slow, {}]", variant))), variant.c_str());
    CHECK(row["status"] == "ok");
    CHECK(row.has(Caveat::fragile));
    CHECK_CONTAINS(row["message"], cause);
    CHECK(winner_in(box) == variant);
    CHECK_CONTAINS(box.run({"best", "out.csv"}).out, "fragile");
  }
}

TEST_CASE("audit: what cannot be tried is said, and makes no row wrong") {
  for (const auto& [axes, cause] :
       Cells{{"variant: packs_x", "reads its inputs while it prepares"},
             {"variant: transposes, data: symmetric", "a structure that must be kept"},
             {"variant: honest, data: symmetric, judge: crashes", "cannot take other inputs"}}) {
    const Row row = only(Sandbox().measure(products(axes)));
    CHECK(row["status"] == "ok");
    CHECK(row["audit"] == "partial");
    CHECK_CONTAINS(row["message"], cause);
  }
}

TEST_CASE("audit: inputs of the plugin's own are not made negative or large, and the row says so") {
  const Row row = only(Sandbox().measure(products("variant: saturates, data: signed")));
  CHECK(row["audit"] == "passed");
  CHECK_CONTAINS(row["message"], "none were made negative or large");
}

TEST_CASE("audit: a reference that cannot take nudged inputs still judges those of the next seed") {
  const Rows rows = Sandbox().measure(products("variant: [slow, caches_x], data: whole, judge: crashes"), 1);
  CHECK(column(rows, "audit") == Strings{"passed", "failed"});
}

TEST_CASE("audit: a winner that a run has not come to audit is named with a warning") {
  const Sandbox box;
  const std::string sweep = products("variant: [caches_x, loses_a_term]");
  CHECK_CONTAINS(box.sweep(sweep, {"--fail-fast"}).err, "1 winner had no audit");
  CHECK_CONTAINS(box.run({"best", "out.csv"}).err, "1 winner had no audit");
  CHECK_CONTAINS(box.run({"best", "out.csv", "--overall"}).err, "has not been audited for 1 problem");
  check_all(box.resume(sweep, 1), "wrong");
}

TEST_CASE("audit: a reference that hangs on other inputs is given up long before its time limit") {
  const Row row = only(Sandbox().measure(products("variant: honest, data: symmetric, judge: hangs")));
  CHECK(row["audit"] == "partial");
  CHECK_CONTAINS(row["message"], "killed after 1");
}

TEST_CASE("audit: inputs that are the same for every seed are nudged") {
  const Rows rows = Sandbox().measure(products("variant: [slow, caches_x], data: symmetric"), 1);
  CHECK(column(rows, "audit") == Strings{"passed", "failed"});
}

TEST_CASE("audit: it can be switched off, and a later run audits the rows that it reuses") {
  const Sandbox box;
  const Rows before = box.measure(products("variant: [slow, caches_x]", "audit: false"));
  CHECK(column(before, "audit") == Strings(2));
  const Rows after = box.resume(products("variant: [slow, caches_x]"), 1);
  CHECK(column(after, "audit") == Strings{"passed", "failed"});
  CHECK(after[0]["kernel_us"] == before[0]["kernel_us"]);

  const std::string audited = box.read("out.csv");
  box.resume(products("variant: [slow, caches_x]"), 1);
  CHECK(box.read("out.csv") == audited);
}

TEST_CASE("audit: a search learns at once that its leader is wrong, and confirms a right winner") {
  const Sandbox box;
  const Rows rows =
      box.measure(products("variant: [slow, caches_x], lanes: {from: 1, to: 12}") + "search: 12", 1);
  CHECK(rows.size() == 12);
  check_all(where(rows, {{"variant", "caches_x"}}), "wrong");
  const Result best = box.run({"best", "out.csv", "--csv"});
  const Row winner = only(rows, {{"point", std::string(only(parse_csv(best.out))["point"])}});
  CHECK(winner["audit"] == "passed");
  CHECK(winner["search_stage"] == "confirmed");
}

TEST_CASE("audit: a search that was run without one confirms its new leaders") {
  const Sandbox box;
  const std::string axes = "variant: [slow, caches_x], lanes: [1, 2, 3]";
  box.measure(products(axes, "audit: false") + "search: 6");
  const Rows rows = box.resume(products(axes) + "search: 6", 1);
  const Result best = box.run({"best", "out.csv", "--csv"});
  CHECK(best.err.find("confirmed") == std::string::npos);
  CHECK(only(rows, {{"point", std::string(only(parse_csv(best.out))["point"])}})["audit"] == "passed");
  check_all(where(rows, {{"variant", "caches_x"}}), "wrong");
}

TEST_CASE("audit: each shard audits its own winner") {
  const Sandbox box;
  box.write("s.yaml", products("variant: [slow, caches_x], lanes: [1, 2]"));
  for (const std::string shard : {"0", "1"})
    box.run({"run", "s.yaml", "--shard", shard + "/2", "-o", shard + ".csv"});
  REQUIRE_STATUS(box.run(split("merge 0.csv 1.csv -o out.csv")), 1);
  CHECK(winner_in(box) == "slow");
  check_all(where(box.rows(), {{"variant", "caches_x"}}), "wrong");
}

TEST_CASE("audit: check audits every point") {
  const Sandbox box;
  const auto check = [&](const std::string& variants, const std::string& settings = "") {
    box.write("s.yaml", products("variant: " + variants, settings));
    return box.run(split("check s.yaml --set rows=4 --set columns=33"));
  };
  const Result stale = check("[honest, caches_x, reads_past_x]");
  REQUIRE_STATUS(stale, 1);
  CHECK_CONTAINS(stale.err, "1 ok, 2 wrong");
  CHECK_CONTAINS(check("saturates").err, "wrong: products saturates");
  REQUIRE_STATUS(check("[caches_x, saturates]", "audit: false"), 0);
}

TEST_CASE("doubtful reference: variants that agree against a rough one put it in doubt, also across shards") {
  const Sandbox box;
  const std::string sweep = products("variant: [honest, in_double], rows: 1, columns: 2^23, lanes: 1024");
  const auto check_doubt = [&](const Result& result) {
    REQUIRE_STATUS(result, 1);
    CHECK_CONTAINS(result.err,
                   "the reference may be at fault for 1 problem, since honest and in_double agree");
    for (const Row& row : box.rows()) {
      CHECK(row["status"] == "wrong");
      CHECK(row["caveats"] == "doubtful-reference");
    }
  };
  check_doubt(box.sweep(sweep));
  box.write("s.yaml", sweep);
  for (const std::string shard : {"0", "1"})
    box.run({"run", "s.yaml", "--shard", shard + "/2", "-o", shard + ".csv"});
  CHECK(only(box.rows("0.csv"))["caveats"] == "");
  check_doubt(box.run(split("merge 0.csv 1.csv -o out.csv")));
}

TEST_CASE(
    "doubtful reference: variants that differ raise no doubt, and one that agrees with the reference ends "
    "it") {
  const Sandbox box;
  CHECK(column(box.measure(products("variant: [loses_a_term, loses_three]"), 1), "caveats") == Strings(2));
  const Rows doubted = box.measure(products("variant: [loses_a_term, loses_it_too]"), 1);
  CHECK(column(doubted, "caveats") == Strings(2, "doubtful-reference"));
  const Rows settled = box.resume(products("variant: [loses_a_term, loses_it_too, honest]"), 1);
  CHECK_FALSE(settled[0].has(Caveat::doubtful_reference));
  CHECK(settled[0]["message"] ==
        doubted[0]["message"].substr(0, doubted[0]["message"].find("; the reference may")));
  CHECK(winner_in(box) == "honest");
}

}  // namespace warpsweep::test
