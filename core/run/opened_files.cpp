#include "run/opened_files.hpp"

#include <nlohmann/json.hpp>

namespace warpsweep {
namespace {

// The paths of the files below it start from here, so that the folder can be moved. A batch runs a copy of
// the module, which has none of these files beside it.
fs::path module_folder(const PluginSource& source) {
  return fs::absolute(source.relocation.reversed()(source.python()->file)).parent_path();
}

}  // namespace

std::string OpenedFiles::hash_of(const fs::path& file) {
  try {
    return hashes_.hash(file);
  } catch (const InputError&) {
    return "";
  }
}

std::string OpenedFiles::cell_for(const Build& build, Builds& builds) {
  const Code* module = build.source->python();
  std::set<fs::path> files =
      module != nullptr ? builds.python().opened_by(module->file) : std::set<fs::path>();
  if (files.empty()) return "";
  for (const fs::path& covered : builds.files(build)) files.erase(covered);
  const fs::path folder = module_folder(*build.source);
  nlohmann::json cell;
  for (const fs::path& file : files) {
    const fs::path below = file.lexically_relative(folder);
    if (const std::string hash = hash_of(file); !hash.empty())  // A temporary file is gone by now.
      cell[(*below.begin() == ".." ? file : below).string()] = hash;
  }
  return cell.empty() ? "" : cell.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

bool OpenedFiles::are_unchanged(const Row& row, const PluginSource& source) {
  if (row["opened"].empty()) return true;
  const auto cell = nlohmann::json::parse(row["opened"], nullptr, false);
  if (!cell.is_object() || source.python() == nullptr) return false;
  const fs::path folder = module_folder(source);
  for (const auto& [file, hash] : cell.items()) {
    if (hash != hash_of(folder / file)) return false;
  }
  return true;
}

}  // namespace warpsweep
