#include "catalog/code_hash.hpp"

#include "catalog/elf.hpp"
#include "model/hash.hpp"

namespace warpsweep {

std::string hash_library(const fs::path& path) {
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

}  // namespace warpsweep
