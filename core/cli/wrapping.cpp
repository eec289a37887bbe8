#include "cli/wrapping.hpp"

#include <fmt/format.h>

#include <boost/locale/utf.hpp>
#include <clocale>
#include <cwchar>

namespace warpsweep {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// Takes the first character off `text`, and returns its width.
std::size_t take_character(std::string_view& text) {
  const std::size_t length = std::max<std::size_t>(printable_length(text), 1);
  const char* start = text.data();
  text.remove_prefix(length);
  if (length == 1) return 1;
  // The program keeps the locale "C" for the sake of its numbers, and that one knows only ASCII.
  static auto* const unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const auto code = boost::locale::utf::utf_traits<char>::decode(start, start + length);
  auto* const usual = uselocale(unicode);
  const int width = wcwidth(static_cast<wchar_t>(code));
  uselocale(usual);
  return width < 0 ? 1 : static_cast<std::size_t>(width);
}

bool is_among_characters(char c, std::string_view characters) { return characters.find(c) != nowhere; }
bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

bool starts_with_unit(std::string_view text) {
  static const Strings units = split(
      "ns us \u00B5s ms s min h mJ J W MHz GHz GB/s TB/s GFLOP/s TFLOP/s byte bytes KiB MiB GiB TiB PiB EiB");
  return contains(units, text.substr(0, text.find_first_of(" ,;:.)")));
}

// The length of what `text` starts with and is best kept on one line: a word, with its unit if it is a
// number, or a `command`, or a [part of a synopsis] that is no longer than `width`.
std::size_t phrase_length(std::string_view text, std::size_t width) {
  std::size_t end = 0;
  if (const std::size_t open = text.find_first_of("` "); open != nowhere && text[open] == '`')
    end = text.find('`', open + 1);
  if (text.starts_with('[') && text.find(']') < width) end = text.find(']');
  end = text.find(' ', end == nowhere ? 0 : end);
  if (end != nowhere && is_decimal_digit(text[end - 1]) && starts_with_unit(text.substr(end + 1)))
    end = text.find(' ', end + 1);
  return std::min(end, text.size());
}

// Where to cut a phrase that is wider than a whole line, such as a C++ name: after punctuation if possible,
// and never in a number.
std::size_t cut_of(std::string_view phrase, std::size_t width) {
  if (phrase.find_first_of("`/") != nowhere) return phrase.size();
  const auto may_be_of_number = [](char c) { return is_among_characters(c, "0123456789.+-% "); };
  std::size_t after_punctuation = 0, anywhere = 0, used = 0;
  for (std::string_view rest = phrase; !rest.empty();) {
    const std::size_t place = phrase.size() - rest.size();
    if (place != 0 && is_among_characters(phrase[place - 1], ",;:=_|(<") && rest[0] != ':') {
      after_punctuation = place;
    } else if (place != 0 && !may_be_of_number(phrase[place - 1]) && !may_be_of_number(rest[0])) {
      anywhere = place;
    }
    used += take_character(rest);
    if (used > width && after_punctuation + anywhere != 0)
      return after_punctuation != 0 ? after_punctuation : anywhere;
  }
  return phrase.size();
}

}  // namespace

std::size_t width_of(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return text.size();
  std::size_t width = 0;
  while (!text.empty()) width += take_character(text);
  return width;
}

std::size_t widest(const Strings& texts) {
  std::size_t width = 0;
  for (const std::string& text : texts) width = std::max(width, width_of(text));
  return width;
}

Strings wrap(std::string_view text, std::size_t width, std::size_t hang) {
  Strings lines(1);
  std::size_t used = 0;
  for (std::size_t gap = 0; (gap = text.find_first_not_of(' ')) != nowhere;) {
    text.remove_prefix(gap);
    std::string_view phrase = text.substr(0, phrase_length(text, width - std::min(width, hang)));
    if (used != 0 && used + gap + width_of(phrase) > width) {
      lines.emplace_back();
      used = 0;
      gap = hang;
    }
    const std::size_t room = width - std::min(width, used + gap);
    const bool is_cut = width_of(phrase) > room;
    if (is_cut) phrase = phrase.substr(0, cut_of(phrase, room));
    lines.back().append(gap, ' ').append(phrase);
    used = is_cut ? width + 1 : used + gap + width_of(phrase);
    text.remove_prefix(phrase.size());
  }
  return lines;
}

std::string wrap_prose(std::string_view line, std::size_t width) {
  if (width_of(line) <= width) return std::string(line);
  return join(wrap(line, width, std::min(line.find_first_not_of(' '), width / 2) + 2), "\n");
}

std::string list_definitions(const Definitions& definitions, std::size_t width, std::string_view indent) {
  constexpr std::size_t least_room = 24;
  const std::size_t beside =
      indent.size() + widest(each_of(definitions, &Definitions::value_type::first)) + 2;
  const std::size_t room = width - std::min(width, beside);
  std::string text;
  for (const auto& [term, meaning] : definitions) {
    const std::string start = std::string(indent) + term;
    const Strings lines = wrap(meaning, room);
    if (room >= std::min(least_room, width_of(meaning)) && widest(lines) <= room) {
      text += start + std::string(beside - width_of(start), ' ') +
              join(lines, "\n" + std::string(beside, ' ')) + "\n";
    } else {
      const std::string under = fmt::format("{}    {}", indent, meaning);
      text += fmt::format("{}\n{}\n", wrap_prose(start, width),
                          join(wrap(under, width, indent.size() + 4), "\n"));
    }
  }
  return text;
}

}  // namespace warpsweep
