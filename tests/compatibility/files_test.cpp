#include "results/csv.hpp"
#include "support/rows.hpp"
#include "support/version1.hpp"

namespace warpsweep::test {
namespace {

std::set<std::string> points_of(const Rows& rows) {
  const Names points = column(rows, "point");
  return {points.begin(), points.end()};
}

// A row is rightly measured again on another processor or from another build. So the stored rows of these
// points are made to say that they are from here.
void adopt(const Sandbox& box, const Rows& measured) {
  Table table = read_table(box.path("results.csv"));
  for (Row& row : table.rows) {
    const Rows now = where(measured, {{"point", std::string(row["point"])}});
    if (now.empty()) continue;
    Names cells;
    for (const std::string& column : table.header->names())
      cells.emplace_back(column == "device" || column == "build" ? now[0][column] : row[column]);
    row = Row(table.header, cells);
  }
  write_table(box.path("results.csv"), *table.header, table.rows);
}

}  // namespace

// One test, since it compiles the sweep's plugin.
TEST_CASE("version 1: the sweep has the same points and answers, and resumes from its results") {
  Version1 box;
  box.rename_raw_file();
  const Rows stored = box.rows("results.csv");
  std::set<std::string> planned = points_of(csv_of(box, {"plan", "sweep.yaml", "--csv"}));
  planned.merge(points_of(csv_of(box, {"plan", "sweep.yaml", "--csv", "--device", "cpu"})));
  CHECK(planned == points_of(stored));

  REQUIRE_STATUS(box.run({"run", "sweep.yaml", "--device", "cpu", "-o", "now.csv"}), 1);
  const Rows measured = box.rows("now.csv");
  box.check_as_stored(measured);
  const Rows verdicts =
      csv_of(box, split("compare results.csv now.csv --threshold 1000000% --allow-lost --csv"));
  CHECK(where(verdicts, {{"verdict", "lost"}}).size() == stored.size() - measured.size());
  CHECK(where(verdicts, {{"verdict", "added"}}).empty());

  adopt(box, measured);
  const Rows adopted = box.rows("results.csv");
  const Names resume{"run", "sweep.yaml", "--device", "cpu", "-o", "results.csv"};
  REQUIRE_STATUS(box.run(resume), 1);
  const Rows resumed = box.rows("results.csv");
  CHECK(resumed.size() == stored.size());
  for (const Row& old : adopted) {
    const Row kept = only(resumed, {{"point", std::string(old["point"])}});
    // A winner is audited now, which may add to its message.
    for (const std::string& column : old.header().names())
      CHECK((column == "message" ? kept[column].starts_with(old[column]) : kept[column] == old[column]));
  }
  CHECK_CONTAINS(box.read("results.meta.json"), stored[0]["run"]);
}

TEST_CASE("version 1: the results merge, compare and have winners") {
  const Version1 box;
  const Rows stored = box.rows("results.csv");
  CHECK(only(stored, {{"variant", "cpu"}, {"status", "failed"}})["message"] ==
        "=as asked, with \"quotes\",\na newline and a µ");

  REQUIRE_STATUS(box.run({"merge", "results.csv", "-o", "merged.csv"}), 1);
  CHECK(column(box.rows("merged.csv"), "kernel_us") == column(stored, "kernel_us"));
  const Rows verdicts = csv_of(box, {"compare", "results.csv", "merged.csv", "--csv"});
  CHECK(points_of(verdicts) == points_of(stored));
  CHECK(where(verdicts, {{"ratio", "1.0000"}}).size() ==
        stored.size() - where(stored, {{"kernel_us", ""}}).size());

  const Row winner =
      only(csv_of(box, {"best", "results.csv", "--csv"}), {{"plugin", "array_sum"}, {"size", "4194304"}});
  CHECK(winner["device"] == "NVIDIA H100 80GB HBM3");
  CHECK(number(winner, "speedup_baseline") >= 1);
}

TEST_CASE("version 1: a plugin built against its headers runs on the CPU") {
  Version1().check_library("cpu");
}

// Files are hashed a piece at a time, and `problem` stores the result.
TEST_CASE("version 1: a large input file keeps its hash") {
  const Sandbox box;
  std::string bytes(5'000'003, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(i % 251);
  CHECK(hash_file(box.write("large.bin", bytes)) == "f41f23973f0a7855c");
}

}  // namespace warpsweep::test
