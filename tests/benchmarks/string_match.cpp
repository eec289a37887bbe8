#include "benchmarks/race.hpp"
#include "support/families.hpp"

namespace warpsweep::test {
namespace {

Row tuned_on(const std::string& axes) {
  return Race("string_match", "variant: tuned, size: 1GiB, block: [128, 256], " + axes).best("tuned");
}

std::string axes_of(const RealText& text) {
  return fmt::format("text_file: '{}', pattern: {}", text.path.string(), text.word);
}

std::string repeated(const std::string& unit, std::size_t length) {
  std::string text;
  while (text.size() < length) text += unit;
  return text.substr(0, length);
}

}  // namespace

TEST_CASE("string_match: texts that pass the filter everywhere") {
  if (lacks_gpu()) return;
  const std::map<std::string, std::function<std::string(std::size_t)>> hard_texts{
      {"runs that are one byte too short",
       [](std::size_t length) {
         return fmt::format("text: {}b, pattern: {}", repeated("a", length - 1), repeated("a", length));
       }},
      {"a period that the pattern breaks near its end", [](std::size_t length) {
         return fmt::format("text: abaab, pattern: {}ab", repeated("abaab", length - 2));
       }}};
  for (const auto& [name, axes_for] : hard_texts) {
    std::vector<double> times;
    for (const std::size_t length : {253UL, 2048UL, 65533UL})
      times.push_back(number(tuned_on(axes_for(length)), "kernel_us"));
    report("string_match, " + name,
           fmt::format("{:.0f}, {:.0f} and {:.0f} us for patterns of 253, 2,048 and 65,533 bytes", times[0],
                       times[1], times[2]),
           "at most twice the first", std::max(times[1], times[2]) <= 2 * times[0]);
  }
}

TEST_CASE("string_match: beside the best public searches") {
  const std::string peers = environment_variable("WARPSWEEP_STRING_SEARCHES");
  if (peers.empty()) return skip("needs WARPSWEEP_STRING_SEARCHES");
  if (lacks_gpu()) return;
  const Sandbox box;
  for (const RealText& text : real_texts(box)) {
    const Rows rows = timed(
        "plugin: string_match\nmeasure: {max_time: 200ms}\naxes: {variant: [tuned, cpu], size: 1GiB, memory: "
        "[pinned, zero-copy], " +
        axes_of(text) + "}");
    const double on_device = number(only(rows, {{"memory", "pinned"}}), "kernel_us");
    const double from_host = std::min(number(only(rows, {{"memory", "pinned"}}), "total_us"),
                                      number(only(rows, {{"memory", "zero-copy"}}), "total_us"));
    report("string_match " + text.name,
           fmt::format("tuned {:.0f} us, or {:.0f} us from host memory; cpu {:.0f} us", on_device, from_host,
                       number(only(rows, {{"variant", "cpu"}}), "kernel_us")));
    const Result result = box.execute({peers, text.path, text.word, std::to_string(1 << 30)});
    REQUIRE_STATUS(result, 0);
    for (const std::string& line : split(result.out, '\n')) {
      const Strings words = split(line);
      const double us = 1e6 * std::stod(words.at(1));
      CHECK("matches=" + words.at(2) == rows[0]["answer"]);
      report(fmt::format("string_match {}, {}", text.name, words[0]),
             fmt::format("{:.0f} us: {:.1f} times tuned's kernel, and {:.2f} times its total", us,
                         us / on_device, us / from_host));
    }
  }
}

}  // namespace warpsweep::test
