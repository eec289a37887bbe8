#include <bit>

#include "results/csv.hpp"
#include "results/spreadsheet.hpp"

namespace warpsweep {
namespace {

const Strings required_columns{"plugin", "variant", "status",  "kernel_us",
                               "device", "point",   "problem", "build"};

bool is_torn_header(std::string_view text) {
  const std::string start = join(fixed_identity_columns, ",") + ",";
  return text.find_first_of("\r\n") == std::string_view::npos &&
         (start.starts_with(text) || text.starts_with(start));
}

// Finds the header and the rows in a text, and refuses a text that is not a results file.
class TableParser {
 public:
  TableParser(std::string_view text, std::string_view name, char separator)
      : reader_(text, separator), restorer_(separator), name_(name) {}

  Table parse() {
    read_header();
    for (Strings cells; !reader_.done();) {
      const CsvReader::End end = reader_.read(cells);
      if (end == CsvReader::End::open_quote && reader_.spans_lines()) fail("the closing quote is missing");
      if (end != CsvReader::End::newline && !is_whole(cells, end)) {
        table_.torn = !is_blank(cells);
      } else if (cells == typed_header_) {
        respelt_ = true;  // Several files were joined with cat.
      } else if (!is_blank(cells)) {
        add_row(cells);
      }
    }
    table_.appendable = !respelt_ && !restorer_.saw_decimal_commas();
    return std::move(table_);
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError("{}:{}: {}{}", name_, reader_.line(),
                     reader_.spans_lines() ? "a quote here runs into later lines: " : "", cause);
  }

  void read_header() {
    Strings& typed = typed_header_;
    while (!reader_.done() && is_blank(typed)) reader_.read(typed);
    Strings names;
    for (const std::string& name : typed)
      types_.push_back(type_of(names.emplace_back(canonical_column(name))));
    respelt_ = names != typed;
    is_spaced_ = std::ranges::all_of(typed | std::views::drop(1),
                                     [](const std::string& name) { return name.starts_with(' '); });
    for (const std::string& column : required_columns) {
      if (!contains(names, column))
        throw InputError("{} is not a results file: its first line has no column '{}'", name_, column);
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
           types_.back() != CellType::integer && types_.back() != CellType::real &&
           (names.back() != "build" || trim(cells[names.size() - 1]).size() == Hash::text_length);
  }

  void add_row(Strings& cells) {
    const Strings& names = table_.header->names();
    while (cells.size() > names.size() && cells.back().empty()) cells.pop_back();
    if (cells.size() != names.size())
      fail(fmt::format("this line has {} cells, and the header {}", cells.size(), names.size()));
    for (std::size_t i = 1; is_spaced_ && i < cells.size(); ++i) {
      if (cells[i].starts_with(' ')) cells[i].erase(0, 1);
    }
    respelt_ = restore_missing(cells, types_) || respelt_;
    try {
      for (std::size_t i = 0; i < cells.size(); ++i) restorer_.restore(cells[i], types_[i], names[i]);
    } catch (const InputError& error) {
      fail(error.what());
    }
    Row& row = table_.rows.emplace_back(table_.header, cells);
    if (row["point"].size() != Hash::text_length)
      fail(fmt::format("{} is not the hash of a point", quote(row["point"])));
    if (row.point_hash() == row["point"]) return;

    for (const std::size_t i : table_.header->identity()) restore_number(cells[i]);
    respelt_ = true;
    row = Row(table_.header, cells);
    if (row.point_hash() != row["point"] && !restore_last_digits(row, cells))
      fail(
          "the cells that name this point no longer match its hash; a spreadsheet may have turned text into "
          "a number or rounded one, so use the original file");
  }

  // Spreadsheets and R keep 15 digits of a real number, which leaves some tens of values that it may have
  // had.
  bool restore_last_digits(Row& row, Strings cells) const {
    constexpr int reach = 50;
    for (const std::size_t i : table_.header->identity()) {
      const std::string rounded = cells[i];
      const auto number = warpsweep::parse<double>(rounded);
      if (!number || rounded.size() < 15 || warpsweep::parse<std::int64_t>(rounded)) continue;
      for (int steps = -reach; steps <= reach; ++steps) {
        cells[i] = fmt::format("{}", std::bit_cast<double>(std::bit_cast<std::uint64_t>(*number) +
                                                           static_cast<std::uint64_t>(steps)));
        row = Row(table_.header, cells);
        if (row.point_hash() == row["point"]) return true;
      }
      cells[i] = rounded;
    }
    return false;
  }

  CsvReader reader_;
  CellRestorer restorer_;
  std::string_view name_;
  bool respelt_ = false;
  bool is_spaced_ = false;  // A space follows each separator, and is no part of the text after it.
  Strings typed_header_;
  std::vector<CellType> types_;
  Table table_;
};

}  // namespace

Table parse_table(std::string_view text, std::string_view name) {
  if (is_torn_header(text)) return {};
  const std::size_t whole = text.size();
  const char separator = skip_to_header(text, name);
  Table table = TableParser(text, name, separator).parse();
  table.appendable = table.appendable && text.size() == whole && separator == ',' && text.ends_with('\n');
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
