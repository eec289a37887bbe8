// The columns of a plugin as the typed fields that an application sees.
#pragma once

#include "analysis/best.hpp"

namespace warpsweep {

struct ExportedField {
  enum class Type : std::uint8_t { integer, real, text };

  std::string column;
  Type type;

  bool is_number() const { return type != Type::text; }
};

struct ExportedFields {
  // `winners` are rows of one plugin, and all `rows` have one header.
  ExportedFields(const Rows& rows, std::span<const Row* const> winners, const Axes& axes);

  std::vector<ExportedField> problem;  // The device is not among them.
  std::vector<ExportedField> tuning;
  // Those that tune, and the problem's parameters, since the application may need them to launch a winner.
  std::vector<ExportedField> configuration;
};

// A row's value for a field. Where a variant chooses its own block, that is the block which it launched.
std::string exported_value(const Row& row, const std::string& column);

}  // namespace warpsweep
