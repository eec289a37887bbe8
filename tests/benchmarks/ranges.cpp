// Walks each family's whole range of inputs, and reports where `tuned` does worst: beside the other variants,
// beside itself in the earlier releases, and beside the limit of the memory.
#include <cmath>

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

class Walk {
 public:
  Walk(std::string name, std::string family, const Strings& peers, Strings problems)
      : name_(std::move(name)), family_(std::move(family)), problems_(std::move(problems)) {
    Strings variants = peers;
    variants.emplace_back("tuned");
    const Rows rows = measured(family_, variants, problems_);
    tuned_ = where(rows, {{"variant", "tuned"}});
    REQUIRE(tuned_.size() == problems_.size());
    for (const std::string& peer : peers) report_beside(peer, where(rows, {{"variant", peer}}));
  }

  // A release's plugin runs in this build's worker, and so gets both kinds of time.
  void beside_releases() const {
    for (const auto& [release, variable] :
         Cells{{"1.0", "WARPSWEEP_FIRST_RELEASE"}, {"1.1", "WARPSWEEP_RELEASE"}}) {
      const fs::path executable = environment_variable(variable.c_str());
      if (executable.empty()) {
        skip("the comparison needs " + variable);
        continue;
      }
      const fs::path library =
          executable.parent_path().parent_path() / "lib/warpsweep/plugins" / (family_ + ".so");
      const Rows rows = measured(library, {"tuned"}, problems_);
      CHECK(column(rows, "answer") == column(tuned_, "answer"));
      report_beside("release " + release, rows);
    }
  }

  // `limit_us` is the least time of a row, if its time is of the given kind.
  void beside_limit(const std::string& limit, int least_pct,
                    const std::function<double(const Row&, std::string_view)>& limit_us) const {
    for (std::string_view time : both_times) {
      const auto shares =
          each_of(tuned_, [&](const Row& row) { return 100 * limit_us(row, time) / number(row, time); });
      const auto worst = static_cast<std::size_t>(std::ranges::min_element(shares) - shares.begin());
      report(fmt::format("{}, {}, beside {}", name_, kind_of(time), limit),
             fmt::format("{:.1f}% at worst, with {} us at {}; the median of {} is {:.1f}%", shares[worst],
                         tuned_[worst][time], label(worst), shares.size(), median(shares)),
             fmt::format("{}%", least_pct), shares[worst] >= least_pct);
    }
  }

 private:
  std::string label(std::size_t point) const { return problems_[point].substr(0, 60); }

  void report_beside(const std::string& peer, const Rows& theirs) const {
    REQUIRE(theirs.size() == tuned_.size());
    for (std::string_view time : both_times) {
      const auto ratios = each_of(indices(0, tuned_.size()), [&](std::size_t i) {
        return number(tuned_[i], time) / number(theirs[i], time);
      });
      const auto worst = static_cast<std::size_t>(std::ranges::max_element(ratios) - ratios.begin());
      report(fmt::format("{}, {}, over {}", name_, kind_of(time), peer),
             fmt::format("{:.3f} at worst, with {} us at {}; {} of {} over 1.05; {:.3f} at best",
                         ratios[worst], tuned_[worst][time], label(worst),
                         std::ranges::count_if(ratios, [](double ratio) { return ratio > 1.05; }),
                         ratios.size(), std::ranges::min(ratios)),
             "1.05", ratios[worst] <= 1.05);
    }
  }

  std::string name_, family_;
  Strings problems_;
  Rows tuned_;
};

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
auto plain(const std::string& kernel) {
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
  const auto read = plain("read");
  Walk("a rare word", "string_match", {}, {"size: 1GiB"}).beside_limit("a plain read", 93, read);
  Walk("18 bytes in DNA", "string_match", {}, {"size: 1GiB, corpus: dna, " + pattern_of(18, "ACGT")})
      .beside_limit("a plain read", 90, read);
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
  Walk("string_match's densities", "string_match", {}, problems("1GiB"))
      .beside_limit("the ceiling", 70, ceiling_us);
  Walk("string_match's densities", "string_match", {"baseline", "cub"}, problems("128MiB")).beside_releases();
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
  Walk("string_match's patterns", "string_match", {"baseline", "cub"}, problems).beside_releases();
}

TEST_CASE("ranges: mangle's keys") {
  if (lacks_gpu()) return;
  const auto copy = plain("copy");
  const auto problems = [](const char* size) {
    std::mt19937_64 random(1);
    return each_of(indices(0, 30),
                   [&](std::size_t) { return fmt::format("key: {}, size: {}", random() >> 1, size); });
  };
  Walk("a near key", "mangle", {}, {"key: 1000, size: 1GiB"}).beside_limit("a copy", 95, copy);
  Walk("the default key", "mangle", {}, {"size: 1GiB"}).beside_limit("a copy", 95, copy);
  Walk("mangle's keys", "mangle", {}, problems("1GiB")).beside_limit("a copy", 95, copy);
  Walk("mangle's keys", "mangle", {"baseline"}, problems("256MiB")).beside_releases();
}

TEST_CASE("ranges: the sizes of the texts") {
  if (lacks_gpu()) return;
  Walk("string_match's sizes", "string_match", {"baseline", "cub"}, powers_of_two(10, 30, 1))
      .beside_releases();
  Walk("mangle's sizes", "mangle", {"baseline"}, powers_of_two(10, 30, 1)).beside_releases();
}

TEST_CASE("ranges: the sizes of array_sum and bitmap") {
  if (lacks_gpu()) return;
  Walk("array_sum's sizes", "array_sum", {"baseline", "cub"}, powers_of_two(10, 28, 1)).beside_releases();
  for (const std::string op : {"and", "scan"})
    Walk("bitmap's sizes of " + op, "bitmap", {"baseline", "cub"}, powers_of_two(10, 32, 2, ", op: " + op))
        .beside_releases();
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
  Walk("searches of few values", "subset_sum", {"baseline", "cub"}, problems(1, 26, 1, "search"))
      .beside_releases();
  Strings many = problems(27, 42, 1, "search");
  append(many, problems(52, 56, 4, "search"));
  Walk("searches of many values", "subset_sum", {"cub"}, many).beside_releases();
  Walk("tables", "subset_sum", {"baseline"}, problems(10, 28, 2, "table")).beside_releases();
}

}  // namespace warpsweep::test
