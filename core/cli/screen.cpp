#include "cli/screen.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <regex>

#include "cli/wrapping.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

Strings lines_with_blanks(std::string_view text) {
  Strings lines;
  boost::split(lines, text, [](char c) { return c == '\n'; });
  return lines;
}

// The statuses of rows, the verdicts on points, the kinds of message and Slurm's states, by their colours.
constexpr std::array<std::pair<int, const char*>, 3> status_colours{
    {{31, "wrong|failed|timeout|broken|changed|slower|lost|error|FAILED|TIMEOUT|NODE_FAIL|OUT_OF_MEMORY"},
     {32, "ok|faster|fixed|COMPLETED"},
     {33, "unchecked|unconfirmed|skipped|unclear|warning|CANCELLED|PREEMPTED"}}};

// Most are common words, so they count only where a status stands: at the start of a message or a row, after
// a colon or a count, or in brackets. Those in capitals also count in any cell.
std::string paint_statuses(std::string line) {
  static const auto patterns = each_of(status_colours, [](const auto& each) {
    return std::pair(
        std::regex(fmt::format(R"((^|: |  (?=[A-Z])|\(|\b[1-9]\d* )({})(?=$|[:,)]|  | \())", each.second)),
        fmt::format("$1\033[{}m$2\033[0m", each.first));
  });
  constexpr std::size_t longest = 1000;  // A regex recurses for each character that it repeats.
  if (line.size() > longest) return line;
  for (const auto& [pattern, coloured] : patterns) line = std::regex_replace(line, pattern, coloured);
  return line;
}

bool is_caret_line(std::string_view line) {
  return has_text(line, "^") && line.find_first_not_of(" \t^~|") == std::string_view::npos;
}

// A tab has no width of its own, so it could carry a line over the edge.
std::string fit_line(const std::string& line, const Screen& screen) {
  return screen.painted(wrap_prose(boost::replace_all_copy(line, "\t", "    "), screen.width));
}

}  // namespace

std::optional<Screen> Screen::of(int descriptor) {
  if (isatty(descriptor) == 0) return std::nullopt;
  winsize window{};
  std::size_t width = ioctl(descriptor, TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
  if (width == 0) width = parse<std::uint16_t>(environment_variable("COLUMNS")).value_or(0);
  const bool is_dumb = environment_variable("TERM") == "dumb";
  return Screen{width != 0 ? width : 80, !is_dumb, !is_dumb && environment_variable("NO_COLOR").empty()};
}

std::string Screen::prose(std::string_view text) const {
  return join(
      each_of(lines_with_blanks(harmless(text)), [&](const auto& line) { return fit_line(line, *this); }),
      "\n");
}

std::string Screen::message(std::string_view text) const {
  Strings lines = lines_with_blanks(harmless(text));
  // A list of a file's mistakes goes on after a quotation, with the file's name again.
  const std::string origin = lines[0].substr(0, lines[0].find(':') + 1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    is_quoted = is_quoted && !lines[i].starts_with(origin);
    if (is_quoted || is_caret_line(lines[i]) || (i + 1 < lines.size() && is_caret_line(lines[i + 1])))
      continue;
    is_quoted = lines[i].ends_with(':');
    lines[i] = fit_line(lines[i], *this);
  }
  return join(lines, "\n");
}

std::string Screen::painted(std::string_view text) const {
  return has_colour ? join(each_of(lines_with_blanks(text), paint_statuses), "\n") : std::string(text);
}

std::string harmless(std::string_view text) {
  std::string safe;
  for (std::size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = std::min(text.find_first_of("\n\t"), text.size());
    safe.append(printable(text.substr(0, end))).append(text.substr(end, 1));
  }
  return safe;
}

}  // namespace warpsweep
