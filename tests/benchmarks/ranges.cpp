// Walks each family's whole range of inputs, and reports where `tuned` does worst: beside the other variants,
// beside itself in the earlier releases, and beside the limit of the memory.
#include <cmath>
#include <ranges>

#include "benchmarks/scoreboard.hpp"

namespace warpsweep::test {
namespace {

constexpr std::array<std::string_view, 2> both_times{"kernel_us", "single_us"};

const char* kind_of(std::string_view time) { return time == "kernel_us" ? "steady" : "single"; }

// The rows of one variant are in the order of the problems, which are entries of `sweeps`.
Rows measured(const std::string& plugin, const Strings& variants, const Strings& problems) {
  std::string yaml = fmt::format(
      "plugin: {}\nmeasure: {{transfers: false, audit: false, max_time: 60ms}}\naxes: {{variant: "
      "[{}]}}\nsweeps:\n",
      plugin, join(variants));
  for (const std::string& problem : problems) yaml += fmt::format("  - axes: {{{}}}\n", problem);
  return timed(yaml);
}

std::string label_of(const std::string& problem) { return problem.substr(0, 60); }

// The time in which a row's job could be done at best. The second argument is one of `both_times`.
using Limit = std::function<double(const Row&, std::string_view)>;

struct Walk {
  std::string name, family;
  Strings problems;
};

void beside_limit(const Walk& walk, const std::string& limit, int least_pct, const Limit& limit_us) {
  const Rows rows = measured(walk.family, {"tuned"}, walk.problems);
  REQUIRE(rows.size() == walk.problems.size());
  for (std::string_view time : both_times) {
    const auto shares =
        each_of(rows, [&](const Row& row) { return 100 * limit_us(row, time) / number(row, time); });
    const auto worst = static_cast<std::size_t>(std::ranges::min_element(shares) - shares.begin());
    report(fmt::format("{}, {}, beside {}", walk.name, kind_of(time), limit),
           fmt::format("{:.1f}% at worst, with {} us at {}; the median of {} is {:.1f}%", shares[worst],
                       rows[worst][time], label_of(walk.problems[worst]), shares.size(), median(shares)),
           fmt::format("{}%", least_pct), shares[worst] >= least_pct);
  }
}

// The rows of `tuned`, of the other variants, and of `tuned` in each release. A release's plugin runs in this
// build's worker, and so gets both kinds of time.
std::map<std::string, Rows> measure_contenders(const std::string& family, Strings variants,
                                               const Strings& problems) {
  variants.emplace_back("tuned");
  const Rows rows = measured(family, variants, problems);
  std::map<std::string, Rows> all;
  for (const std::string& variant : variants) all[variant] = where(rows, {{"variant", variant}});
  for (const auto& [release, variable] :
       Cells{{"release 1.0", "WARPSWEEP_FIRST_RELEASE"}, {"release 1.1", "WARPSWEEP_RELEASE"}}) {
    const fs::path executable = environment_variable(variable.c_str());
    if (executable.empty()) {
      skip("the comparison needs " + variable);
      continue;
    }
    const fs::path plugins = executable.parent_path().parent_path() / "lib/warpsweep/plugins";
    all[release] = measured(plugins / (family + ".so"), {"tuned"}, problems);
    CHECK(column(all[release], "answer") == column(all["tuned"], "answer"));
  }
  return all;
}

constexpr double most_ratio = 1.05;

// One problem's rows, from one process or several for each contender.
struct Contest {
  double us(const std::string& contender, std::string_view time) const {
    return median(each_of(rows.at(contender), [&](const Row& row) { return number(row, time); }));
  }
  // The single times of one kernel differ by about 0.3 us between processes.
  bool is_close() const {
    return std::ranges::any_of(rows | std::views::keys, [&](const std::string& peer) {
      return peer != "tuned" && std::abs(us("tuned", "single_us") - most_ratio * us(peer, "single_us")) < 0.5;
    });
  }

