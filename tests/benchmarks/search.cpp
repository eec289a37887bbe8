// How near to the optimum a search comes, and what it costs. WARPSWEEP_SPACES names a folder of recorded
// spaces. The peer on a GPU is a program that WARPSWEEP_KERNEL_TUNER_SEARCH names. It is given the path of
// sgemm.cu, a time in seconds and a seed, and prints its winner as NAME=VALUE words on its last line.
#include <boost/algorithm/string/replace.hpp>

#include "benchmarks/scoreboard.hpp"
#include "support/kernels.hpp"
#include "support/rows.hpp"
#include "support/searches.hpp"
#include "worker/timing/series.hpp"

namespace warpsweep::test {
namespace {

// The mean share of the optimum at 50, 100 and 200 points.
std::array<double, 3> replayed(const fs::path& table) {
  const Result result = Sandbox().run({"replay", table, "--time", "time_ms", "--points", "200", "--csv"});
  REQUIRE_STATUS(result, 0);
  std::vector<double> times;
  for (const Row& row : parse_csv(read_file(table)))
    times.push_back(row.number("time_ms"sv).value_or(HUGE_VAL));
  const double optimum = std::ranges::min(times), seeds = 20;
  std::array<double, 3> shares{};
  double best = 0;
  for (const Row& visit : parse_csv(result.out)) {
    const auto step = static_cast<int>(number(visit, "step"));
    best =
        std::min(step == 1 ? HUGE_VAL : best, times.at(static_cast<std::size_t>(number(visit, "row")) - 1));
    for (int i = 0; i < 3; ++i) shares[i] += step == 50 << i ? optimum / best / seeds : 0;
  }
  return shares;
}

struct Timed {
  Rows rows;
  double seconds;
};

Timed run_from_empty_cache(const Sandbox& box, const std::string& search) {
  std::string sweep = read_file(example("sgemm"));
  sweep.replace(sweep.find("\nsearch:"), std::string::npos, "\n" + search);
  for (const char* name : {"cache", "out.csv"}) fs::remove_all(box.path(name));
  const Result result = box.sweep(sweep);
  REQUIRE_STATUS(result, 0);
  return {where(box.rows(), {{"status", "ok"}}), result.seconds};
}

Cells parameters_in(std::string_view output) {
  Cells cells;
  for (const std::string& word : split(split(output, '\n').back()))
    cells["param." + word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  return cells;
}

}  // namespace

TEST_CASE("search: recorded spaces") {
  const std::string folder = environment_variable("WARPSWEEP_SPACES");
  if (folder.empty()) return skip("needs WARPSWEEP_SPACES");
  std::vector<std::array<double, 3>> exhaustive;
  for (const fs::path& table : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    const std::array<double, 3> shares = replayed(table);
    const std::string name = table.stem(),
                      figure = fmt::format("{:.3f}, {:.3f} and {:.3f}", shares[0], shares[1], shares[2]);
    if (name.find("pool") != std::string::npos) {
      report(name + " at 50, 100 and 200 points", figure, "0.92 at 200", shares[2] >= 0.92);
    } else {
      report(name + " at 50, 100 and 200 points", figure);
      exhaustive.push_back(shares);
    }
  }
  for (int i = 0; const double target : {0.89, 0.965, 0.995}) {
    double mean = 0;
    for (const auto& shares : exhaustive) mean += shares[i] / static_cast<double>(exhaustive.size());
    report(fmt::format("mean of {} spaces at {} points", exhaustive.size(), 50 << i++),
           fmt::format("{:.4f}", mean), fmt::format("{}", target), mean >= target);
  }
}

TEST_CASE("search: the cost of proposing, and a bowl") {
  for (const auto& [name, rules] :
       Cells{{"", ""},
             {", of which rules keep one in 10^5", "require: [tx % 100 == 0, ty % 100 == 7, f % 10 == 1]"}}) {
    ToySpace space(long_axes() + rules);
    const double start = steady_seconds();
    REQUIRE(search_with(*space, 1000, 1, Bowl(1)).size() == 1000);
    const double milliseconds = steady_seconds() - start;
    report("proposing 1,000 points among 10^12" + name, fmt::format("{:.2f} ms a point", milliseconds),
           "5 ms", milliseconds < 5);
  }
  const Sandbox box;
  box.write("s.yaml", valley_sweep("1000", "a: {from: 14, to: 10^6}, b: {from: 8, to: 10^6}, scale: 0"));
  const Footprint whole = footprint(box, {"run", "s.yaml", "-o", "out.csv"});
  report("a whole run of that budget and size, on the CPU", whole.text(), "100 MB",
         whole.peak_megabytes < 100);

  std::vector<double> steps;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    ToySpace space(long_axes());
    steps.push_back(Bowl(seed).steps_from_bottom(search_with(*space, 150, seed, Bowl(seed)).at(0)));
  }
  report("steps from the bottom of a bowl after 150 points",
         fmt::format("{} (median of 20 seeds, worst {})", median(steps), std::ranges::max(steps)), "10",
         std::ranges::max(steps) <= 10);
}

// Each winner is judged by its time in the full sweep, so that a lucky measurement of its own counts for
// nothing.
TEST_CASE("search: an SGEMM beside its full sweep and Kernel Tuner") {
  if (lacks_gpu()) return;
  Sandbox box;
  box.environment["WARPSWEEP_CACHE"] = box.path("cache");
  box.environment["CUDA_CACHE_DISABLE"] = "1";
  box.write("sgemm.cu", read_file(example("sgemm", ".cu")));
  const Timed full = run_from_empty_cache(box, "");
  if (const std::string folder = environment_variable("WARPSWEEP_KEEP"); !folder.empty())
    replace_file(fs::path(folder) / "sgemm.csv", box.read("out.csv"));
  const Row optimum = fastest(full.rows, {});
  report(fmt::format("the full sweep of {} configurations", full.rows.size()),
         fmt::format("{:.1f} s; its optimum takes {} us, which is {:.1f} TFLOP/s", full.seconds,
                     optimum["kernel_us"], number(optimum, "gflop_per_s") / 1e3));
  const auto percent_behind = [&](const Cells& cells) {
    return 100 * (number(only(full.rows, cells), "kernel_us") / number(optimum, "kernel_us") - 1);
  };

  const std::string peer = environment_variable("WARPSWEEP_KERNEL_TUNER_SEARCH");
  for (const int seed : {1, 2, 3}) {
    const Timed search = run_from_empty_cache(box, fmt::format("search: {{points: 150, seed: {}}}", seed));
    const double behind = percent_behind({{"point", std::string(fastest(search.rows, {})["point"])}});
    report(fmt::format("150 points with seed {}", seed),
           fmt::format("{:.2f}% from the optimum, in {:.1f} s: {:.1f}% of the time", behind, search.seconds,
                       100 * search.seconds / full.seconds),
           "2%, in 10% of the time", behind <= 2 && search.seconds < full.seconds / 10);
    if (peer.empty()) continue;
    const Result other =
        box.execute({peer, box.path("sgemm.cu"), fmt::format("{}", search.seconds), std::to_string(seed)});
    REQUIRE_STATUS(other, 0);
    report("Kernel Tuner, given that time",
           fmt::format("{:.2f}% from the optimum, in {:.1f} s", percent_behind(parameters_in(other.out)),
                       other.seconds));
  }
  if (peer.empty()) skip("the comparison needs WARPSWEEP_KERNEL_TUNER_SEARCH");
}

// The edit swaps the loops of the inner product, which changes how registers are allocated.
TEST_CASE("search: the SGEMM again, after an edit") {
  if (lacks_gpu()) return;
  Sandbox box;
  box.environment["WARPSWEEP_CACHE"] = box.path("cache");
  const std::string source = read_file(example("sgemm", ".cu")), sweep = read_file(example("sgemm"));
  const std::string edited = boost::replace_first_copy(
      source, "for (int i = 0; i < TM; ++i) {\n        for (int j = 0; j < TN; ++j) sums",
      "for (int j = 0; j < TN; ++j) {\n        for (int i = 0; i < TM; ++i) sums");
  REQUIRE(edited != source);
  const auto run = [&](const std::string& code, const std::string& search, const std::string& kept_as) {
    box.write("sgemm.cu", code);
    REQUIRE_STATUS(box.sweep(sweep.substr(0, sweep.find("\nsearch:")) + "\n" + search), 0);
    if (const fs::path folder = environment_variable("WARPSWEEP_KEEP"); !folder.empty())
      replace_file(folder / (kept_as + ".csv"), box.read("out.csv"));
    return where(box.rows(), {{"status", "ok"}, {"outdated", ""}});
  };
  const Rows full = run(edited, "", "edited");
  const auto percent_behind = [&](const Rows& rows) {
    const Row winner = only(full, {{"point", std::string(fastest(rows, {})["point"])}});
    return 100 * (number(winner, "kernel_us") / number(fastest(full, {}), "kernel_us") - 1);
  };
  int near = 0;
  for (const int seed : {1, 2, 3, 4, 5}) {
    const auto search = [&](const std::string& code, int points, const char* name) {
      return percent_behind(run(code, fmt::format("search: {{points: {}, seed: {}}}", points, seed),
                                name + std::to_string(seed)));
    };
    fs::remove(box.path("out.csv"));
    const double cold = search(edited, 20, "cold");
    fs::remove(box.path("out.csv"));
    const double old = search(source, 150, "old"), warm = search(edited, 20, "warm");
    report(fmt::format("20 points with seed {}", seed),
           fmt::format("{:.2f}% from the optimum; the old winner is {:.2f}% from it, and 20 points from an "
                       "empty file {:.2f}%",
                       warm, old, cold));
    near += warm <= 2 ? 1 : 0;
  }
  report("seeds within 2%", fmt::format("{} of 5", near), "4", near >= 4);
}

}  // namespace warpsweep::test
