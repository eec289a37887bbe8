#pragma once

#include "compile/flags.hpp"

namespace warpsweep {

struct ScannedFile {
  fs::path path;
  bool is_users = true;
  bool has_bom = false;
  std::map<std::string, std::size_t, std::less<>> includes;  // The file that each "name" or <name> leads to.
  NameSet plain_macros;  // Those that it defines without testing them first, or after an #undef.
};

// A .cu file and the headers that its text names, in its own folder, the -I folders and the SDK, whatever the
// defines and the GPU. This needs no compiler, so a login node can tell which of a thousand builds have
// changed. It may miss a header, so the compiler has the last word; see build_cache.hpp.
struct Sources {
  std::string hash;                  // Covers the files' contents, and not their paths.
  NameSet words;                     // Every word of the user's code outside its comments.
  NameSet kernel_words;              // Those that stand only in the kernels of the source itself.
  NameSet unroll_counts;             // The words that follow `#pragma unroll`.
  NameSet optional_macros;           // Those that it tests or defines, and so can do without.
  std::vector<ScannedFile> scanned;  // Each file once, starting with the source.
  std::set<fs::path> files;          // A file is listed under each path that reaches it.
  bool includes_driver_api = false;
  bool computes_includes = false;  // A macro gives the name in one of its #include lines.
};

// `defines` may name further headers. Throws InputError.
Sources scan_sources(const fs::path& file, const Flags& flags, const Defines& defines);

// The sources and headers in the folders of these files. A computed #include may name any of them.
std::set<fs::path> sources_beside(const std::set<fs::path>& files);
// Whether a file has this word outside its comments. The SDK's files have none.
bool has_word(const fs::path& file, const std::string& word);

fs::path sdk_folder();
fs::path prebuilt_sdk();  // The library of warpsweep/detail/prebuilt.hpp.

}  // namespace warpsweep
