#include "model/text.hpp"

#include <fmt/ranges.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/utf.hpp>
#include <cctype>

namespace warpsweep {
namespace {

std::string folded(std::string_view name) {
  std::string result = lower(name);
  std::erase_if(result, [](char c) { return c == '-' || c == '_'; });
  return result;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replaced = diagonal + (c == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

// Whether `typed` has the first letter of `name` and some of the others in order, as in "cols" for "columns".
bool abbreviates(std::string_view typed, std::string_view name) {
  if (typed.size() < 3 || !name.starts_with(typed[0])) return false;
  for (const char letter : name) {
    if (typed.starts_with(letter)) typed.remove_prefix(1);
  }
  return typed.empty();
}

}  // namespace

std::optional<std::size_t> find_name(const Strings& names, std::string_view typed) {
  if (const auto exact = std::ranges::find(names, typed); exact != names.end()) return exact - names.begin();
  if (typed.empty()) return std::nullopt;  // As in most cells of some columns, which must stay quick.
  const auto alike = [key = folded(typed)](const std::string& name) { return folded(name) == key; };
  if (std::ranges::count_if(names, alike) != 1) return std::nullopt;
  return std::ranges::find_if(names, alike) - names.begin();
}

std::optional<std::string> nearest_name(const Strings& names, std::string_view typed) {
  if (names.empty()) return std::nullopt;
  const std::string key = folded(typed.substr(0, 64));
  // An abbreviation counts as nearer than two edits, but not as near as one.
  const auto distance = [&](const std::string& name) {
    const auto edits = static_cast<double>(edit_distance(key, folded(name)));
    return abbreviates(key, folded(name)) ? std::min(edits, 1.5) : edits;
  };
  const std::string& nearest = *std::ranges::min_element(names, {}, distance);
  const std::size_t most_edits = 1 + nearest.size() / 3;
  return distance(nearest) <= static_cast<double>(most_edits) ? std::optional(nearest) : std::nullopt;
}

std::optional<std::string> did_you_mean(const Strings& names, std::string_view typed) {
  const std::optional<std::string> nearest = nearest_name(names, typed);
  return nearest ? std::optional(fmt::format("did you mean '{}'?", *nearest)) : std::nullopt;
}

std::string suggest(const Strings& names, std::string_view typed) {
  if (auto question = did_you_mean(names, typed)) return *question;
  return names.empty() ? "there are none" : "choose from " + join(names);
}

bool contains(const Strings& names, std::string_view name) { return index_of(names, name) < names.size(); }

void add_missing(Strings& names, const Strings& more) {
  for (const std::string& name : more) {
    if (!contains(names, name)) names.push_back(name);
  }
}

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  if (!text.empty()) boost::split(parts, text, [=](char c) { return c == separator; });
  std::erase(parts, "");
  return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string_view trim(std::string_view text) {
  return boost::trim_copy_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
}

std::string_view without_bom(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string lower(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::size_t printable_length(std::string_view text) {
  const char* next = text.data();
  const auto code = boost::locale::utf::utf_traits<char>::decode(next, text.data() + text.size());
  const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  return control || code > 0x10FFFF ? 0 : static_cast<std::size_t>(next - text.data());
}

std::string printable(std::string_view text, std::size_t limit) {
  std::string result;
  while (!text.empty()) {
    if (result.size() >= limit) return result + "...";
    const std::size_t length = printable_length(text);
    result +=
        length != 0 ? text.substr(0, length) : fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string quote(std::string_view text) { return "'" + printable(text, 120) + "'"; }

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.4g} {}", bytes, units.at(unit));
}

}  // namespace warpsweep
