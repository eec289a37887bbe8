// Names as people type them, and numbers as text whatever the locale.
#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "model/ranges.hpp"

namespace warpsweep {

using Strings = std::vector<std::string>;
using NameSet = std::set<std::string, std::less<>>;

// The name that `typed` means: an exact match, else the only one that differs in case, '-' or '_' alone.
std::optional<std::size_t> find_name(const Strings& names, std::string_view typed);

// The name that is nearest to what was typed, if any is near.
std::optional<std::string> nearest_name(const Strings& names, std::string_view typed);
// "did you mean 'x'?", with that name.
std::optional<std::string> did_you_mean(const Strings& names, std::string_view typed);
// What did_you_mean() says, or the list of names if none is near.
std::string suggest(const Strings& names, std::string_view typed);

Strings names_of(const auto& things) {
  return each_of(things, [](const auto& thing) { return std::string(thing.name); });
}

// Null if none of the things has exactly this name.
auto* find_named(auto& things, std::string_view name) {
  return find_where(things, [&](const auto& thing) { return thing.name == name; });
}

bool contains(const Strings& names, std::string_view name);
inline bool has_text(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }
void add_missing(Strings& names, const Strings& more);  // Appends those that `names` lacks.
bool is_identifier(std::string_view text);
Strings split(std::string_view text, char separator = ' ');  // Leaves out empty parts.
std::string join(const Strings& parts, std::string_view separator = ", ");
std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string lower(std::string_view text);

// The length of the printable UTF-8 character that `text` starts with, or zero.
std::size_t printable_length(std::string_view text);
// `text` on one line that is safe for a terminal: other bytes become \xNN. Cut to about `limit` bytes.
std::string printable(std::string_view text, std::size_t limit = std::string::npos);
// A user's text in a message: printable, short, and in quotes.
std::string quote(std::string_view text);

std::string counted(std::size_t count, std::string_view noun);  // "1 row", "2 rows"
std::string format_bytes(double bytes);                         // "1.5 GiB"

template <class Number>
std::optional<Number> parse(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace warpsweep
