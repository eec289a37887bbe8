#include "results/table.hpp"

#include <algorithm>
#include <cmath>

#include "model/error.hpp"
#include "model/hash.hpp"
#include "results/columns.hpp"
#include "results/csv.hpp"

namespace warpsweep {
namespace {

const Strings required_columns{"plugin", "variant", "status",  "kernel_us",
                               "device", "point",   "problem", "build"};

bool is_torn_header(std::string_view text) {
  const std::string start = join(fixed_identity_columns, ",") + ",";
  return text.find_first_of("\r\n") == std::string_view::npos &&
         (start.starts_with(text) || text.starts_with(start));
}

bool is_blank(const Strings& cells) {
  return std::ranges::all_of(cells, [](const std::string& cell) { return trim(cell).empty(); });
}

// Where spaces at either end may be meant.
bool is_free_text(std::string_view column) {
  return column.starts_with("param.") || column == "answer" || column == "message";
}

class TableParser {
 public:
  TableParser(std::string_view text, std::string_view name, char separator)
      : reader_(text, separator), name_(name), separator_(separator) {}

  Table parse() {
    read_header();
    for (Strings cells; !reader_.done();) {
      const CsvReader::End end = reader_.read(cells);
      if (end == CsvReader::End::open_quote && reader_.spans_lines()) fail("it is never closed");
      if (end != CsvReader::End::newline && !is_whole(cells, end)) {
        table_.torn = !is_blank(cells);
      } else if (!is_blank(cells)) {
        add_row(cells);
      }
    }
    return std::move(table_);
  }

  bool respelt() const { return respelt_; }

 private:
  enum class Content : std::uint8_t { text, label, integer, real, truth, status };

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError("{}:{}: {}{}", name_, reader_.line(),
                     reader_.spans_lines() ? "a quote here runs into later lines: " : "", cause);
  }

