#include "compile/elf.hpp"

namespace warpsweep {
Elf::Elf(std::string_view image, std::string name) : image_(image), name_(std::move(name)) {
  const auto header = read<Elf64_Ehdr>(0);
  for (std::size_t i = 0; i < header.e_shnum; ++i)
    sections_.push_back(read<Elf64_Shdr>(header.e_shoff + i * header.e_shentsize));
}

std::string_view Elf::bytes_at(std::size_t offset, std::size_t size) const {
  if (offset > image_.size() || size > image_.size() - offset) throw InputError("{} is damaged", name_);
  return image_.substr(offset, size);
}

std::string_view Elf::name_of(const Elf64_Sym& symbol, const Elf64_Shdr& table) const {
  const std::size_t names =
      table.sh_link < sections_.size() ? sections_[table.sh_link].sh_offset : image_.size();
  return bytes_at(names + symbol.st_name, 1).data();
}

std::vector<std::string_view> Elf::needed_libraries() const {
  std::vector<std::string_view> names;
  for (const Elf64_Shdr& section : sections_) {
    if (section.sh_type != SHT_DYNAMIC) continue;
    for (const Elf64_Dyn& entry : entries<Elf64_Dyn>(section)) {
      if (entry.d_tag == DT_NEEDED)
        names.push_back(name_of({.st_name = static_cast<Elf64_Word>(entry.d_un.d_val)}, section));
    }
  }
  return names;
}

}  // namespace warpsweep
