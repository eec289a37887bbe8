#pragma once

#include <fmt/format.h>

#include <boost/core/noncopyable.hpp>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <utility>

namespace warpsweep {

// The base of a class that owns something, or that is pointed into.
using Immovable = boost::noncopyable;

enum class ExitStatus : std::uint8_t { fine = 0, bad_rows = 1, bad_input = 2, machine = 3 };

// Ends a command. The message is for the user.
class Error : public std::runtime_error {
 public:
  template <class... Arguments>
  Error(ExitStatus status, fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)), status_(status) {}

  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

template <ExitStatus kind>
struct ErrorOf : Error {
  template <class... Arguments>
  explicit ErrorOf(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : Error(kind, format, std::forward<Arguments>(arguments)...) {}
};

using InputError = ErrorOf<ExitStatus::bad_input>;  // The user can mend it by changing what they gave.

// No GPU, a full disk, an output in use.
struct MachineError : ErrorOf<ExitStatus::machine> {
  using ErrorOf::ErrorOf;

  // Marks a fault of the GPU that may pass by itself.
  MachineError passing_if(bool condition) {
    may_pass = condition;
    return *this;
  }

  bool may_pass = false;
};

// Errors whose lines each start with their place in a file, as a compiler's do.
struct LocatedError : InputError {
  using InputError::InputError;
};

// Takes a line for the user. Only core/cli prints, so the layers below it are handed one of these.
struct Notice : std::function<void(std::string_view)> {
  using function::function, function::operator();

  template <class First, class... Rest>
  void operator()(fmt::format_string<const First&, const Rest&...> format, const First& first,
                  const Rest&... rest) const {
    (*this)(fmt::format(format, first, rest...));
  }
};

}  // namespace warpsweep
