#pragma once

#include <boost/program_options.hpp>

#include "model/text.hpp"

namespace warpsweep {

// What a command takes. A command that is asked for its help throws this before it does anything, and both
// the help and the shells' completion are made of it.
//
// The shape of a value or of an argument says what completes it. It has alternatives between bars, of which
// a lowercase word stands for itself, X.csv for a file with that ending, FILE for any file, and DIR or FOLDER
// for a folder.
struct Usage {
  struct Option {
    std::string name, letter;  // "--output" and "-o". Few have a letter.
    std::string shape;         // Empty for a flag.
    std::string help;
    Strings items;  // For a list with commas, what may be in it.
  };

  std::string synopsis, job;
  std::vector<Option> options;
};

// One command's options. Each is stored in the variable that it is declared with.
class Options {
 public:
  Options(std::string synopsis, std::string job) : usage_{std::move(synopsis), std::move(job)} {}

  void flag(const char* name, bool& target, const std::string& help) {
    declare(name, "", boost::program_options::bool_switch(&target), help);
  }

  // An optional target tells an empty value, as from an unset shell variable, from none.
  template <class Target>
  void value(const char* name, const char* shape, Target& target, const std::string& help) {
    const auto store = [&target](const std::string& text) { target = text; };
    declare(name, shape, boost::program_options::value<std::string>()->notifier(store), help);
  }

  // A value that has some of `items`, with commas between them.
  void list(const char* name, const Strings& items, std::string& target, const std::string& help) {
    value(name, "LIST", target, help + ": any of " + join(items, ","));
    usage_.options.back().items = items;
  }

  void repeated(const char* name, const char* shape, Strings& target, const std::string& help) {
    declare(name, shape, boost::program_options::value(&target), help);
  }

  // Returns the words that are no options. Throws InputError, and for --help the Usage.
  Strings parse(const Strings& words, std::size_t minimum, std::size_t maximum);

 private:
  // `name` is "output,o" for an option with a letter.
  void declare(const char* name, const char* shape, const boost::program_options::value_semantic* semantic,
               const std::string& help);

  Usage usage_;
  boost::program_options::options_description described_;
};

// The value of an option that counts something. Throws InputError.
std::size_t count_in(const std::string& typed, const char* option);

}  // namespace warpsweep
