#include "results/csv.hpp"

namespace warpsweep {
namespace {

// The byte that `text` starts by spelling as \xnn. A spelling that is never written, as in a user's C:\x64,
// is plain text.
std::optional<char> escaped_byte(std::string_view text) {
  unsigned char byte = 0;
  if (text.size() < 4 || !text.starts_with("\\x")) return std::nullopt;
  if (std::from_chars(&text[2], text.data() + 4, byte, 16).ptr != text.data() + 4) return std::nullopt;
  const bool is_ever_escaped = byte < ' ' || byte > '~' || byte == '\\';
  if (!is_ever_escaped || lower(text.substr(2, 2)) != text.substr(2, 2)) return std::nullopt;
  return static_cast<char>(byte);
}

// Text that starts with an apostrophe gets one more, so that reading can always drop the first.
bool needs_apostrophe(std::string_view cell) {
  const std::string_view start = cell.substr(std::min(cell.find_first_not_of(' '), cell.size()));
  if (start.empty() || std::string_view("=+-@'").find(start[0]) == std::string_view::npos) return false;
  const bool is_negative_number = cell.size() > 1 && cell[1] >= '0' && cell[1] <= '9' && parse<double>(cell);
  return !is_negative_number;
}

void append_cell(std::string& text, std::string_view cell) {
  const bool in_quotes = std::ranges::any_of(cell, [](char c) { return c == ',' || c == '"' || c == ';'; });
  if (in_quotes) text += '"';
  if (needs_apostrophe(cell)) text += '\'';
  const bool plain =
      std::ranges::all_of(cell, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
  if (plain) text += std::exchange(cell, {});
  while (!cell.empty()) {
    const std::size_t length = escaped_byte(cell) ? 0 : printable_length(cell);
    if (cell[0] == '"') text += '"';
    text +=
        length != 0 ? cell.substr(0, length) : fmt::format("\\x{:02x}", static_cast<unsigned char>(cell[0]));
    cell.remove_prefix(std::max<std::size_t>(length, 1));
  }
  if (in_quotes) text += '"';
}

void unescape(std::string& cell) {
  if (cell.starts_with('\'')) cell.erase(0, 1);
  if (!has_text(cell, "\\")) return;
  std::string plain;
  for (std::string_view rest = cell; !rest.empty();) {
    const auto byte = escaped_byte(rest);
    plain += byte.value_or(rest[0]);
    rest.remove_prefix(byte ? 4 : 1);
  }
  cell = plain;
}

void append_cells(std::string& text, std::size_t count, const auto& cell_at) {
  for (std::size_t i = 0; i < count; ++i) {
    if (i != 0) text += ',';
    if (const std::string_view cell = cell_at(i); !cell.empty()) append_cell(text, cell);
  }
  text += '\n';
}

}  // namespace

void append_line(std::string& text, const Strings& cells) {
  append_cells(text, cells.size(), [&](std::size_t i) -> std::string_view { return cells[i]; });
}

void append_line(std::string& text, const Header& header, const Row& row) {
  const bool same_columns = &header == &row.header() || header.names() == row.header().names();
  append_cells(text, header.names().size(),
               [&](std::size_t i) { return same_columns ? row.at(i) : row[header.names()[i]]; });
}

bool is_blank(const Strings& cells) {
  return std::ranges::all_of(cells, [](const std::string& cell) { return trim(cell).empty(); });
}

CsvReader::End CsvReader::read(Strings& cells) {
  line_ = next_line_++;
  for (std::size_t count = 1;; ++count) {
    if (cells.size() < count) cells.emplace_back();
    std::string& cell = cells[count - 1];  // Reused, with its memory.
    cell.clear();
    const bool closed = done() || text_[at_] != '"' || read_quoted(cell);
    const std::size_t start = at_;
    while (!done() && text_[at_] != separator_ && text_[at_] != '\n' && text_[at_] != '\r') ++at_;
    if (at_ != start) cell += text_.substr(start, at_ - start);
    if (!cell.empty()) unescape(cell);
    if (!done() && text_[at_] == separator_) {
      ++at_;
      continue;
    }
    cells.resize(count);
    if (done()) return closed ? End::end_of_text : End::open_quote;
    at_ += text_.substr(at_, 2) == "\r\n" ? 2 : 1;
    return End::newline;
  }
}

bool CsvReader::read_quoted(std::string& cell) {
  for (++at_; !done(); ++at_) {
    if (text_[at_] == '"') {
      ++at_;
      if (done() || text_[at_] != '"') return true;
    }
    next_line_ += text_[at_] == '\n' ? 1 : 0;
    cell += text_[at_];
  }
  return false;
}

}  // namespace warpsweep
