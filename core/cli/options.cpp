#include "cli/options.hpp"

#include <boost/program_options.hpp>
#include <sstream>

#include "cli/console.hpp"
#include "model/error.hpp"

namespace warpsweep {

namespace po = boost::program_options;

struct Options::Description : po::options_description {
  Description() : po::options_description(100, 60) {}
};

Options::Options(std::string synopsis, std::string job)
    : synopsis_(std::move(synopsis)), job_(std::move(job)), description_(std::make_unique<Description>()) {}

Options::~Options() = default;

void Options::flag(const char* name, bool& target, const char* help) {
  description_->add_options()(name, po::bool_switch(&target), help);
}

void Options::value(const char* name, const char* shape, std::string& target, const char* help) {
  description_->add_options()(name, po::value(&target)->value_name(shape), help);
}

void Options::value(const char* name, const char* shape, std::optional<std::string>& target,
                    const char* help) {
  const auto store = [&target](const std::string& text) { target = text; };
  description_->add_options()(name, po::value<std::string>()->value_name(shape)->notifier(store), help);
}

void Options::repeated(const char* name, const char* shape, Strings& target, const char* help) {
  description_->add_options()(name, po::value(&target)->value_name(shape), help);
}

std::optional<Strings> Options::parse(const Strings& words, std::size_t minimum, std::size_t maximum) {
  description_->add_options()("help,h", "show this help");
  // No abbreviations: a later option could make one that a script uses ambiguous.
  constexpr int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  po::variables_map values;
  Strings rest;
  try {
    const po::parsed_options parsed =
        po::command_line_parser(words).options(*description_).style(style).run();
    rest = po::collect_unrecognized(parsed.options, po::include_positional);
    po::store(parsed, values);
    po::notify(values);
  } catch (const po::unknown_option& error) {
    Strings known;
    for (const auto& option : description_->options()) known.push_back("--" + option->long_name());
    throw InputError("unknown option {}; {}\nusage: {}", quote(error.get_option_name()),
                     suggest(known, error.get_option_name()), synopsis_);
  } catch (const po::error& error) {
    throw InputError("{}\nusage: {}", error.what(), synopsis_);
  }
  if (values.contains("help")) {
    std::ostringstream list;
    list << *description_;
    print(fmt::format("usage: {}\n\n{}\n\n{}", synopsis_, job_, list.str()));
    return std::nullopt;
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
