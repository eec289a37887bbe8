#include "model/point.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace warpsweep {
namespace {

constexpr std::array<std::string_view, 3> prefixes{"param.", "memory.", "define."};

std::size_t rank_of(std::string_view column) {
  const auto fixed = std::ranges::find(fixed_identity_columns, column);
  if (fixed != fixed_identity_columns.end()) {
    return static_cast<std::size_t>(fixed - fixed_identity_columns.begin());
  }
  const auto* prefix = std::ranges::find_if(prefixes, [&](auto each) { return column.starts_with(each); });
  return fixed_identity_columns.size() + static_cast<std::size_t>(prefix - prefixes.begin());
}

// memory.<buffer> says nothing when it repeats `memory`, so it must not tell two points apart.
bool repeats_memory(std::string_view column, std::string_view value, std::string_view memory) {
  return column.starts_with("memory.") && value == memory;
}

}  // namespace

std::string_view cell(const Cells& cells, std::string_view column) {
  const auto found = cells.find(column);
  return found == cells.end() ? std::string_view() : found->second;
}

bool is_identity_column(std::string_view column) {
  return rank_of(column) < fixed_identity_columns.size() + prefixes.size();
}

void sort_identity_columns(Strings& columns) { std::ranges::stable_sort(columns, {}, rank_of); }

std::string_view axis_name(std::string_view column) {
  return column.starts_with(prefixes[0]) ? column.substr(prefixes[0].size()) : column;
}

Dimensions Point::block() const {
  const auto extent = [&](std::string_view column) {
    return parse<std::uint64_t>((*this)[column]).value_or(1);
  };
  return {extent("block.x"), extent("block.y"), extent("block.z")};
}

Memory Point::memory_of(std::string_view buffer) const {
  const std::string_view own = (*this)[std::string("memory.").append(buffer)];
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
  Strings columns;
  for (const auto& each : cells) columns.push_back(each.first);
  sort_identity_columns(columns);

  Strings words;
  for (const std::string& column : columns) {
    const std::string_view value = (*this)[column];
    const bool usual = (column == "cache" && cold()) || (column == "seed" && value == "1");
    if (column == "plugin" || column == "variant") {
      words.push_back(printable(value));
    } else if (column == "block.x") {
      words.push_back("block=" + to_string(block()));
    } else if (!usual && !column.starts_with("block.") && !repeats_memory(column, value, (*this)["memory"])) {
      words.push_back(fmt::format("{}={}", printable(axis_name(column)), printable(value, 32)));
    }
  }
  return join(words, " ");
}

}  // namespace warpsweep
