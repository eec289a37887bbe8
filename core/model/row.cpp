#include "model/row.hpp"

namespace warpsweep {
namespace {

PackedTexts packed(const Header& header, const Cells& cells) {
  std::vector<std::string_view> texts(header.names().size());
  for (const auto& [column, text] : cells) {
    if (const auto position = header.find(column)) texts[*position] = text;
  }
  return PackedTexts(texts);
}

}  // namespace

Header::Header(Strings names) : names_(std::move(names)) {
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (positions_.emplace(names_[i], i).second && is_identity_column(names_[i])) identity_.push_back(i);
  }
  for (std::size_t i = 0; i < of_tables_.size(); ++i) of_tables_[i] = find(ColumnName::in_tables(i));
  std::ranges::sort(identity_, {}, [&](std::size_t i) -> const std::string& { return names_[i]; });
}

std::optional<std::size_t> Header::find(std::string_view name) const {
  const auto found = positions_.find(name);
  return found != positions_.end() ? std::optional(found->second) : std::nullopt;
}

Row::Row(std::shared_ptr<const Header> header, PackedTexts cells)
    : header_(std::move(header)), cells_(std::move(cells)) {}

Row::Row(std::shared_ptr<const Header> header, const Strings& cells)
    : Row(std::move(header), PackedTexts(cells)) {}

Row::Row(const std::shared_ptr<const Header>& header, const Cells& cells)
    : Row(header, packed(*header, cells)) {}

Row Row::with(const std::shared_ptr<const Header>& header, const Cells& changes) const {
  std::vector<std::string_view> cells(header->names().size());
  for (std::size_t i = 0; i < header_->names().size(); ++i) cells[i] = at(i);
  for (const auto& [column, text] : changes) cells[header->find(column).value()] = text;
  return {header, PackedTexts(cells)};
}

Row Row::with(const Cells& changes) const {
  const auto is_known = [this](const auto& change) { return header_->find(change.first).has_value(); };
  if (std::ranges::all_of(changes, is_known)) return with(header_, changes);
  Strings names = header_->names();
  for (const auto& [column, text] : changes) add_missing(names, {column});
  return with(std::make_shared<Header>(std::move(names)), changes);
}

By Row::searched_by() const {
  if (!is_searched()) return By::kernel;
  if (const auto stored = find_name(by_names, (*this)["search_by"])) return static_cast<By>(*stored);
  const std::string_view search = (*this)["search"];  // Version 1.1 has only this description.
  return search.ends_with("total") ? By::total : search.ends_with("energy") ? By::energy : By::kernel;
}

TimeKind Row::time_kind() const {
  const auto index = find_name(time_kind_names, (*this)["timing"]);
  return index ? static_cast<TimeKind>(*index) : TimeKind::single;
}

std::optional<double> Row::cost(By by) const {
  if (by != By::energy) return by == By::kernel ? number("kernel_us") : number("total_us");
  const std::optional<double> millijoules = number("energy_mj");
  return millijoules ? std::optional(1e3 * *millijoules) : std::nullopt;
}

Status Row::status() const {
  const auto index = find_name(status_names, (*this)["status"]);
  return index ? static_cast<Status>(*index) : Status::failed;
}

Point Row::point() const {
  Point point;
  for (const std::size_t i : header_->identity()) {
    if (!at(i).empty()) point.cells.emplace_hint(point.cells.end(), header_->names()[i], at(i));
  }
  return point;
}

std::string Row::point_hash() const {
  PointHash hash;
  for (const std::size_t i : header_->identity()) hash.add(header_->names()[i], at(i));
  return hash.text();
}

std::string memory_mode(const Row& row) {
  std::string mode(row["memory"]);
  for (const std::size_t i : row.header().identity()) {
    const std::string& column = row.header().names()[i];
    if (memory_prefix.starts(column) && !row.at(i).empty() && row.at(i) != row["memory"])
      mode.append(" ").append(column).append("=").append(row.at(i));
  }
  return mode;
}

void StatusCounts::remove(Status status) {
  if (--counts_.at(status) == 0) counts_.erase(status);
}

std::size_t StatusCounts::total() const {
  std::size_t sum = 0;
  for (const auto& [status, count] : counts_) sum += count;
  return sum;
}

std::string StatusCounts::text() const {
  Strings parts;
  for (const auto& [status, count] : counts_) parts.push_back(fmt::format("{} {}", count, name_of(status)));
  return parts.empty() ? "no rows" : join(parts);
}

ExitStatus StatusCounts::exit_status() const {
  const bool has_bad = std::ranges::any_of(counts_, [](const auto& each) { return is_bad(each.first); });
  return has_bad ? ExitStatus::bad_rows : ExitStatus::fine;
}

void drop_rows(Rows& rows, const std::vector<std::size_t>& positions) {
  std::erase_if(rows, [&](const Row& row) {
    return std::ranges::binary_search(positions, static_cast<std::size_t>(&row - rows.data()));
  });
}

}  // namespace warpsweep
