// The ceiling that binds, and rows that compete by energy.
#include "analysis/limits.hpp"

#include "run/search_rows.hpp"
#include "support/rows.hpp"
#include "support/searches.hpp"
#include "worker/timing/ceilings.hpp"

namespace warpsweep::test {
namespace {

Cells energy_row(const std::string& variant, double kernel_us, double millijoules, Cells more = {}) {
  more.emplace("energy_mj", fmt::to_string(millijoules));
  return timed_row(variant, kernel_us, more);
}

}  // namespace

TEST_CASE("best: it names the ceiling that binds, and none where that is unknown") {
  const Sandbox box;
  const auto binding = [&](Cells cells) {
    cells.insert({{"gb_per_s", "100"}, {"gflop_per_s", "51000"}, {"ceiling_pct", "3.2"}});
    write_rows(box.path("out.csv"), {timed_row("gemm", 100, cells)});
    const Row row = only(csv_of(box, {"best", "out.csv", "--csv"}));
    return fmt::format("{} {}", row["binding"sv], row["binding_pct"sv]);
  };
  CHECK(binding({{"compute_pct", "77"}, {"compute_type", "fp32"}}) == "FP32 77.00");
  CHECK_CONTAINS(box.run({"best", "out.csv"}).out, "51 TFLOP/s       77.0%  FP32");
  CHECK(binding({{"compute_pct", "20"}, {"compute_type", "fp64"}}) == "FP64 20.00");
  CHECK(binding({{"compute_pct", "2"}, {"compute_type", "fp32"}}) == "bandwidth 3.20");
  CHECK(binding({}) == " ");
  CHECK(box.run({"best", "out.csv"}).out.find("3.2%") == std::string::npos);
  CHECK(binding({{"compute_pct", "77"}, {"tensor_pct", "12"}}) == "tensor cores 12.00");
  CHECK(binding({{"ceiling_pct", "90"}}) == "bandwidth 90.00");
  CHECK(binding({{"ceiling_pct", ""}, {"compute_pct", "20"}}) == " ");
  CHECK(binding({{"gflop_per_s", ""}}) == " ");
  CHECK(binding({{"gflop_per_s", ""}, {"ceiling_pct", "30"}}) == "bandwidth 30.00");
  CHECK(binding({{"gflop_per_s", "8"}}) == "bandwidth 3.20");
}

TEST_CASE("best: a job's arithmetic is known only if its reals are floats or doubles") {
  using enum Element;
  CHECK(arithmetic_type({f32, i32}) == f32);
  CHECK(arithmetic_type({f64, f32}) == f64);
  CHECK(!arithmetic_type({f32, bf16}));
  CHECK(!arithmetic_type({u32}));
}

TEST_CASE("best: by energy, another row may win, and rows within 1.5% tie") {
  const Sandbox box;
  std::vector<Cells> rows{energy_row("baseline", 300, 80), energy_row("fast", 100, 50),
                          energy_row("frugal", 120, 40), energy_row("close", 130, 40.5),
                          timed_row("unmeasured", 110)};
  write_rows(box.path("out.csv"), rows);
  CHECK(only(csv_of(box, {"best", "out.csv", "--csv"}))["variant"] == "fast");
  const Row best = only(csv_of(box, {"best", "out.csv", "--by", "energy", "--csv"}));
  CHECK(fmt::format("{} {} {} {} {}", best["variant"], best["kernel_us"], best["energy_mj"],
                    best["speedup_baseline"sv], best["ties"sv]) == "frugal 120.000 40 2.0000 1");
  const Result top = box.run({"best", "out.csv", "--by", "energy", "--top", "3"});
  CHECK_CONTAINS(top.out, "40.5 mJ");
  CHECK_CONTAINS(top.err, "left out: 1 row without an energy");

  const Rows stored = box.rows();
  Strings front;
  for (const Row* row : pareto_front(find_best(stored).at(0))) front.emplace_back((*row)["variant"]);
  CHECK(front == Strings{"fast", "frugal"});

  for (Cells& row : rows) row["search"] = "5 energy";
  write_rows(box.path("out.csv"), rows);
  CHECK(only(csv_of(box, {"best", "out.csv", "--csv"}))["variant"] == "frugal");

  write_rows(box.path("out.csv"), {rows.back()});
  const Result without = box.run({"best", "out.csv", "--by", "energy"});
  REQUIRE_STATUS(without, 2);
  CHECK_CONTAINS(without.err, "measure: {energy: true}");
}

TEST_CASE("compare: by energy, a point that draws more fails although its time is the same") {
  const Sandbox box;
  write_rows(box.path("old.csv"),
             {energy_row("a", 100, 0.05), energy_row("b", 100, 50), energy_row("c", 100, 50)});
  write_rows(box.path("new.csv"),
             {energy_row("a", 100, 0.055), energy_row("b", 200, 50.5), timed_row("c", 100)});
  const Result result = box.run({"compare", "old.csv", "new.csv", "--by", "energy", "--csv"});
  REQUIRE_STATUS(result, 1);
  CHECK(column(parse_csv(result.out), "verdict") == Strings{"slower", "same", "lost"});
  CHECK(column(parse_csv(result.out), "new_mj") == Strings{"0.055", "50.5", ""});

  const Cells by_energy{{"search", "2 energy"}, {"search_stage", "confirmed"}};
  write_rows(box.path("old.csv"), {energy_row("a", 100, 60, by_energy), energy_row("b", 150, 50, by_energy)});
  write_rows(box.path("new.csv"), {energy_row("a", 100, 60, by_energy), energy_row("c", 300, 40, by_energy)});
  const Row change = only(csv_of(box, {"compare", "old.csv", "new.csv", "--csv"}));
  CHECK(fmt::format("{} {} {}", change["verdict"sv], change["old_mj"sv], change["new_mj"sv]) ==
        "faster 50 40");
}

TEST_CASE("search: by energy, it measures that, follows it, and stops no point early") {
  ToySpace space("axes: {variant: flat, tx: [1, 2]}\nsearch: {points: 2, minimize: energy}");
  CHECK(space.plan.sweeps.at(0).settings.energy);
  CHECK((*space).settings().text() == "2 energy");
  const Sandbox box;
  write_rows(box.path("out.csv"), {energy_row("flat", 100, 50, {{"param.tx", "1"}}),
                                   energy_row("flat", 200, 40, {{"param.tx", "2"}})});
  SearchRows rows(*space);
  for (const Row& row : box.rows()) rows.add((*space).configuration_of(row.point()), row);
  CHECK(rows.best()->second.row["param.tx"] == "2");
  CHECK(!rows.cutoff_us({}));

  const Result on_cpu = Sandbox().sweep(valley_sweep("{points: 4, minimize: energy}"));
  REQUIRE_STATUS(on_cpu, 2);
  CHECK_CONTAINS(on_cpu.err, "needs GPU variants");
}

}  // namespace warpsweep::test
