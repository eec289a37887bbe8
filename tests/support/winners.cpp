#include "support/winners.hpp"

#include <nlohmann/json.hpp>
#include <regex>

#include "report/report.hpp"
#include "support/rows.hpp"

namespace warpsweep::test {
namespace {

Strings exported_winners(const Sandbox& box) {
  Strings points;
  const auto exported = nlohmann::json::parse(box.read("winners.json"));
  for (const auto& winner : exported.at("winners")) points.push_back(winner.at("point"));
  return points;
}

// The report's page is drawn from these two files.
Strings reported_winners(const Sandbox& box) {
  write_study(read_results({box.path("out.csv")}, [](std::string_view) {}), box.path());
  const Rows rows = parse_csv(box.read("rows.csv"));
  const auto study = nlohmann::json::parse(box.read("study.json"));
  Strings points;
  for (const auto& contest : study.at("files").at(0).at("contests"))
    points.emplace_back(rows.at(contest.at("winner"))["point"]);
  return points;
}

}  // namespace

Cells printed_winners(const std::string& table) {
  static const std::regex two_cells(R"((.+?) {2,}(.+?) {2,}.*)");
  Cells winners;
  for (const std::string& line : split(table, '\n')) {
    if (std::smatch cells; std::regex_match(line, cells, two_cells) && cells[1] != "problem")
      winners[cells[1]] = cells[2];
  }
  return winners;
}

Strings agreed_winners(const Sandbox& box, const Result& run) {
  const Result best = box.run(split("best out.csv --export winners.json"));
  const Cells of_best = printed_winners(best.out);
  for (const auto& [problem, winner] : printed_winners(run.out))
    CHECK_MESSAGE(cell(of_best, problem) == winner, run.out, best.out);
  if (best.status != 0) return {};
  Strings points = column(csv_of(box, split("best out.csv --csv")), "point");
  CHECK(points.size() == of_best.size());
  CHECK(exported_winners(box) == points);
  CHECK(reported_winners(box) == points);
  return points;
}

Rows competing_rows(const Sandbox& box) {
  const Result listed = box.run(split("best out.csv --top 1000 --csv"));
  const Strings points = listed.status == 0 ? column(parse_csv(listed.out), "point") : Strings();
  Rows rows = box.rows();
  std::erase_if(rows, [&](const Row& row) { return !contains(points, row["point"]); });
  return rows;
}

}  // namespace warpsweep::test
