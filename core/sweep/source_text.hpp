// What the text of a source says of its kernels, for the draft of `new --from` and for messages.
#pragma once

#include "syntax/cpp.hpp"
#include "system/files.hpp"

namespace warpsweep {

// The file that "name" or <name> leads to, if it is beside the includer or in one of these folders.
std::optional<fs::path> find_header(std::string_view name, const fs::path& includer,
                                    std::vector<fs::path> folders);

// The text of a file, in which each header that is named in quotes, and found, stands in place of its first
// #include.
std::string with_own_headers(const fs::path& file, const std::vector<fs::path>& include_folders = {});

// The macros that a text defines as a whole number.
std::map<std::string, std::int64_t> integer_macros(std::string_view text);

struct ConstantVariable {
  std::string name, type;
  Strings extents;  // Their tokens, with the brackets.
};

// The __constant__ variables to which a text gives no value.
std::vector<ConstantVariable> constants_to_fill(std::string_view text);

std::string advice_on_template(const SourceKernel& kernel);

}  // namespace warpsweep
