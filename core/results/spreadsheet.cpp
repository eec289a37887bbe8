#include "results/spreadsheet.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <cmath>

namespace warpsweep {
namespace {

// pandas writes a column of integers with gaps as 256.0.
bool restore_integer(std::string& cell) {
  if (cell.ends_with(".0") || cell.ends_with(",0")) cell.resize(cell.size() - 2);
  return parse<std::uint64_t>(cell).has_value();
}

}  // namespace

char skip_to_header(std::string_view& text, std::string_view name) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw InputError("{} is UTF-16; save it as UTF-8 CSV", name);
  text = without_bom(text);
  if (text.starts_with("sep=")) text.remove_prefix(std::min(text.find('\n'), text.size()));
  // No column's name holds a separator, so the first one in the file is the file's.
  const std::size_t first = text.find_first_of(",;\t|");
  return first == std::string_view::npos ? ',' : text[first];
}

std::string canonical_column(std::string_view typed) {
  static const Strings known = results_columns({});
  const std::string_view name = trim(typed);
  if (const auto index = find_name(known, name)) return known[*index];
  const std::string prefix = lower(name.substr(0, name.find('.') + 1));
  if (!is_identity_column(prefix) || name.starts_with(prefix)) return std::string(name);
  return define_prefix.starts(prefix) ? define_prefix.add_to(name.substr(prefix.size())) : lower(name);
}

void CellRestorer::restore(std::string& cell, CellType type, std::string_view column) {
  if (type == CellType::text || (cell.empty() && type != CellType::status)) return;
  if (trim(cell).size() != cell.size()) cell = std::string(trim(cell));
  // A name that has been through a web page would otherwise count as another device.
  if (column == "device") boost::replace_all(cell, "\u00A0", " ");
  if (type == CellType::status) {
    const auto index = find_name(status_names, cell);
    if (!index) throw InputError("{} is not a status; {}", quote(cell), suggest(status_names, cell));
    cell = status_names[*index];
  } else if (type == CellType::boolean) {
    cell = lower(cell);
  } else if (type != CellType::label && !cell.empty() &&
             !(type == CellType::integer ? restore_integer(cell) : restore_real(cell))) {
    throw InputError(
        "{} in column {} is not the plain number that was written; a spreadsheet may have rounded it or "
        "added separators, so use the original file",
        quote(cell), column);
  }
}

bool CellRestorer::restore_real(std::string& cell) {
  std::string plain = cell;
  if (const std::size_t mark = cell.find_first_of(".,"); mark != std::string::npos) {
    // In a file that is separated by commas, "1,234" may just as well be a thousand and more.
    const bool may_be_thousands =
        cell[mark] == ',' && separator_ == ',' && cell.size() - mark == 4 && !cell.starts_with("0,");
    if (decimal_mark_ == 0 && !may_be_thousands) decimal_mark_ = cell[mark];
    if (cell[mark] != decimal_mark_) return false;
    plain[mark] = '.';
  }
  const auto number = parse<double>(plain);
  if (!number || !std::isfinite(*number)) return false;
  cell = plain;
  return true;
}

bool restore_missing(Strings& cells, std::span<const CellType> types) {
  bool is_from_r = false;
  for (std::size_t i = 0; i < cells.size(); ++i)
    is_from_r |= (types[i] == CellType::integer || types[i] == CellType::real) && cells[i] == "NA";
  if (is_from_r) std::ranges::replace(cells, "NA", "");
  return is_from_r;
}

void restore_number(std::string& cell) {
  std::string plain = cell = std::string(trim(cell));
  std::ranges::replace(plain, ',', '.');
  const auto number = parse<double>(plain);
  if (!number || parse<std::int64_t>(plain)) return;
  const bool is_whole = std::abs(*number) < 1e15 && *number == std::trunc(*number);
  cell = is_whole ? fmt::format("{:.0f}", *number) : fmt::format("{}", *number);
}

}  // namespace warpsweep
