#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/outcome.hpp"
#include "model/point.hpp"

namespace warpsweep {

// The columns of a results file, shared by its rows.
class Header {
 public:
  explicit Header(Names names);

  const Names& names() const { return names_; }
  std::optional<std::size_t> find(std::string_view name) const;

 private:
  Names names_;
  std::map<std::string, std::size_t, std::less<>> positions_;
};

// One line of a results file. Its cells share one string, since a run may have a million rows.
class Row {
 public:
  Row(std::shared_ptr<const Header> header, const Names& cells);
  Row(const std::shared_ptr<const Header>& header, const Cells& cells);

  const Header& header() const { return *header_; }
  std::string_view at(std::size_t position) const;
  // Empty if the cell is, or if the file has no such column.
  std::string_view operator[](std::string_view column) const;
  std::optional<double> number(std::string_view column) const { return parse<double>((*this)[column]); }

  Status status() const;
  Point point() const;

 private:
  std::shared_ptr<const Header> header_;
  std::string text_;
  std::vector<std::uint32_t> ends_;
};

using Rows = std::vector<Row>;

}  // namespace warpsweep
