#include "support/families.hpp"

namespace warpsweep::test {

void check_awkward_cases(const std::string& yaml, const Strings& options) {
  Strings all{"--set", "size=" + awkward_sizes};
  all.insert(all.end(), options.begin(), options.end());
  check_awkward_blocks(quick + yaml, all);
}

void check_awkward_blocks(const std::string& yaml, const Strings& options) {
  Strings all{"--set", "block=1,5,32,96,1024", "--set", "memory=global,pinned,zero-copy"};
  all.insert(all.end(), options.begin(), options.end());
  Rows rows = Sandbox().measure(yaml, 0, all);
  const Strings before = column(rows, "variant");
  std::erase_if(rows, [](const Row& row) {
    return row["status"] == "skipped" &&
           (row["message"].starts_with("needs a block of") || row["message"].starts_with("no CUB call"));
  });
  check_all(rows, "ok");
  const Strings after = column(rows, "variant");
  CHECK(std::set(before.begin(), before.end()) == std::set(after.begin(), after.end()));
}

std::vector<RealText> real_texts(const Sandbox& box) {
  std::vector<RealText> texts;
  for (const auto& [name, word, packed] :
       {std::tuple("dictionary", "language", "/usr/share/dictd/gcide.dict.dz"),
        std::tuple("genome", "GATTACAGC", "/usr/share/doc/bowtie/examples/genomes/NC_008253.fna.gz")}) {
    const std::string source = environment_variable("WARPSWEEP_SAMPLES") + packed;
    if (!fs::exists(source)) {
      skip("needs " + source);
      return {};
    }
    const char* script = R"(gzip -dc <"$1" >"$2" && LC_ALL=C grep -aoF "$3" "$2" | wc -l)";
    const Result result = box.execute({"sh", "-c", script, "-", source, name, word});
    REQUIRE_STATUS(result, 0);
    texts.push_back({name, word, box.path(name), "matches=" + std::string(trim(result.out))});
  }
  return texts;
}

std::string string_match_cases() {
  std::string yaml = quick + R"(
plugin: string_match
axes: {size: [1, 5, 2047, 2049, 2070, 600011]}
sweeps:
  - axes: {corpus: [words, dna, repeat], planted: 3000, pattern: [a, aa, the, ACA, aaaaa, aaaaaa, aaaaaaaaaaaaaaaaa, aaaaaaaaaaaabaaaa]}
  - axes: {corpus: random, planted: 20000, pattern_hex: ["00", "0000", "00ff80", "ff00ff00ff00ff00ff", "80 00 00 00 00 00 00"]}
  - axes: {text: "ab", pattern: [ab, ba, abababababababababa, abababababababababb]}
  - axes: {text: "abcdefgh", pattern: [abcdefghabcdefghabc, habcdefg]}
  - axes: {corpus: repeat, pattern: )" +
                     std::string(3000, 'a') + "}\n";
  // The filter of the first lies over 2 KiB into it. All but one byte of the others is everywhere.
  yaml +=
      fmt::format("  - axes: {{text: {}b, pattern: {}b}}\n", std::string(2900, 'a'), std::string(3000, 'a'));
  yaml += fmt::format("  - axes: {{text: {}b, pattern: [aaaaaaaab, baaaaaaaa, {}b]}}\n",
                      std::string(5000, 'a'), std::string(128, 'a'));
  // Texts and patterns of two letters with short periods make near misses and overlaps of every kind.
  std::mt19937_64 random(4);
  for (int trial = 0; trial < 40; ++trial) {
    std::string unit(1 + random() % 12, 'a');
    std::ranges::generate(unit, [&] { return "ab"[random() % 2]; });
    std::string text;
    while (text.size() < 1500) text += random() % 16 == 0 ? unit.substr(random() % unit.size()) + "a" : unit;
    const std::size_t length = 1 + random() % 70;
    yaml += fmt::format("  - axes: {{size: 10007, text: {}, pattern: {}}}\n", text,
                        text.substr(random() % 1000, length));
  }
  // Long patterns reach over the pieces of text that a GPU's warps take, and nearly match at many places.
  for (int trial = 0; trial < 12; ++trial) {
    std::string unit(1 + random() % (trial % 2 == 0 ? 9 : 200), 'a');
    std::ranges::generate(unit, [&] { return "ab"[random() % 2]; });
    std::string text;
    while (text.size() < 20'000) text += unit;
    for (int flaw = 0; flaw < trial % 4; ++flaw) text[random() % text.size()] = "abc"[random() % 3];
    yaml += fmt::format("  - axes: {{size: 100003, text: {}, pattern: {}}}\n", text,
                        text.substr(random() % 10'000, 100 + random() % 9000));
  }
  return yaml;
}

std::string subset_sum_cases() {
  std::string yaml = quick + R"(
plugin: subset_sum
sweeps:
  - axes: {task: [search, table], instance: [sequence, random], size: [1, 2, 3, 5, 12, 13, 14, 17], seed: [1, 2]}
  - axes: {task: [search, table], size: 19, target: [0, 1, 95, 190, 191, -1]}
  - axes: {values: [9223372036854775807, -9000000000000000000], target: [9223372036854775807, 223372036854775807, -9000000000000000000, 1]}
)";
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 42; ++trial) {
    // The last ones lie on both sides of the size at which the tuned search changes its method.
    const bool is_large = trial >= 30;
    Strings values(is_large ? 25 + trial % 4 : 1 + random() % 20);
    const int spread = trial % 3 == 0 ? 2 : trial % 3 == 1 ? 20 : 2000;
    std::ranges::generate(values, [&] {
      return std::to_string(static_cast<int>(random() % 4001) % (2 * spread + 1) - spread);
    });
    yaml += fmt::format("  - axes: {{task: [{}], values: [{}], target: [0, -3, 7, {}]}}\n",
                        is_large ? "search" : "search, table", join(values), spread);
  }
  return yaml;
}

}  // namespace warpsweep::test
