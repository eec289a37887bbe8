#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warpsweep {

// A fixed list of texts in one allocation, in which an empty text takes two bits.
class PackedTexts {
 public:
  explicit PackedTexts(std::span<const std::string> texts);
  explicit PackedTexts(std::span<const std::string_view> texts);

  std::string_view operator[](std::size_t position) const {
    const std::size_t group = position / group_size;
    const Word mask = words_[2 * group], bit = Word{1} << (position % group_size);
    if ((mask & bit) == 0) return "";
    const std::size_t bound = words_[2 * group + 1] + static_cast<Word>(std::popcount(mask & (bit - 1)));
    return {reinterpret_cast<const char*>(words_.data()) + words_[bound], words_[bound + 1] - words_[bound]};
  }

 private:
  using Word = std::uint32_t;
  static constexpr std::size_t group_size = 32;

  template <class Text>
  void pack(std::span<const Text> texts);

  // Three parts follow each other:
  // - Two words for each group of texts: a mask with a bit set for each text that is not empty, and the index
  //   of the group's first bound.
  // - The bounds, as byte offsets into words_: the start of each text that is not empty, and then the end of
  //   the last.
  // - The texts' bytes.
  std::vector<Word> words_;
};

}  // namespace warpsweep
