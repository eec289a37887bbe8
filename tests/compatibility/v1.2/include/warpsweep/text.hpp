// A text as a plugin's input: typed in the sweep, read from a file, or generated.
#pragma once

#include <algorithm>
#include <cstring>
#include <iterator>

#include "warpsweep/plugin.hpp"

namespace warpsweep {

enum class Corpus : std::uint8_t { words, dna, random, repeat };

namespace detail {

// Each page has its own random stream, so a text is the start of every longer one with its seed.
constexpr std::size_t text_page = 4096;

inline void write_words(Span<std::uint8_t> page, std::uint64_t key) {
  static constexpr char words[][12] = {
      "the",    "of",      "and",    "to",      "a",      "in",     "is",      "that",
      "it",     "was",     "for",    "on",      "with",   "as",     "they",    "at",
      "from",   "this",    "have",   "or",      "by",     "not",    "what",    "when",
      "there",  "which",   "about",  "would",   "people", "water",  "number",  "sound",
      "place",  "little",  "around", "follow",  "change", "light",  "picture", "animal",
      "world",  "school",  "answer", "study",   "plant",  "river",  "example", "paper",
      "music",  "science", "simple", "several", "island", "quick",  "machine", "memory",
      "signal", "journey", "window", "frozen",  "ships",  "summer", "city.\n", "time,"};
  char text[text_page + sizeof(words[0])];
  for (std::size_t length = 0, turn = 0; length < page.size(); ++turn) {
    const auto& word = words[random_bits(key, turn) % std::size(words)];
    std::memcpy(text + length, word, sizeof(word));
    length += std::strlen(word);
    text[length++] = ' ';
  }
  std::memcpy(page.data(), text, page.size());
}

inline void write_page(Corpus corpus, Span<std::uint8_t> page, std::uint64_t key) {
  if (corpus == Corpus::words) return write_words(page, key);
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < page.size(); ++i, bits >>= 8) {
    if (i % 8 == 0) bits = random_bits(key, i / 8);
    page[i] = corpus == Corpus::repeat ? 'a'
              : corpus == Corpus::dna  ? "ACGT"[bits % 4]
                                       : static_cast<std::uint8_t>(bits);
  }
}

}  // namespace detail

// Declares `size` in bytes, the parameters `text`, `text_file` and `corpus`, and the input that they fill.
// The plugin's resolve must call this one's.
struct TextInput {
  TextInput(Plugin& plugin, const char* buffer_name)
      : size(plugin.size("bytes", 1).without_default().derived()),
        literal(plugin.text("text", "", "the text itself")),
        file(plugin.file("text_file", "a file of any bytes")),
        corpus(plugin
                   .choice<Corpus>("corpus", {"words", "dna", "random", "repeat"},
                                   "a generated text; words if no text is given")
                   .without_default()
                   .derived()),
        bytes(plugin.input<std::uint8_t>(buffer_name, size).from(file)) {
    bytes.fill([source = *this](const Host& at, Span<std::uint8_t> data) { source.fill(at, data); });
  }

  // The size defaults to the given text's, which is otherwise cut or repeated.
  void resolve(const Resolve& at) const {
    constexpr std::size_t generated_size = 1 << 24;
    const int sources = (at.has(literal) ? 1 : 0) + (at.has(file) ? 1 : 0) + (at.has(corpus) ? 1 : 0);
    if (sources > 1) fail("the text has two sources; give only one of text, text_file and corpus");
    if (sources == 0) at.set(corpus, Corpus::words);
    at.set_default(size, at.has(file)      ? at[bytes].size()
                         : at.has(literal) ? at[literal].size()
                                           : generated_size);
    at.set_length(bytes, at[size]);
    at.set_items(static_cast<double>(at[size]));
  }

  // The buffer's fill, for a plugin whose own fill adds to it.
  void fill(const Host& at, Span<std::uint8_t> data) const {
    if (at.has(literal)) {
      at.parallel_for(data.size(),
                      [=, text = at[literal]](std::size_t i) { data[i] = text[i % text.size()]; });
      return;
    }
    const auto write = [=, kind = at[corpus], key = at.random_key(0)](std::size_t page) {
      const std::size_t first = page * detail::text_page;
      detail::write_page(kind, data.subspan(first, std::min(detail::text_page, data.size() - first)),
                         random_bits(key, page));
    };
    at.parallel_for(divide_up(data.size(), detail::text_page), write, 16);
  }

  Parameter<std::size_t> size;
  Parameter<Text> literal;
  Parameter<File> file;
  Parameter<Corpus> corpus;
  Input<std::uint8_t> bytes;
};

}  // namespace warpsweep
