// Errors in a sweep file, each with its place, gathered so that all are reported at once.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "model/text.hpp"

namespace warpsweep {

constexpr std::size_t max_nesting = 32;  // Of YAML, and of the brackets of an expression.

// A copy that lasts as long as the program. Each node of a document has a Location, so they share their
// origin.
std::string_view lasting(std::string origin);

struct Location {
  std::string_view origin;  // A file's name, or a --set option. It is lasting().
  int line = 0;             // From 1. Zero in an option.
  int column = 0;

  bool is_in_option() const { return line == 0; }
  std::string text() const;
};

struct Mistake {
  Location where;
  std::string message;
  std::string meant = {};  // For a mistyped name, the one that the message suggests.
};

template <class... Arguments>
[[noreturn]] void refuse(const Location& where, fmt::format_string<Arguments...> format,
                         Arguments&&... arguments) {
  throw Mistake{where, fmt::format(format, std::forward<Arguments>(arguments)...)};
}

// Throws the Mistake of a name that is none of `names`. The message goes on to suggest one of them.
[[noreturn]] void refuse_name(const Location& where, std::string_view message, const Strings& names,
                              std::string_view typed);

class Mistakes {
 public:
  void add(Mistake mistake);
  template <class... Arguments>
  void add(const Location& where, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    add({where, fmt::format(format, std::forward<Arguments>(arguments)...)});
  }
  // How often a mistake has left something unread. What builds on that would only show false mistakes.
  std::size_t gaps() const { return gaps_; }

  // Runs `step`, and notes the Mistake that it throws. True if there was none.
  bool attempt(const auto& step) {
    try {
      step();
      return true;
    } catch (Mistake& mistake) {
      add(std::move(mistake));
      return false;
    }
  }

  // The same, but true only if the step has left no gap either.
  bool reads_whole(const auto& step) {
    const std::size_t earlier = gaps_;
    return attempt(step) && gaps_ == earlier;
  }

  // The name that `step` gives. A typo is noted, and taken for the name that was meant, so that it hides no
  // other mistake.
  std::string despite_typo(const auto& step) {
    try {
      return step();
    } catch (const Mistake& mistake) {
      if (mistake.meant.empty()) throw;
      note(mistake);
      return mistake.meant;
    }
  }

  // Throws them as one InputError, in the order of the file.
  void throw_if_any() const;

 private:
  void note(Mistake mistake);

  std::vector<Mistake> found_;
  std::size_t gaps_ = 0;
};

// Runs a step, and throws its Mistake as the error that a user sees.
void with_places(const auto& step) {
  Mistakes mistakes;
  mistakes.attempt(step);
  mistakes.throw_if_any();
}

}  // namespace warpsweep
