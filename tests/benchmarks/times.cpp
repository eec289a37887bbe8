// Steady and sustained times beside hand-written programs, and the verdicts of `diff`.
#include <cmath>

#include "benchmarks/gemm.hpp"
#include "benchmarks/scoreboard.hpp"
#include "support/checkout.hpp"

namespace warpsweep::test {
namespace {

const fs::path yardsticks = fs::path(SOURCE_FOLDER) / "tests/benchmarks/yardsticks";

// An entry of `sweeps` for one of the kernels. `add_outputs` takes its addends from poisoned outputs, which
// spares the host gigabytes of inputs.
std::string entry(const std::string& kernel, const std::string& axes) {
  const Cells declarations{
      {"add",
       "buffers: {x: &in {type: float, length: n}, y: *in, z: {type: float, length: n, role: output}}, "
       "reference: add, variants: {add: {arguments: [x, y, z, n], items: n}}"},
      {"add_outputs",
       "buffers: {x: &out {type: float, length: n, role: output}, y: *out, z: *out}, "
       "variants: {add: {arguments: [x, y, z, n], items: n}}"},
      {"in_place",
       "buffers: {x: {type: float, length: n}, z: {type: float, length: n, role: in-out}}, "
       "reference: add, variants: {add: {arguments: [x, z, z, n], items: n}}"},
      {"peak",
       "buffers: {x: {type: float, length: n}, z: {type: float, length: n / 2048, role: output}}, "
       "reference: peak, variants: {peak: {arguments: [x, z, n], items: n / 8}}"},
      {"chain",
       "buffers: {x: {type: float, length: 128}, z: {type: float, length: 128 * 132, role: output}}, "
       "variants: {chain: {arguments: [x, z, n], grid: 132, block: 128}}"}};
  return fmt::format(
      "  - plugin: {{name: {}, source: kernels.cu, parameters: {{n: 4096}}, {}}}\n    axes: {{{}}}\n", kernel,
      declarations.at(kernel), axes);
}

std::string name_of(const Row& row) {
  return fmt::format("{} {} {}", row["plugin"], row["param.n"], row["cache"]);
}

struct KernelBox : Sandbox {
  KernelBox() { write("kernels.cu", read_file(yardsticks / "kernels.cu")); }

