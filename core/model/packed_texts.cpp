#include "model/packed_texts.hpp"

namespace warpsweep {

template <class Text>
void PackedTexts::pack(std::span<const Text> texts) {
  std::size_t filled = 0, length = 0;
  for (const Text& text : texts) {
    filled += text.empty() ? 0 : 1;
    length += text.size();
  }
  std::size_t bound = 2 * ((texts.size() + group_size - 1) / group_size);
  std::size_t byte = (bound + filled + 1) * sizeof(Word);
  words_.resize((byte + length + sizeof(Word) - 1) / sizeof(Word));

  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::size_t group = i / group_size;
    if (i % group_size == 0) words_[2 * group + 1] = static_cast<Word>(bound);
    if (texts[i].empty()) continue;
    words_[2 * group] |= Word{1} << (i % group_size);
    words_[bound++] = static_cast<Word>(byte);
    byte += texts[i].copy(reinterpret_cast<char*>(words_.data()) + byte, texts[i].size());
  }
  words_[bound] = static_cast<Word>(byte);
}

PackedTexts::PackedTexts(std::span<const std::string> texts) { pack(texts); }

PackedTexts::PackedTexts(std::span<const std::string_view> texts) { pack(texts); }

}  // namespace warpsweep
