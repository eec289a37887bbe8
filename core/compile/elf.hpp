#pragma once

#include <elf.h>

#include <cstring>
#include <vector>

#include "system/files.hpp"

namespace warpsweep {

// A view of a 64-bit ELF image, which is what shared libraries and cubins are. Its methods throw InputError
// if the image is damaged.
class Elf {
 public:
  Elf(std::string_view image, std::string name);

  const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  std::string_view contents(const Elf64_Shdr& section) const {
    return bytes_at(section.sh_offset, section.sh_size);
  }
  // The name of a symbol of this table.
  std::string_view name_of(const Elf64_Sym& symbol, const Elf64_Shdr& table) const;
  std::string_view name_of(const Elf64_Shdr& section) const {
    return name_of({.st_name = section.sh_name}, {.sh_link = read<Elf64_Ehdr>(0).e_shstrndx});
  }
  std::vector<std::string_view> needed_libraries() const;

  // The entries of a table of symbols or relocations.
  template <class Entry>
  std::vector<Entry> entries(const Elf64_Shdr& table) const {
    std::vector<Entry> all;
    for (std::size_t at = 0; at < table.sh_size; at += std::max(table.sh_entsize, sizeof(Entry)))
      all.push_back(read<Entry>(table.sh_offset + at));
    return all;
  }

 private:
  std::string_view bytes_at(std::size_t offset, std::size_t size) const;

  template <class Part>
  Part read(std::size_t offset) const {
    Part part{};
    std::memcpy(&part, bytes_at(offset, sizeof(part)).data(), sizeof(part));
    return part;
  }

  std::string_view image_;
  std::string name_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace warpsweep
