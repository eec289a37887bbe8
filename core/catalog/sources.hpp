#pragma once

#include <functional>
#include <set>
#include <string>

#include "catalog/flags.hpp"

namespace warpsweep {

// A .cu file and all that it may include from its own folder, the -I folders and the SDK, under any defines.
// This needs no compiler, so a finished sweep resumes without one run. The toolkit's headers go with its
// version.
struct Sources {
  std::string hash;                                  // Covers the files' contents, and not their paths.
  std::set<std::string, std::less<>> words;          // Every word of the user's code outside its comments.
  std::set<std::string, std::less<>> unroll_counts;  // The words that follow `#pragma unroll`.
  std::set<std::string, std::less<>>
      optional_macros;       // Those that it tests or defines, and so can do without.
  std::set<fs::path> files;  // A file is listed under each path that reaches it.
};

// `defines` may name further headers. Throws InputError.
Sources scan_sources(const fs::path& file, const Flags& flags, const Defines& defines);

fs::path sdk_folder();
fs::path prebuilt_sdk();  // The library of warpsweep/detail/prebuilt.hpp.

}  // namespace warpsweep