  std::map<std::string, Rows> rows;
};

// A point that is close to the limit, on either side, gets the medians of five processes.
std::vector<Contest> hold_contests(const Walk& walk, const Strings& variants) {
  std::vector<Contest> contests(walk.problems.size());
  std::vector<std::size_t> points = indices(0, contests.size());
  for (int turn = 0; turn < 5 && !points.empty(); ++turn) {
    const Strings problems = each_of(points, [&](std::size_t point) { return walk.problems[point]; });
    for (const auto& [contender, rows] : measure_contenders(walk.family, variants, problems)) {
      REQUIRE(rows.size() == points.size());
      for (std::size_t i = 0; i < points.size(); ++i) contests[points[i]].rows[contender].push_back(rows[i]);
    }
    if (turn == 0) std::erase_if(points, [&](std::size_t point) { return !contests[point].is_close(); });
  }
  return contests;
}

void beside_peers(const Walk& walk, const Strings& variants) {
  const std::vector<Contest> contests = hold_contests(walk, variants);
  for (const std::string& peer : contests.front().rows | std::views::keys) {
    if (peer == "tuned") continue;
    for (std::string_view time : both_times) {
      const auto ratios =
          each_of(contests, [&](const Contest& at) { return at.us("tuned", time) / at.us(peer, time); });
      const auto worst = static_cast<std::size_t>(std::ranges::max_element(ratios) - ratios.begin());
      report(fmt::format("{}, {}, over {}", walk.name, kind_of(time), peer),
             fmt::format("{:.3f} at worst, with {:.2f} us at {}; {} of {} miss; {:.3f} at best",
                         ratios[worst], contests[worst].us("tuned", time), label_of(walk.problems[worst]),
                         std::ranges::count_if(ratios, [](double ratio) { return ratio > most_ratio; }),
                         ratios.size(), std::ranges::min(ratios)),
             fmt::format("{}", most_ratio), ratios[worst] <= most_ratio);
    }
  }
}

Strings powers_of_two(int first, int last, int step, const std::string& rest = "") {
  Strings problems;
  for (int exponent = first; exponent <= last; exponent += step)
    problems.push_back(fmt::format("size: 2^{}{}", exponent, rest));
  return problems;
}

std::string pattern_of(std::size_t length, std::string_view letters) {
  std::mt19937_64 random(length);
  std::string pattern(length, ' ');
  std::ranges::generate(pattern, [&] { return letters[random() % letters.size()]; });
  return "pattern: " + pattern;
}

// The times of a kernel that only reads 1 GiB, or only copies it.
Limit plain(const std::string& kernel) {
  const Sandbox box;
  box.write("plain.cu", R"(__global__ void read(const unsigned* in, unsigned* out) {
  unsigned all = ~0U;
  for (int k = 0; k < 4; ++k) {
    const uint4 words = reinterpret_cast<const uint4*>(in)[(blockIdx.x * 4 + k) * 256 + threadIdx.x];
    all &= words.x ^ words.y ^ words.z ^ ~words.w;
  }
  if (all == 0x9E3779B1 || blockIdx.x + threadIdx.x == 0) *out = 0;
}
__global__ void copy(const unsigned* in, unsigned* out) {
  const unsigned i = blockIdx.x * 256 + threadIdx.x;
  reinterpret_cast<uint4*>(out)[i] = reinterpret_cast<const uint4*>(in)[i];
})");
  const Row row = only(
      box.measure(fmt::format(R"(plugin:
  source: plain.cu
  buffers: {{in: {{type: unsigned, length: 2^28}}, out: {{type: unsigned, length: {1}, role: output}}}}
  variants: {{{0}: {{arguments: [in, out], grid: {2}, block: 256}}}}
measure: {{transfers: false, audit: false}})",
                              kernel, kernel == "read" ? 1 : 1 << 28, kernel == "read" ? 1 << 16 : 1 << 18)));
  report("a plain " + kernel + " of 1 GiB",
         fmt::format("{} us, or {} us alone", row["kernel_us"], row["single_us"]));
  return [row](const Row& /*tuned*/, std::string_view time) { return number(row, time); };
}

double ceiling_us(const Row& row, std::string_view /*time*/) {
  return number(row, "kernel_us") * number(row, "ceiling_pct") / 100;
}

}  // namespace

TEST_CASE("ranges: string_match with rare matches") {
  if (lacks_gpu()) return;
  const Limit read = plain("read");
  beside_limit({"a rare word", "string_match", {"size: 1GiB"}}, "a plain read", 93, read);
  beside_limit({"18 bytes in DNA", "string_match", {"size: 1GiB, corpus: dna, " + pattern_of(18, "ACGT")}},
               "a plain read", 90, read);
}

