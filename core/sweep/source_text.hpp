// What the text of a source says of its kernels, for the draft of `new --from` and for messages.
#pragma once

#include <map>

#include "syntax/cpp.hpp"
#include "system/files.hpp"

namespace warpsweep {

// The text of a file, in which each header that is named in quotes, and found, stands in place of its first
// #include.
std::string with_own_headers(const fs::path& file, const std::vector<fs::path>& include_folders = {});

// The macros that a text defines as a whole number.
std::map<std::string, std::int64_t> integer_macros(std::string_view text);

std::string advice_on_template(const SourceKernel& kernel);

}  // namespace warpsweep