  void read_header() {
    Strings names;
    while (!reader_.done() && is_blank(names)) reader_.read(names);
    const Strings known = results_columns({});
    for (std::string& name : names) {
      const auto index = find_name(known, trim(name));
      std::string settled = index ? known[*index] : std::string(trim(name));
      const std::string prefix = lower(settled.substr(0, settled.find('.') + 1));
      if (is_identity_column(prefix) && !settled.starts_with(prefix))
        settled = prefix == "define." ? prefix + settled.substr(prefix.size()) : lower(settled);
      respelt_ = respelt_ || settled != name;
      name = settled;
      contents_.push_back(is_integer_column(name)   ? Content::integer
                          : is_numeric_column(name) ? Content::real
                          : name == "converged"     ? Content::truth
                          : name == "status"        ? Content::status
                          : is_free_text(name)      ? Content::text
                                                    : Content::label);
    }
    for (const std::string& column : required_columns) {
      if (!contains(names, column))
        throw InputError("{} is no results file: its first line has no column '{}'", name_, column);
    }
    table_.header = std::make_shared<Header>(names);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!names[i].empty() && table_.header->find(names[i]) != i)
        fail(fmt::format("column {} is there twice", quote(names[i])));
    }
  }

  // A last line without a newline is whole if it has every cell, and ends neither in half a hash nor in a
  // number, which may be half of one.
  bool is_whole(const Strings& cells, CsvReader::End end) const {
    const Strings& names = table_.header->names();
    return end != CsvReader::End::open_quote && cells.size() >= names.size() &&
           !is_numeric_column(names.back()) &&
           (names.back() != "build" || trim(cells[names.size() - 1]).size() == Hash::text_length);
  }

  void add_row(Strings& cells) {
    const Strings& names = table_.header->names();
    while (cells.size() > names.size() && cells.back().empty()) cells.pop_back();
    if (cells.size() != names.size())
      fail(fmt::format("this line has {} cells, and the header {}", cells.size(), names.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (contents_[i] != Content::text) settle(cells[i], contents_[i], names[i]);
    }
    Row row(table_.header, cells);
    if (row["point"].size() != Hash::text_length)
      fail(fmt::format("{} is no point's hash", quote(row["point"])));
    if (row.point_hash() != row["point"]) row = restored(cells);
    table_.rows.push_back(std::move(row));
  }

  void settle(std::string& cell, Content content, const std::string& column) {
    if (content == Content::status) {
      const auto index = find_name(status_names, trim(cell));
      if (!index) fail(fmt::format("{} is no status; {}", quote(cell), suggest(status_names, cell)));
      cell = status_names[*index];
    } else if (content == Content::label) {
      if (trim(cell).size() != cell.size()) cell = std::string(trim(cell));
    } else if (content == Content::truth) {
      cell = lower(trim(cell));
    } else if (!cell.empty()) {
      cell = std::string(trim(cell));
      const bool readable = content == Content::integer ? settle_integer(cell) : settle_real(cell);
      if (!readable && !cell.empty()) {
        fail(fmt::format(
            "{} in column {} is not the plain number that was written; a spreadsheet may have rounded it or "
            "added separators, so use the original file",
            quote(cell), column));
      }
    }
  }

  // pandas writes a column of integers with gaps as 256.0.
  static bool settle_integer(std::string& cell) {
    if (cell.ends_with(".0") || cell.ends_with(",0")) cell.resize(cell.size() - 2);
    return warpsweep::parse<std::uint64_t>(cell).has_value();
  }

  // One file has one decimal mark. Between commas, "1,234" may as well have a separator of thousands.
  bool settle_real(std::string& cell) {
    const std::size_t mark = cell.find_first_of(".,");
    if (mark != std::string::npos) {
      if (decimal_mark_ == 0 && cell[mark] == ',' && separator_ == ',' && cell.size() - mark == 4 &&
          !cell.starts_with("0,"))
        return false;
      if (decimal_mark_ == 0) decimal_mark_ = cell[mark];
      if (cell[mark] != decimal_mark_) return false;
      respelt_ = respelt_ || decimal_mark_ == ',';
    }
    std::string plain = cell;
    if (mark != std::string::npos) plain[mark] = '.';
    const auto number = warpsweep::parse<double>(plain);
    if (!number || !std::isfinite(*number)) return false;
    cell = plain;
    return true;
  }

  // A spreadsheet respells what looks like a number: 0,5 or 1.00E-05. The row's hash tells if that is all it
  // did.
  Row restored(Strings& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (is_identity_column(table_.header->names()[i])) cells[i] = std::string(trim(cells[i]));
      std::string plain = cells[i];
      std::ranges::replace(plain, ',', '.');
      const auto number = warpsweep::parse<double>(plain);
      if (!number || !is_identity_column(table_.header->names()[i]) || warpsweep::parse<std::int64_t>(plain))
        continue;
      const bool is_whole = std::abs(*number) < 1e15 && *number == std::trunc(*number);
      cells[i] = is_whole ? fmt::format("{:.0f}", *number) : fmt::format("{}", *number);
    }
    respelt_ = true;
    Row row(table_.header, cells);
    if (row.point_hash() != row["point"]) {
      fail(
          "the cells that name this point no longer match its hash; a spreadsheet may have turned text into "
          "a number or rounded one, so use the original file");
    }
    return row;
  }

  CsvReader reader_;
  std::string_view name_;
  char separator_;
  char decimal_mark_ = 0;
  bool respelt_ = false;
  std::vector<Content> contents_;
  Table table_;
};

}  // namespace

Table parse_table(std::string_view text, std::string_view name) {
  if (is_torn_header(text)) return {};
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw InputError("{} is UTF-16; save it as UTF-8 CSV", name);
  const std::size_t whole = text.size();
  text = without_bom(text);
  if (text.starts_with("sep=")) text.remove_prefix(std::min(text.find('\n'), text.size()));

  // No column's name holds a separator, so the first one in the file is the file's.
  const std::size_t first = text.find_first_of(",;\t|");
  const char separator = first == std::string_view::npos ? ',' : text[first];
  TableParser parser(text, name, separator);
  Table table = parser.parse();
  table.appendable = text.size() == whole && separator == ',' && !parser.respelt() && text.ends_with('\n');
  return table;
}

Table read_table(const fs::path& path) { return parse_table(read_file(path), path.string()); }

void write_table(const fs::path& path, const Header& header, const Rows& rows) {
  constexpr std::size_t piece_bytes = 1 << 20;
  Replacement file(path);
  std::string text;
  append_line(text, header.names());
  for (const Row& row : rows) {
    append_line(text, header, row);
    if (text.size() < piece_bytes) continue;
    file.write(text);
    text.clear();
  }
  file.write(text);
  file.commit();
}

}  // namespace warpsweep
