#include "model/hash.hpp"

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace warpsweep {

Hash& Hash::add(std::string_view text) {
  state_ = XXH3_64bits_withSeed(text.data(), text.size(), state_);
  return *this;
}

std::string Hash::text(char letter) const { return fmt::format("{}{:016x}", letter, state_); }

std::string CodeHash::text(char letter) const {
  const std::string start(code_part(code.text(letter)));
  return machine.text(letter).replace(0, start.size(), start);
}

}  // namespace warpsweep
