#include "catalog/code_hash.hpp"

#include <elf.h>

#include <cstring>

#include "model/error.hpp"
#include "model/hash.hpp"

namespace warpsweep {

std::string hash_library(const fs::path& path) {
  const std::string file = read_file(path);
  const auto bytes_at = [&](std::size_t offset, std::size_t size) {
    if (offset > file.size() || size > file.size() - offset)
      throw InputError("{} is a damaged library", path.string());
    return std::string_view(file).substr(offset, size);
  };
  Elf64_Ehdr header{};
  std::memcpy(&header, bytes_at(0, sizeof(header)).data(), sizeof(header));

  const auto section_at = [&](std::size_t index) {
    Elf64_Shdr section{};
    std::memcpy(&section, bytes_at(header.e_shoff + index * header.e_shentsize, sizeof(section)).data(),
                sizeof(section));
    return section;
  };

  Hash hash;
  if (header.e_shnum == 0) hash.add(file);
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const Elf64_Shdr section = section_at(i);
    if ((section.sh_type == SHT_PROGBITS || section.sh_type == SHT_RELA) &&
        (section.sh_flags & SHF_ALLOC) != 0) {
      hash.add(bytes_at(section.sh_offset, section.sh_size));
    }
    // Calling ceil in the place of floor changes only a name.
    for (std::size_t at = 0; section.sh_type == SHT_DYNSYM && at < section.sh_size; at += sizeof(Elf64_Sym)) {
      Elf64_Sym symbol{};
      std::memcpy(&symbol, bytes_at(section.sh_offset + at, sizeof(symbol)).data(), sizeof(symbol));
      hash.add(bytes_at(section_at(section.sh_link).sh_offset + symbol.st_name, 1).data());
    }
  }
  return hash.text('b');
}

}  // namespace warpsweep
