#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpsweep {

// A 64-bit XXH3 hash of a sequence of texts. Results files store these, so the method cannot change.
class Hash {
 public:
  Hash& add(std::string_view text);

  std::uint64_t value() const { return state_; }
  // Sixteen hex digits after a letter, which keeps any program from reading it as a number.
  std::string text(char letter) const;

  static constexpr std::size_t text_length = 17;

 private:
  std::uint64_t state_ = 0;
};

// A hash in two parts. Its last four digits cover what the machine supplies: the compiler, and the system's
// headers and libraries. So a login node, which may have others, can still tell whether the user's code has
// changed.
struct CodeHash {
  Hash code, machine;

  std::string text(char letter) const;
};

inline std::string_view code_part(std::string_view hash) { return hash.substr(0, Hash::text_length - 4); }

}  // namespace warpsweep