// A pattern of four bytes can match at a quarter of all positions, so the last steps have one of one byte.
TEST_CASE("ranges: string_match's densities") {
  if (lacks_gpu()) return;
  const auto problems = [](const char* size) {
    return each_of(indices(0, 20), [&](std::size_t step) {
      const auto planted =
          step == 0 ? 0 : std::lround(std::exp2(20 - static_cast<double>(19 - step) * 2 / 3));
      return fmt::format("planted: {}, pattern: {}, size: {}", planted, planted <= 1 << 18 ? "itom" : "X",
                         size);
    });
  };
  beside_limit({"string_match's densities", "string_match", problems("1GiB")}, "the ceiling", 70, ceiling_us);
  beside_peers({"string_match's densities", "string_match", problems("128MiB")}, {"baseline", "cub"});
}

TEST_CASE("ranges: string_match's patterns") {
  if (lacks_gpu()) return;
  Strings problems;
  for (const auto& [corpus, letters] : Cells{{"words", "etaoinshrdlu"}, {"dna", "ACGT"}}) {
    for (const std::size_t length : {1, 2, 3, 4, 5, 6, 7, 8, 9, 18, 64, 128, 129, 1024})
      problems.push_back(fmt::format("size: 256MiB, corpus: {}, {}", corpus, pattern_of(length, letters)));
  }
  for (const std::size_t length : {9, 129})
    problems.push_back(
        fmt::format("size: 256MiB, corpus: repeat, pattern: {}b", std::string(length - 1, 'a')));
  beside_peers({"string_match's patterns", "string_match", problems}, {"baseline", "cub"});
}

TEST_CASE("ranges: mangle's keys") {
  if (lacks_gpu()) return;
  const Limit copy = plain("copy");
  const auto problems = [](const char* size) {
    std::mt19937_64 random(1);
    return each_of(indices(0, 30),
                   [&](std::size_t) { return fmt::format("key: {}, size: {}", random() >> 1, size); });
  };
  beside_limit({"a near key", "mangle", {"key: 1000, size: 1GiB"}}, "a copy", 95, copy);
  const Strings chosen = each_of(Strings{"20000", "100000", "600000", "2^22 + 1", "2^26", "2^29 + 200000"},
                                 [](const std::string& key) { return "size: 1GiB, key: " + key; });
  beside_limit({"keys near a simple fraction of the size", "mangle", chosen}, "a copy", 95, copy);
  beside_limit({"the default key", "mangle", {"size: 1GiB"}}, "a copy", 95, copy);
  beside_limit({"mangle's keys", "mangle", problems("1GiB")}, "a copy", 95, copy);
  beside_peers({"mangle's keys", "mangle", problems("256MiB")}, {"baseline"});
}

TEST_CASE("ranges: the sizes of the texts") {
  if (lacks_gpu()) return;
  // 258 KiB is just too long for a cluster of default blocks, and 738 KiB for a cluster of the largest.
  Strings sizes = powers_of_two(10, 30, 1);
  append(sizes, Strings{"size: 258KiB", "size: 738KiB"});
  beside_peers({"string_match's sizes", "string_match", sizes}, {"baseline", "cub"});
  beside_peers({"mangle's sizes", "mangle", powers_of_two(10, 30, 1)}, {"baseline"});
}

TEST_CASE("ranges: the sizes of array_sum and bitmap") {
  if (lacks_gpu()) return;
  beside_peers({"array_sum's sizes", "array_sum", powers_of_two(10, 28, 1)}, {"baseline", "cub"});
  for (const std::string op : {"and", "scan"})
    beside_peers({"bitmap's sizes of " + op, "bitmap", powers_of_two(10, 32, 2, ", op: " + op)},
                 {"baseline", "cub"});
}

// The baseline's search is hopeless above some 26 values.
TEST_CASE("ranges: subset_sum's sizes") {
  if (lacks_gpu()) return;
  const auto problems = [](int first, int last, int step, const char* task) {
    Strings all;
    for (int size = first; size <= last; size += step)
      all.push_back(fmt::format("size: {}, task: {}, instance: random", size, task));
    return all;
  };
  beside_peers({"searches of few values", "subset_sum", problems(1, 26, 1, "search")}, {"baseline", "cub"});
  Strings many = problems(27, 42, 1, "search");
  append(many, problems(52, 56, 4, "search"));
  beside_peers({"searches of many values", "subset_sum", many}, {"cub"});
  beside_peers({"tables", "subset_sum", problems(10, 28, 2, "table")}, {"baseline"});
}

}  // namespace warpsweep::test
