#include "compile/shared_libraries.hpp"

#include "compile/elf.hpp"
#include "model/hash.hpp"
#include "system/process.hpp"

namespace warpsweep {
namespace {

bool is_runtime(const fs::path& library) {
  static const Strings runtimes =
      split("libc libm libdl librt libpthread libstdc++ libgcc_s libasan libubsan");
  const std::string name = library.filename();
  return name.starts_with("ld-") || contains(runtimes, name.substr(0, name.find(".so")));
}

// A library such as cuBLAS has half a gigabyte. The linker's own hash of it, the build ID, is near its start.
std::optional<std::string> hash_by_build_id(const fs::path& path) {
  constexpr std::uintmax_t large_bytes = 32 << 20;
  constexpr std::string_view note("\3\0\0\0GNU\0", 8);
  std::error_code unknown;
  if (fs::file_size(path, unknown) < large_bytes) return std::nullopt;
  const std::string start = read_file(path, 4096);
  const std::size_t at = start.find(note);
  if (at == std::string::npos) return std::nullopt;
  return Hash().add(start.substr(at + note.size(), 16)).text('b');
}

// A line of ldd is "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)".
std::vector<fs::path> ask_loader(const fs::path& file) {
  std::vector<fs::path> found;
  for (const std::string& line : split(capture({{"ldd", file}}, std::chrono::minutes(1)).output, '\n')) {
    const std::size_t arrow = line.find(" => "), start = arrow == std::string::npos ? 1 : arrow + 4;
    const fs::path path = line.substr(start, line.rfind(" (") - start);
    if (is_file(path)) found.push_back(path);
  }
  return found;
}

}  // namespace

std::string hash_library(const fs::path& path) {
  if (const auto hash = hash_by_build_id(path)) return *hash;
  const std::string file = read_file(path);
  const Elf library(file, path.string());
  Hash hash;
  if (library.sections().empty()) hash.add(file);
  for (const Elf64_Shdr& section : library.sections()) {
    if ((section.sh_type == SHT_PROGBITS || section.sh_type == SHT_RELA) &&
        (section.sh_flags & SHF_ALLOC) != 0)
      hash.add(library.contents(section));
    // Calling ceil in the place of floor changes only a name.
    if (section.sh_type != SHT_DYNSYM) continue;
    for (const Elf64_Sym& symbol : library.entries<Elf64_Sym>(section))
      hash.add(library.name_of(symbol, section));
  }
  return hash.text('b');
}

std::vector<fs::path> loaded_libraries(const fs::path& library) {
  const std::string file = read_file(library);
  if (std::ranges::all_of(Elf(file, library.string()).needed_libraries(), is_runtime)) return {};
  return those_of(ask_loader(library), std::not_fn(is_runtime));
}

// ldd spells their paths from the file's own folder.
std::set<fs::path> with_libraries_beside(const fs::path& file) {
  std::set<fs::path> all{file};
  for (const fs::path& library : ask_loader(file)) {
    if (library.native().starts_with(file.parent_path().native() + "/")) all.insert(library);
  }
  return all;
}

bool holds_system_libraries(const fs::path& folder) {
  return std::ranges::any_of(split("libc.so.6 libstdc++.so.6 libcudart.so.12 libcudart.so.13 libcuda.so.1"),
                             [&](const std::string& name) { return is_file(folder / name); });
}

}  // namespace warpsweep
