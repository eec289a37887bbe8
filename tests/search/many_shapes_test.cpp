// Searches that start from earlier times, and that measure what a cover needs.
#include "support/rows.hpp"
#include "support/searches.hpp"

namespace warpsweep::test {
namespace {

// The larger sizes have few points, so their searches find the winners 20 and 21. The smaller ones do not.
std::string sweep_of_shapes(const std::string& search) {
  return valley_sweep(search,
                      "variant: tiled, size: [1, 2, 20, 21], a: {from: 20, to: 62}, b: 20, scale: 200") +
         "\nrequire: a % size == 0";
}

}  // namespace

TEST_CASE("search: it starts with the leaders among outdated rows, and among those of other devices") {
  const Sandbox box;
  const std::string axes = "variant: tiled, a: {from: 14, to: 413}, b: 20, scale: 1";
  const Cells pattern = cells_of(box.measure(valley_sweep("1", axes))[0]);
  for (const Cells& change : {Cells{{"build", "b0000000000000001"}}, {{"device", "another"}}}) {
    std::vector<Cells> rows;
    for (int a = 100; a < 200; ++a) {
      Cells& row = rows.emplace_back(change);
      row.insert({{"param.a", std::to_string(a)}, {"kernel_us", std::to_string(1 + std::abs(a - 150))}});
      row.insert(pattern.begin(), pattern.end());
      row["point"] = Row(std::make_shared<Header>(each_of(row, &Cells::value_type::first)), row).point_hash();
    }
    write_rows(box.path("out.csv"), rows);
    const Rows found = where(box.resume(valley_sweep("10", axes)),
                             {{"build", pattern.at("build")}, {"device", pattern.at("device")}});
    CHECK(found.size() == 10);
    for (const char* a : {"148", "149", "150", "151", "152"}) CHECK(contains(column(found, "param.a"), a));
  }
}

TEST_CASE("search: with `cover`, it measures the rows that `best` misses, and audits the cover") {
  const Sandbox box;
  const std::size_t searched = box.measure(sweep_of_shapes("3")).size();
  CHECK_CONTAINS(box.run(split("best out.csv --cover 2")).err, "with `cover: 2`");

  const Rows rows = box.resume(sweep_of_shapes("{points: 3, cover: 2}"));
  CHECK(rows.size() > searched);
  CHECK(column(csv_of(box, split("best out.csv --cover 2 --csv")), "param.a") == split("20 20 20 21"));
  const Result best = box.run(split("best out.csv --cover 2"));
  for (const char* complaint : {"lack", "audited", "no configuration"})
    CHECK_MESSAGE(!has_text(best.err, complaint), best.err);
  CHECK_CONTAINS(box.sweep(sweep_of_shapes("{points: 3, cover: 2}")).err, "measuring 0 points");
}

TEST_CASE("search: a merge of shards says that a cover lacks rows, and a run completes it") {
  const Sandbox box;
  box.write("sweep.yaml", sweep_of_shapes("{points: 3, cover: 2}"));
  for (const char* shard : {"0", "1"})
    REQUIRE_STATUS(box.run(split(fmt::format("run sweep.yaml --shard {0}/2 -o {0}.csv", shard))), 0);
  REQUIRE_STATUS(box.run(split("merge 0.csv 1.csv --sweep sweep.yaml -o out.csv")), 1);
  REQUIRE_STATUS(box.run(split("run sweep.yaml -o out.csv")), 0);
  REQUIRE_STATUS(box.run(split("merge out.csv --sweep sweep.yaml -o again.csv")), 0);
}

}  // namespace warpsweep::test
