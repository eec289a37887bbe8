// Text as a terminal shows it: how wide it is, and where its lines may break.
#pragma once

#include "model/text.hpp"

namespace warpsweep {

// In display columns. A Chinese character takes two, and a combining accent none.
std::size_t width_of(std::string_view text);
std::size_t widest(const Strings& texts);

// Breaks one line at its spaces, into at least one. Those after the first start with `hang` spaces.
// A number is never cut, nor parted from its unit. A path and a `command` stay whole even if they are wider
// than `width`, because what a terminal folds by itself can still be copied as one line.
Strings wrap(std::string_view text, std::size_t width, std::size_t hang = 0);

// The same for a line that may be indented. What is left over goes a little further in.
std::string wrap_prose(std::string_view line, std::size_t width);

// Each term with its meaning beside it, or under it if the terms leave too little room.
using Definitions = std::vector<std::pair<std::string, std::string>>;
std::string list_definitions(const Definitions& definitions, std::size_t width, std::string_view indent = "");

}  // namespace warpsweep
