#pragma once

#include <boost/program_options.hpp>

#include "model/text.hpp"

namespace warpsweep {

// Ends a command that was asked for its help, once that is printed.
struct HelpShown {};

// One command's options. Each is stored in the variable that it is declared with.
class Options {
 public:
  Options(std::string synopsis, std::string job) : synopsis_(std::move(synopsis)), job_(std::move(job)) {}

  void flag(const char* name, bool& target, const char* help) {
    described_.add_options()(name, boost::program_options::bool_switch(&target), help);
  }

  // An optional target tells an empty value, as from an unset shell variable, from none.
  template <class Target>
  void value(const char* name, const char* shape, Target& target, const char* help) {
    const auto store = [&target](const std::string& text) { target = text; };
    described_.add_options()(
        name, boost::program_options::value<std::string>()->value_name(shape)->notifier(store), help);
  }

  void repeated(const char* name, const char* shape, Strings& target, const char* help) {
    described_.add_options()(name, boost::program_options::value(&target)->value_name(shape), help);
  }

  // Returns the words that are no options. Throws HelpShown and InputError.
  Strings parse(const Strings& words, std::size_t minimum, std::size_t maximum);

 private:
  std::string synopsis_, job_;
  boost::program_options::options_description described_{100, 60};
};

// The value of an option that counts something. Throws InputError.
std::size_t count_in(const std::string& typed, const char* option);

}  // namespace warpsweep
