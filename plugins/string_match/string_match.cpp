// Declares the family. The variants are in cpu.cpp, baseline.cu, cub.cu and tuned.cu.
#include <charconv>
#include <warpsweep/text.hpp>

#include "job.hpp"

namespace {

using string_match::Byte;
using warpsweep::Corpus;
using warpsweep::Gpu;
using warpsweep::Host;
using warpsweep::Span;
using warpsweep::Text;

constexpr std::size_t longest_pattern = 65536;
std::vector<Byte> from_hex(Text hex) {
  std::vector<Byte> bytes;
  for (; hex.find_first_not_of(' ') != Text::npos; hex.remove_prefix(2)) {
    hex.remove_prefix(hex.find_first_not_of(' '));
    if (hex.size() < 2 ||
        std::from_chars(hex.data(), hex.data() + 2, bytes.emplace_back(), 16).ptr != hex.data() + 2) {
      warpsweep::fail("pattern_hex must be pairs of hexadecimal digits, such as 00ff41");
    }
  }
  return bytes;
}

// One copy at a random place in each of equal slots, so that none overwrites another.
void plant(const Host& at, Span<Byte> text, const std::vector<Byte>& pattern, std::size_t per_mebibyte) {
  const std::size_t copies = std::min(text.size() * per_mebibyte >> 20, text.size() / pattern.size());
  at.parallel_for(copies, [&, key = at.random_key(1)](std::size_t i) {
    const auto slot = [&](std::size_t index) {
      return static_cast<std::size_t>(__uint128_t{text.size()} * index / copies);
    };
    const std::size_t room = slot(i + 1) - slot(i) - pattern.size();
    std::ranges::copy(pattern, &text[slot(i) + warpsweep::random_bits(key, i) % (room + 1)]);
  });
}

}  // namespace

WARPSWEEP_PLUGIN(string_match, "every position of a pattern in a text") {
  const warpsweep::TextInput text(plugin, "text");
  auto typed = plugin.text("pattern", "", "1 to 65536 bytes; ipsum if none is given").derived();
  auto hex = plugin.text("pattern_hex", "", "the pattern as any bytes, in hexadecimal");
  auto planted =
      plugin.parameter<std::size_t>("planted", 100, "copies of the pattern in each MiB of generated text")
          .range(0, 1 << 20)
          .derived();

  const auto pattern_bytes = [=](const warpsweep::View& at) {
    return at.has(hex) ? from_hex(at[hex]) : std::vector<Byte>(at[typed].begin(), at[typed].end());
  };
  text.bytes.fill([=](const Host& at, Span<Byte> data) {
    text.fill(at, data);
    if (at.has(planted)) plant(at, data, pattern_bytes(at), at[planted]);
  });
  auto pattern = plugin.input<Byte>("pattern").resident().fill(
      [=](const Host& at, Span<Byte> data) { std::ranges::copy(pattern_bytes(at), data.begin()); });
  auto count = plugin.output<std::uint64_t>("count", 1).resident();
  auto positions = plugin.output<string_match::Position>("positions").used(count);

  const auto job = [=](const warpsweep::View& at) {
    return string_match::Job{at[text.bytes], at[pattern], at[positions], at[count].data()};
  };
  positions.length_after_fill([=](const Host& at) { return count_matches(at, job(at)); });

  plugin.resolve([=](const warpsweep::Resolve& at) {
    text.resolve(at);
    if (!at.has(text.corpus) || at[text.corpus] == Corpus::repeat) at.clear(planted);
    if (at.has(hex) && at.has(typed)) warpsweep::fail("give pattern or pattern_hex, not both");
    if (!at.has(hex)) at.set_default(typed, "ipsum");
    at.set_length(pattern, pattern_bytes(at).size());
    if (at[pattern].empty() || at[pattern].size() > longest_pattern) {
      warpsweep::fail("the pattern has " + std::to_string(at[pattern].size()) +
                      " bytes, and may have 1 to 65536");
    }
  });
  plugin.reference([=](const Host& at) { run_reference(at, job(at)); });
  plugin.answer([=](const Host& at) { return "matches=" + std::to_string(at[count][0]); });

  const auto tuned = [=](const Gpu& at) {
    const std::vector<Byte> bytes = pattern_bytes(at);
    return prepare_tuned(at, job(at), {bytes.data(), bytes.size()});
  };
  plugin.gpu_variant("baseline", [=](const Gpu& at) { run_baseline(at, job(at)); })
      .any_order(positions)
      .help("a position a thread, appended with an atomic");
  plugin.gpu_variant("tuned", tuned)
      .help("marks the matches in one pass, by a filter and a comparison, and then lists them");
  plugin.gpu_variant("cub", [=](const Gpu& at) { return prepare_cub(at, job(at)); })
      .own_block()
      .help("cub::DeviceSelect::If");
  plugin.cpu_variant("cpu", [=](const Host& at) { return prepare_cpu(at, job(at)); })
      .help("memmem on all cores");
}