  Rows timed(const std::string& entries) const {
    return measure("measure: {transfers: false, audit: false}\nsweeps:\n" + entries);
  }
  // The times of the same points in the hand-written program.
  std::vector<double> in_graphs(const Rows& rows) const {
    if (!fs::exists(path("graphs")))
      REQUIRE_STATUS(
          execute({"nvcc", "-std=c++20", "-arch=native", yardsticks / "graphs.cu", "-o", "graphs"}), 0);
    Strings words{path("graphs")};
    for (const Row& row : rows)
      append(words, split(name_of(row["plugin"] == "add_outputs" ? row.with({{"plugin", "add"}}) : row)));
    const Result result = execute(words);
    REQUIRE_STATUS(result, 0);
    return each_of(split(result.out, '\n'), [](const std::string& line) { return std::stod(line); });
  }
};

std::vector<double> steady_times(const Rows& rows) {
  return each_of(rows, [](const Row& row) { return number(row, "kernel_us"); });
}

std::string span_of(const Rows& rows) {
  return fmt::format("{} lengths from {} to {} us", rows.size(), rows.front()["kernel_us"],
                     rows.back()["kernel_us"]);
}

// The most by which a time is below that of any shorter length, as a share and in words.
std::pair<double, std::string> largest_drop(const Rows& rows, const std::vector<double>& times) {
  std::pair<double, std::string> worst{0, "none"};
  double longest = 0;
  for (std::size_t i = 0; i < times.size(); ++i) {
    longest = std::max(longest, times[i]);
    if (const double drop = 1 - times[i] / longest; drop > worst.first)
      worst = {drop, fmt::format("{:.2f}%, to {:.3f} us from {:.3f} us at {} elements", 100 * drop, times[i],
                                 longest, rows[i]["param.n"])};
  }
  return worst;
}

// The chain's old code, and new code with or without the edit that adds 1%.
void write_versions(const KernelBox& box, bool is_edited, const std::string& sweeps) {
  for (const std::string folder : {"old/", "new/"}) {
    const std::string edit =
        fmt::format("#define EDITED {}  // In {}\n", is_edited && folder == "new/" ? 1 : 0, folder);
    box.write(folder + "kernels.cu", edit + box.read("kernels.cu"));
    box.write(folder + "gemm.cu", edit + gemm_plugin);
    box.write(folder + "s.yaml", "sweeps:\n" + sweeps);
  }
}

std::string chains() { return entry("chain", "n: [1600, 41600]"); }

std::string chains_and_gemm() {
  return chains() + "  - {plugin: gemm.cu, compile: {libraries: [cublas]}, axes: {variant: plain, n: 7424}}";
}

// Returns the lines of each run.
std::vector<Rows> diff_runs(const KernelBox& box, int runs, std::vector<double>& seconds) {
  std::vector<Rows> all;
  for (int run = 0; run < runs; ++run) {
    const Result result = box.run(split("diff new/s.yaml old --csv"));
    REQUIRE_MESSAGE(result.status <= 1, result.err);
    all.push_back(parse_csv(result.out));
    seconds.push_back(result.seconds);
  }
  return all;
}

void report_verdicts(const std::vector<Rows>& runs, const std::string& wanted, std::size_t least) {
  for (std::size_t point = 0; point < runs[0].size(); ++point) {
    const Rows found = each_of(runs, [&](const Rows& run) { return run.at(point); });
    const auto [low, high] =
        std::ranges::minmax(each_of(found, [](const Row& line) { return number(line, "ratio"); }));
    const std::size_t count = where(found, {{"verdict", wanted}}).size();
    const std::string what = fmt::format("{} of {} us", found[0]["plugin"], found[0]["old_us"sv]);
    const std::string figure = fmt::format("{} in {} of {} runs, with ratios from {:.4f} to {:.4f}", wanted,
                                           count, found.size(), low, high);
    least != 0 ? report(what, figure, fmt::format("{} runs", least), count >= least) : report(what, figure);
  }
}

}  // namespace

TEST_CASE("times: beside a long hand-written graph") {
  if (lacks_gpu()) return;
  const KernelBox box;
  const std::string lengths = "n: {from: 2^12, to: 2^24, times: 4}, block: 256, cache: [cold, warm]";
  const std::string sweeps = entry("chain", "n: [0, 500, 5000, 5e4, 5e5, 42e5], cache: [cold, warm]") +
                             entry("add", lengths) + entry("peak", lengths) + entry("in_place", lengths) +
                             entry("add_outputs", "n: [2^26, 2^28], block: 256, cache: [cold, warm]");
  std::vector<Rows> runs(10);
  for (Rows& run : runs) run = box.timed(sweeps);
  Rows unsteady;
  for (std::size_t point = 0; const double theirs : box.in_graphs(runs[0])) {
    const auto times = each_of(runs, [&](const Rows& run) { return number(run.at(point), "kernel_us"); });
    const auto [low, high] = std::ranges::minmax(times);
    const double own = median(times);
    const Row& row = runs[0][point++];
    const bool processes_agree = high - low <= std::max(0.003 * own, 0.05);
    if (!processes_agree) unsteady.push_back(row);
    report(name_of(row),
           fmt::format("{:.3f} us, graph {:.3f}, single {}; ten processes within {:.3f}", own, theirs,
                       row["single_us"], high - low),
           "3% or 0.1 us; 0.3% or 0.05 us",
           std::abs(own - theirs) <= std::max(0.03 * theirs, 0.1) && processes_agree);
  }
  std::vector<std::vector<double>> by_hand(runs.size());
  for (auto& run : by_hand) run = box.in_graphs(unsteady);
  for (std::size_t point = 0; point < unsteady.size(); ++point) {
    const auto [low, high] =
        std::ranges::minmax(each_of(by_hand, [&](const auto& run) { return run.at(point); }));
    report(name_of(unsteady[point]) + " in the hand-written graph",
           fmt::format("ten processes within {:.3f}", high - low));
  }
}

TEST_CASE("times: no step over 200 lengths") {
  if (lacks_gpu()) return;
  // Each is to take 4.2% longer than the one before, by the add's latency and rate on an H200.
  constexpr double latency_us = 1.3, elements_per_us = 290'000, first_us = 1.32, last_us = 5000;
  Strings small, large;
  for (int step = 0; step < 200; ++step) {
    const double us = first_us * std::pow(last_us / first_us, step / 199.0);
    const auto n = static_cast<std::uint64_t>((us - latency_us) * elements_per_us) / 64 * 64;
    (n <= 1 << 24 ? small : large).push_back(std::to_string(n));
  }
  const KernelBox box;
  const Rows rows = box.timed(entry("add", fmt::format("n: [{}], block: 256", join(small))) +
                              entry("add_outputs", fmt::format("n: [{}], block: 256", join(large))));
  const auto [drop, text] = largest_drop(rows, steady_times(rows));
  report(span_of(rows) + ", the largest drop", text, "0.5%", drop <= 0.005);
  if (const fs::path folder = environment_variable("WARPSWEEP_KEEP"); !folder.empty())
    write_rows(folder / "lengths.csv", each_of(rows, cells_of));
}

// Here the time is all latency, and the kernel itself has steps, which the hand-written graph shows too.
TEST_CASE("times: the steps of the shortest lengths") {
  if (lacks_gpu()) return;
  Strings lengths;
  for (int step = 0; step < 52; ++step)
    lengths.push_back(std::to_string(static_cast<std::uint64_t>(2048 * std::pow(1.07, step)) / 64 * 64));
  const KernelBox box;
  const Rows rows = box.timed(entry("add", fmt::format("n: [{}], block: 256", join(lengths))));
  report(span_of(rows) + ", the largest drop", largest_drop(rows, steady_times(rows)).second);
  report("the hand-written graph's", largest_drop(rows, box.in_graphs(rows)).second);
}

TEST_CASE("times: sustained beside a loop of ten seconds") {
  if (lacks_gpu()) return;
  const Sandbox box;
  box.write("gemm.cu", gemm_plugin);
  box.write("loop.cu", gemm_loop);
  REQUIRE_STATUS(box.execute(split("nvcc -arch=native loop.cu -o loop -lcublas")), 0);
  const Row row =
      only(box.measure("plugin: gemm.cu\ncompile: {libraries: [cublas]}\naxes: {variant: plain, n: 7424}\n"
                       "measure: {timing: sustained, transfers: false, audit: false}"));
  sleep_seconds(1);
  const double own = number(row, "kernel_us"),
               theirs = std::stod(box.execute({box.path("loop"), "7424"}).out);
  report("a GEMM of side 7424",
         fmt::format("{:.1f} us, the loop {:.1f} us: {:+.2f}%; single {} us", own, theirs,
                     100 * (own / theirs - 1), row["single_us"]),
         "2%", std::abs(own / theirs - 1) <= 0.02);
}

TEST_CASE("times: diff finds an edit of 1%") {
  if (lacks_gpu()) return;
  const KernelBox box;
  std::vector<double> seconds;
  write_versions(box, true, chains_and_gemm());
  report_verdicts(diff_runs(box, 10, seconds), "slower", 9);
  report("a run of those three points", fmt::format("{:.2f} s", median(seconds)));
}

TEST_CASE("times: diff judges ten points") {
  if (lacks_gpu()) return;
  const KernelBox box;
  std::vector<double> seconds;
  write_versions(box, true, entry("add", "n: {from: 2^14, to: 2^22, times: 4}, block: [128, 256]"));
  const std::size_t points = diff_runs(box, 1, seconds)[0].size();  // This one compiles.
  seconds.clear();
  diff_runs(box, 3, seconds);
  report(fmt::format("a verdict on {} points", points), fmt::format("{:.2f} s", median(seconds)), "5 s",
         median(seconds) < 5);
}

TEST_CASE("times: diff passes unchanged code") {
  if (lacks_gpu()) return;
  const KernelBox box;
  std::vector<double> seconds;
  write_versions(box, false, chains_and_gemm());
  std::vector<Rows> runs = diff_runs(box, 20, seconds);
  report_verdicts(runs, "same", 0);
  write_versions(box, false, chains());
  const std::vector<Rows> more = diff_runs(box, 80, seconds);
  report_verdicts(more, "same", 0);
  append(runs, more);
  const auto failures = std::ranges::count_if(runs, [](const Rows& run) {
    return std::ranges::any_of(
        run, [](const Row& line) { return !contains({"same", "unclear", "faster"}, line["verdict"sv]); });
  });
  report("those 100 runs", fmt::format("{} fail", failures), "at most 1 fails", failures <= 1);
}

}  // namespace warpsweep::test
