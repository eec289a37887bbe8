#include "catalog/build_cache.hpp"

#include <fstream>

#include "model/error.hpp"
#include "model/hash.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

constexpr const char* layout = "4";  // Raise this when the generated source or the form of a Module changes.

// Each entry ends with its own length in this form, which neither the loader nor a Module's reader looks at.
constexpr std::size_t trailer_bytes = 16;
std::string trailer_for(std::size_t length) { return fmt::format("{:016x}", length); }

}  // namespace

fs::path cache_folder() {
  for (const auto& [variable, below] :
       {std::pair("WARPSWEEP_CACHE", ""), {"XDG_CACHE_HOME", "warpsweep"}, {"HOME", ".cache/warpsweep"}}) {
    if (const std::string root = environment_variable(variable); !root.empty())
      return fs::absolute(root) / below;
  }
  throw MachineError("compiled plugins need a folder; set WARPSWEEP_CACHE or HOME");
}

// The key includes the library folders, which a plugin stores as its rpath, and the source's file name, which
// each build embeds.
fs::path cached_path(const CompileTask& task) {
  Hash key;
  key.add(layout)
      .add(task.file->hash)
      .add(task.file->path.filename().string())
      .add(task.toolchain->identity)
      .add(target_of(task));
  key.add(std::to_string(static_cast<int>(task.compiler)))
      .add(join(task.kernels, "\n"))
      .add(join(task.variables, "\n"));
  for (const auto& [name, value] : task.defines) key.add(name).add(value);
  for (const auto* folders : {&task.file->flags.library_folders, &task.toolchain->library_folders}) {
    for (const fs::path& folder : *folders) key.add(folder.string());
  }
  return cache_folder() / (key.text('c') + (task.compiler == Compiler::nvcc_plugin ? ".so" : ".module"));
}

bool is_cached(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  const std::streamoff length =
      file.seekg(-static_cast<std::streamoff>(trailer_bytes), std::ios::end).tellg();
  std::string trailer(trailer_bytes, ' ');
  return file.read(trailer.data(), trailer_bytes) && trailer == trailer_for(static_cast<std::size_t>(length));
}

void publish(const fs::path& path, std::string_view contents) {
  make_folders(path.parent_path());
  const TemporaryFolder own(path.parent_path());
  replace_file(own.path() / "new", std::string(contents) + trailer_for(contents.size()));
  fs::rename(own.path() / "new", path);
}

}  // namespace warpsweep
