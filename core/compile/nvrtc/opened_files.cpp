#include "compile/nvrtc/opened_files.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <filesystem>
#include <mutex>
#include <utility>

namespace warpsweep {
namespace {

struct Notes {
  std::mutex mutex;
  Strings paths;
};

// Libraries open files before this program's statics are made, and after they are destroyed.
Notes& notes() {
  static Notes& only = *new Notes;
  return only;
}

std::FILE* open_and_note(const char* function, const char* path, const char* mode) {
  std::FILE* file = reinterpret_cast<decltype(&std::fopen)>(dlsym(RTLD_NEXT, function))(path, mode);
  if (file != nullptr && mode[0] == 'r') {
    const std::scoped_lock lock(notes().mutex);
    notes().paths.push_back(std::filesystem::absolute(path));
  }
  return file;
}

}  // namespace

Strings take_opened_files() {
  const std::scoped_lock lock(notes().mutex);
  Strings files = std::exchange(notes().paths, {});
  std::erase_if(files, [](const std::string& file) {
    return file.starts_with("/proc/") || file.starts_with("/sys/") || !std::filesystem::is_regular_file(file);
  });
  return files;
}

}  // namespace warpsweep

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" std::FILE* fopen(const char* path, const char* mode) {
  return warpsweep::open_and_note("fopen", path, mode);
}

extern "C" std::FILE* fopen64(const char* path, const char* mode) {
  return warpsweep::open_and_note("fopen64", path, mode);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
