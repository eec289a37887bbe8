// What the files that are handed to the report's Python share.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "system/files.hpp"

namespace warpsweep {

template <class Number>
nlohmann::json number_or_null(std::optional<Number> number) {
  return number ? nlohmann::json(*number) : nlohmann::json();
}

// A user's text may not be UTF-8.
inline void write_json(const fs::path& path, const nlohmann::json& json) {
  replace_file(path, json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace warpsweep
