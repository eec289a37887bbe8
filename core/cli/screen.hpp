#pragma once

#include "model/text.hpp"

namespace warpsweep {

// The terminal that a stream goes to, and how text is shown on it.
struct Screen {
  std::size_t width;
  bool has_cursor;  // It can erase a line.
  bool has_colour;

  // Nothing for a pipe or a file. The window may be resized, so ask again for each text.
  static std::optional<Screen> of(int descriptor);

  // Text with each line wrapped, and its statuses in colour.
  std::string prose(std::string_view text) const;
  // The same, but what it quotes from another program is left as it is. That is whatever follows a line which
  // ends in a colon, and any line of code with a caret under it.
  std::string message(std::string_view text) const;
  // Text that fits already, with its statuses in colour.
  std::string painted(std::string_view text) const;
};

// Text whose other bytes that would steer a terminal are spelled out, while its lines and tabs stay.
std::string harmless(std::string_view text);

}  // namespace warpsweep
