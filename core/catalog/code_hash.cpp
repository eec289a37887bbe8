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

  Hash hash;
  if (header.e_shnum == 0) hash.add(file);
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    Elf64_Shdr section{};
    std::memcpy(&section, bytes_at(header.e_shoff + i * header.e_shentsize, sizeof(section)).data(),
                sizeof(section));
    if (section.sh_type == SHT_PROGBITS && (section.sh_flags & SHF_ALLOC) != 0) {
      hash.add(bytes_at(section.sh_offset, section.sh_size));
    }
  }
  return hash.text('b');
}

}  // namespace warpsweep
