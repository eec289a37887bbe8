#include "model/row.hpp"

#include <utility>

namespace warpsweep {
namespace {

Names in_order(const Header& header, const Cells& cells) {
  Names ordered;
  ordered.reserve(header.names().size());
  for (const std::string& column : header.names()) ordered.emplace_back(cell(cells, column));
  return ordered;
}

}  // namespace

Header::Header(Names names) : names_(std::move(names)) {
  for (std::size_t i = 0; i < names_.size(); ++i) positions_.emplace(names_[i], i);
}

std::optional<std::size_t> Header::find(std::string_view name) const {
  const auto found = positions_.find(name);
  if (found == positions_.end()) return std::nullopt;
  return found->second;
}

Row::Row(std::shared_ptr<const Header> header, const Names& cells) : header_(std::move(header)) {
  std::size_t length = 0;
  ends_.reserve(cells.size());
  for (const std::string& each : cells) ends_.push_back(static_cast<std::uint32_t>(length += each.size()));
  text_.reserve(length);
  for (const std::string& each : cells) text_ += each;
}

Row::Row(const std::shared_ptr<const Header>& header, const Cells& cells)
    : Row(header, in_order(*header, cells)) {}

std::string_view Row::at(std::size_t position) const {
  const std::size_t begin = position == 0 ? 0 : ends_[position - 1];
  return std::string_view(text_).substr(begin, ends_[position] - begin);
}

std::string_view Row::operator[](std::string_view column) const {
  const auto position = header_->find(column);
  return position ? at(*position) : std::string_view();
}

Status Row::status() const {
  const auto index = find_name(status_names, (*this)["status"]);
  return index ? static_cast<Status>(*index) : Status::failed;
}

Point Row::point() const {
  Point point;
  for (std::size_t i = 0; i < ends_.size(); ++i) {
    const std::string& column = header_->names()[i];
    if (!at(i).empty() && is_identity_column(column)) point.cells.emplace(column, at(i));
  }
  return point;
}

}  // namespace warpsweep
