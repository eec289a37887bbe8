#include "cli/help.hpp"

#include "cli/screen.hpp"
#include "cli/wrapping.hpp"

namespace warpsweep {
namespace {

// Longer lines are hard to read, however wide the window is.
std::size_t help_width(int descriptor) {
  constexpr std::size_t usual = 100;
  const std::optional<Screen> screen = Screen::of(descriptor);
  return screen ? std::min(screen->width, usual) : usual;
}

std::string paragraphs(std::string_view text, std::size_t width, std::size_t hang = 0) {
  std::string all;
  for (const std::string& line : split(text, '\n')) all += join(wrap(line, width, hang), "\n") + "\n";
  return all;
}

std::string page_of(std::string_view synopsis, std::string_view job, const Definitions& entries,
                    std::size_t width) {
  constexpr std::string_view lead = "usage: ";
  return fmt::format("{}\n{}\n{}", paragraphs(fmt::format("{}{}", lead, synopsis), width, lead.size()),
                     paragraphs(job, width), list_definitions(entries, width, "  "));
}

}  // namespace

std::string help_page(const Usage& usage, int descriptor) {
  const Definitions options = each_of(usage.options, [](const Usage::Option& each) {
    const std::string names =
        each.letter.empty() ? each.name : fmt::format("{} [ {} ]", each.letter, each.name);
    return std::pair(each.shape.empty() ? names : names + " " + each.shape, each.help);
  });
  return page_of(usage.synopsis, usage.job, options, help_width(descriptor));
}

std::string help_page(const Program& program, int descriptor) {
  Definitions commands;
  for (const Subcommand& each : program.shown_commands()) commands.emplace_back(each.name, each.job);
  const std::size_t width = help_width(descriptor);
  return page_of(program.name + " COMMAND [OPTIONS]", program.job, commands, width) + "\n" +
         paragraphs(fmt::format("`{} COMMAND --help` shows a command's options.", program.name), width);
}

}  // namespace warpsweep
