#include "cli/options.hpp"

#include <sstream>

#include "cli/console.hpp"

namespace warpsweep {

namespace po = boost::program_options;

Strings Options::parse(const Strings& words, std::size_t minimum, std::size_t maximum) {
  described_.add_options()("help,h", "show this help");
  // No abbreviations: a later option could make one that a script uses ambiguous.
  constexpr int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  po::variables_map values;
  Strings rest;
  try {
    const po::parsed_options parsed = po::command_line_parser(words).options(described_).style(style).run();
    rest = po::collect_unrecognized(parsed.options, po::include_positional);
    po::store(parsed, values);
    po::notify(values);
  } catch (const po::unknown_option& error) {
    const Strings known =
        each_of(described_.options(), [](const auto& each) { return "--" + each->long_name(); });
    throw InputError("unknown option {}; {}\nusage: {}", quote(error.get_option_name()),
                     suggest(known, error.get_option_name()), synopsis_);
  } catch (const po::error& error) {
    throw InputError("{}\nusage: {}", error.what(), synopsis_);
  }
  if (values.contains("help")) {
    std::ostringstream list;
    list << described_;
    print("usage: {}\n\n{}\n\n{}", synopsis_, job_, list.str());
    throw HelpShown{};
  }
  if (rest.size() > maximum)
    throw InputError("unexpected argument {}\nusage: {}", quote(rest[maximum]), synopsis_);
  if (rest.size() < minimum) throw InputError("an argument is missing\nusage: {}", synopsis_);
  return rest;
}

std::size_t count_in(const std::string& typed, const char* option) {
  const auto count = parse<std::size_t>(trim(typed));
  if (!count || *count == 0)
    throw InputError("{} takes a whole number of 1 or more, not {}", option, quote(typed));
  return *count;
}

}  // namespace warpsweep
