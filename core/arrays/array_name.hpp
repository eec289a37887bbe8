#pragma once

#include <filesystem>
#include <string>

namespace warpsweep {

// The two parts of a name such as "data.npz:weights".
struct ArrayName {
  std::filesystem::path file;
  std::string member;  // Empty if the name is only a file's.

  // A file may have a colon in its own name, so the whole name is tried first.
  explicit ArrayName(const std::filesystem::path& name) : file(name) {
    const std::size_t colon = name.native().rfind(':');
    if (std::error_code absent; colon == std::string::npos || exists(name, absent)) return;
    file = name.native().substr(0, colon);
    member = name.native().substr(colon + 1);
  }
};

}  // namespace warpsweep
