#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "model/text.hpp"

namespace warpsweep {

// One command's options. Each is stored in the variable that it is declared with.
class Options {
 public:
  Options(std::string synopsis, std::string job);
  Options(const Options&) = delete;
  Options& operator=(const Options&) = delete;
  ~Options();

  void flag(const char* name, bool& target, const char* help);
  void value(const char* name, const char* shape, std::string& target, const char* help);
  // For an option where an empty value, as from an unset shell variable, must not pass for none.
  void value(const char* name, const char* shape, std::optional<std::string>& target, const char* help);
  void repeated(const char* name, const char* shape, Strings& target, const char* help);

  // Returns the words that are no options, or nothing if the help was asked for and has been printed.
  // Throws InputError.
  std::optional<Strings> parse(const Strings& words, std::size_t minimum, std::size_t maximum);

 private:
  struct Description;

  std::string synopsis_, job_;
  std::unique_ptr<Description> description_;
};

// The value of an option that counts something. Throws InputError.
std::size_t count_in(const std::string& typed, const char* option);

}  // namespace warpsweep
