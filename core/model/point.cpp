#include "model/point.hpp"

#include <fmt/format.h>

namespace warpsweep {
namespace {

// memory.<buffer> says nothing when it repeats `memory`, so it must not tell two points apart.
bool repeats_memory(std::string_view column, std::string_view value, std::string_view memory) {
  return memory_prefix.starts(column) && value == memory;
}

}  // namespace

std::string_view cell(const Cells& cells, std::string_view column) {
  const auto found = cells.find(column);
  return found == cells.end() ? std::string_view() : found->second;
}

Dimensions Point::block() const {
  const auto extent = [&](std::string_view column) {
    return parse<std::uint64_t>((*this)[column]).value_or(1);
  };
  return {extent("block.x"), extent("block.y"), extent("block.z")};
}

void Point::set_block(const Dimensions& block) {
  for (std::size_t i = 0; const std::uint64_t extent : {block.x, block.y, block.z})
    cells[block_columns[i++]] = std::to_string(extent);
}

Memory Point::memory_of(std::string_view buffer) const {
  const std::string_view own = (*this)[memory_prefix.add_to(buffer)];
  return static_cast<Memory>(find_name(memory_names, own.empty() ? (*this)["memory"] : own).value_or(0));
}

void PointHash::add(std::string_view column, std::string_view value) {
  if (column == "memory") memory_ = value;
  if (!value.empty() && !repeats_memory(column, value, memory_)) hash_.add(column).add(value);
}

std::string Point::hash() const {
  PointHash hash;
  for (const auto& [column, value] : cells) hash.add(column, value);
  return hash.text();
}

std::string Point::label() const {
  const Strings columns = each_of(cells, &Cells::value_type::first);

  Strings words;
  for (const std::string& column : identity_columns(columns)) {
    const std::string_view value = (*this)[column];
    if (value.empty()) continue;
    const bool usual = (column == "cache" && value == "cold") || (column == "seed" && value == "1");
    if (column == "plugin" || column == "variant") {
      words.push_back(printable(value));
    } else if (column == "block.x") {
      words.push_back("block=" + to_string(block()));
    } else if (!usual && !contains(block_columns, column) &&
               !repeats_memory(column, value, (*this)["memory"])) {
      words.push_back(fmt::format("{}={}", printable(axis_name(column)), printable(value, 32)));
    }
  }
  return join(words, " ");
}

}  // namespace warpsweep
