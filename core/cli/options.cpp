#include "cli/options.hpp"

#include "model/error.hpp"

namespace warpsweep {

namespace po = boost::program_options;

void Options::declare(const char* name, const char* shape, const po::value_semantic* semantic,
                      const std::string& help) {
  described_.add_options()(name, semantic);
  const Strings names = split(name, ',');
  usage_.options.push_back({"--" + names[0], names.size() > 1 ? "-" + names[1] : "", shape, help});
}

Strings Options::parse(const Strings& words, std::size_t minimum, std::size_t maximum) {
  declare("help,h", "", po::bool_switch(), "show this help");
  const std::string& synopsis = usage_.synopsis;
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
    throw InputError("unknown option {}; {}\nusage: {}", quote(error.get_option_name()),
                     suggest(names_of(usage_.options), error.get_option_name()), synopsis);
  } catch (const po::error& error) {
    throw InputError("{}\nusage: {}", error.what(), synopsis);
  }
  if (values["help"].as<bool>()) throw Usage(usage_);
  if (rest.size() > maximum)
    throw InputError("unexpected argument {}\nusage: {}", quote(rest[maximum]), synopsis);
  if (rest.size() < minimum) throw InputError("an argument is missing\nusage: {}", synopsis);
  return rest;
}

std::size_t count_in(const std::string& typed, const char* option) {
  const auto count = parse<std::size_t>(trim(typed));
  if (!count || *count == 0)
    throw InputError("{} takes a whole number of 1 or more, not {}", option, quote(typed));
  return *count;
}

}  // namespace warpsweep
