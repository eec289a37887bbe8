#include "benchmarks/scoreboard.hpp"

#include "results/csv.hpp"

namespace warpsweep::test {
namespace {

Strings lines;
int missed = 0;
Rows kept;

void keep(const Rows& rows) {
  const fs::path folder = environment_variable("WARPSWEEP_KEEP");
  if (folder.empty()) return;
  kept.insert(kept.end(), rows.begin(), rows.end());
  std::set<std::string> columns;
  for (const Row& row : kept) columns.insert(row.header().names().begin(), row.header().names().end());
  write_table(folder / "benchmarks.csv", Header(results_columns({columns.begin(), columns.end()})), kept);
}

// The lines are printed at the end, so a copy is kept in case a time limit ends the run.
void add_line(const std::string& line) {
  lines.push_back(line);
  if (const fs::path folder = environment_variable("WARPSWEEP_KEEP"); !folder.empty())
    OutputFile(folder / "figures.txt", OutputFile::Mode::append).write(line + "\n");
}

}  // namespace

void report(const std::string& what, const std::string& figure, const std::string& target, bool met) {
  add_line(fmt::format("{:<6} {}: {}  [target: {}]", met ? "met" : "MISSED", what, figure, target));
  missed += met ? 0 : 1;
}

void report(const std::string& what, const std::string& figure) {
  add_line(fmt::format("{:<6} {}: {}", "", what, figure));
}

Footprint footprint(const Sandbox& box, Strings words, int status) {
  // A child's peak starts at its parent's, so a small process stands between.
  constexpr const char* observer = R"(
import resource, subprocess, sys, time
start = time.monotonic()
status = subprocess.run(sys.argv[1:]).returncode
print(time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6, file=open(".used", "w"))
sys.exit(status))";
  words.insert(words.begin(), {"python3", "-c", observer, program()});
  Result result = box.execute(words);
  REQUIRE_STATUS(result, status);
  const Strings used = split(box.read(".used"));
  result.seconds = std::stod(used.at(0));
  return {result, std::stod(used.at(1))};
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

bool lacks_gpu() {
  if (!has_gpu()) skip("this benchmark needs a GPU");
  return !has_gpu();
}

Rows timed(const std::string& yaml) {
  Rows rows = Sandbox().measure(yaml);
  keep(rows);
  for (const Row& row : rows) number(row, "kernel_us");
  return rows;
}

Row fastest(const Rows& rows, const Cells& cells) {
  const Rows found = where(rows, cells);
  REQUIRE_MESSAGE(!found.empty(), Point{cells}.label());
  return *std::ranges::min_element(found, {}, [](const Row& row) { return number(row, "kernel_us"); });
}

std::string time_and_block(const Row& row) {
  const std::string block = row["block.x"].empty() ? "" : " @" + to_string(row.point().block());
  return fmt::format("{} {:.2f} us{}", row["variant"], number(row, "kernel_us"), block);
}

void report_ceiling(const std::string& what, const Row& row, int least_pct) {
  report(what, fmt::format("{}: {}% of the ceiling", time_and_block(row), row["ceiling_pct"]),
         fmt::format("{}%", least_pct), number(row, "ceiling_pct") >= least_pct);
}

void report_speed_up(const std::string& what, const Row& ours, const Row& peer, int least) {
  const double factor = number(peer, "kernel_us") / number(ours, "kernel_us");
  report(what,
         fmt::format("{}, {}: {:.1f} times as fast", time_and_block(ours), time_and_block(peer), factor),
         fmt::format("{} times", least), factor >= least);
}

void report_tie(const std::string& what, const Row& ours, const Row& peer) {
  const double own = number(ours, "kernel_us");
  const double other = number(peer, "kernel_us");
  report(what, fmt::format("{}, {}: ratio {:.3f}", time_and_block(ours), time_and_block(peer), own / other),
         "1.01, or 0.2 us", own <= 1.01 * other || own - other < 0.2);
}

}  // namespace warpsweep::test

int main(int count, char** words) {
  using namespace warpsweep::test;
  const int status = run_tests(count, words);
  for (const std::string& line : lines) std::puts(line.c_str());
  return missed != 0 ? 1 : status;
}
