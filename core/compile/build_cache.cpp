#include "compile/build_cache.hpp"

#include <fstream>

#include "system/host.hpp"

namespace warpsweep {
namespace {

constexpr const char* layout = "7";  // Raise this when the generated source or the form of a Module changes.

// Each entry ends with its own length in this form, which neither the loader nor a Module's reader looks at.
constexpr std::size_t trailer_bytes = 16;
std::string trailer_for(std::size_t length) { return fmt::format("{:016x}", length); }

// The length of an entry without its trailer, if the entry is whole.
std::optional<std::size_t> length_of_entry(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  const auto length = static_cast<std::size_t>(
      std::streamoff(file.seekg(-static_cast<std::streamoff>(trailer_bytes), std::ios::end).tellg()));
  std::string trailer(trailer_bytes, ' ');
  const bool is_whole = file.read(trailer.data(), trailer_bytes) && trailer == trailer_for(length);
  return is_whole ? std::optional(length) : std::nullopt;
}

fs::path listing_of(const CompileTask& task) { return key_of(task).replace_extension(".headers"); }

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
fs::path key_of(const CompileTask& task) {
  Hash key;
  for (const std::string& part :
       Strings{layout, task.file->hash, task.file->path.filename(), task.toolchain->identity,
               std::to_string(task.architecture), std::to_string(static_cast<int>(task.compiler)),
               join(task.variables, "\n")})
    key.add(part);
  for (const auto& [name, members] : task.kernels) key.add(name).add(join(members));
  for (const auto& [name, value] : task.defines) key.add(name).add(value);
  for (const auto* folders : {&task.file->flags.library_folders, &task.toolchain->library_folders}) {
    for (const fs::path& folder : *folders) key.add(folder.string());
  }
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH"}) key.add(environment_variable(name));
  return cache_folder() / key.text('c');
}

void publish(const fs::path& path, std::string_view contents) {
  make_folders(path.parent_path());
  const TemporaryFolder own(path.parent_path());
  replace_file(own.path() / "new", std::string(contents) + trailer_for(contents.size()));
  fs::rename(own.path() / "new", path);
}

const FurtherHeaders& BuildCache::listed(const std::string& listing, const Toolchain& toolchain) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = lists_.find(listing); known != lists_.end()) return known->second;
  FurtherHeaders headers{.listing = listing};
  Hash all;
  for (const std::string& file : split(listing, '\0')) {
    // A link is followed anew in each run, since it may have been pointed at another file.
    const fs::path real = fs::weakly_canonical(file);
    all.add(file).add(headers.hashes[real] = files_.hash(real));
    headers.has_users = headers.has_users || !toolchain.is_the_machines(real);
  }
  headers.hash = all.text('h');
  return lists_[listing] = std::move(headers);
}

const FurtherHeaders& BuildCache::further_headers(const CompileTask& task, const std::set<fs::path>& read) {
  std::set<fs::path> scanned;
  for (const fs::path& file : task.file->sources.files) scanned.insert(fs::weakly_canonical(file));
  std::string listing;
  for (const fs::path& file : read) {
    if (!scanned.contains(fs::weakly_canonical(file))) listing += file.native() + '\0';
  }
  const FurtherHeaders& headers = listed(listing, *task.toolchain);
  for (const auto& [file, hash] : headers.hashes) files_.require_unchanged(file);
  return headers;
}

const FurtherHeaders* BuildCache::last_read(const CompileTask& task) {
  const fs::path listing = listing_of(task);
  try {
    const std::optional<std::size_t> length = length_of_entry(listing);
    return length ? &listed(read_file(listing, *length), *task.toolchain) : nullptr;
  } catch (const InputError&) {
    return nullptr;
  }
}

// An equal source in another folder would find other headers beside it, so then the folders count too.
fs::path BuildCache::product(const CompileTask& task, const FurtherHeaders& headers) {
  Hash name;
  name.add(headers.hash);
  if (headers.has_users) {
    name.add(task.file->path.string());
    for (const fs::path& folder : task.file->flags.include_folders) name.add(folder.string());
  }
  return key_of(task) += name.text('-') + (task.compiler == Compiler::nvcc_plugin ? ".so" : ".module");
}

bool BuildCache::has(const CompileTask& task, const FurtherHeaders& headers) {
  return length_of_entry(product(task, headers)).has_value();
}

void BuildCache::add(const CompileTask& task, const FurtherHeaders& headers, std::string_view contents) {
  publish(product(task, headers), contents);
  publish(listing_of(task), headers.listing);
}

}  // namespace warpsweep
