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
};

template <class... Arguments>
[[noreturn]] void refuse(const Location& where, fmt::format_string<Arguments...> format,
                         Arguments&&... arguments) {
  throw Mistake{where, fmt::format(format, std::forward<Arguments>(arguments)...)};
}

class Mistakes {
 public:
  void add(Mistake mistake);
  template <class... Arguments>
  void add(const Location& where, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    add({where, fmt::format(format, std::forward<Arguments>(arguments)...)});
  }
  std::size_t count() const { return found_.size(); }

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

  // Throws them as one InputError, in the order of the file.
  void throw_if_any() const;

 private:
  std::vector<Mistake> found_;
};

// Runs a step, and throws its Mistake as the error that a user sees.
void with_places(const auto& step) {
  Mistakes mistakes;
  mistakes.attempt(step);
  mistakes.throw_if_any();
}

}  // namespace warpsweep
