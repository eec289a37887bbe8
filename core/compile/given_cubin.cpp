#include "compile/given_cubin.hpp"

#include "compile/elf.hpp"
#include "declared/launches.hpp"

namespace warpsweep {
namespace {

constexpr Elf64_Word info_section = SHT_LOPROC;  // Its sh_info is the section of a kernel's code.
constexpr unsigned char entry_flag = 0x10;       // In a symbol's st_other, it marks a kernel.
constexpr std::size_t max_parameters = 1 << 15;

// An attribute has a byte for its format, one for its kind, and two for its value or for the length of that.
// One that describes a parameter has four bytes of no interest, its position, its offset, and a word that
// holds its size. Kernels with over 4 KiB of parameters have the second kind.
std::vector<Module::Part> parts_in_info(std::string_view info) {
  constexpr std::uint8_t with_length = 4, parameter = 0x17, large_parameter = 0x45;
  std::vector<Module::Part> parts;
  for (std::size_t at = 0; at < info.size();) {
    const auto format = number_at<std::uint8_t>(info, at), kind = number_at<std::uint8_t>(info, at + 1);
    if (format == with_length && (kind == parameter || kind == large_parameter)) {
      const std::size_t position = number_at<std::uint16_t>(info, at + 8) % max_parameters;
      const auto word = number_at<std::uint32_t>(info, at + 12);
      parts.resize(std::max(parts.size(), position + 1));
      parts[position].bytes = kind == parameter ? word >> 18 : word & 0xFFFF;
    }
    at += 4 + (format == with_length ? number_at<std::uint16_t>(info, at + 2) : 0);
  }
  return parts;
}

// A type is taken from the symbol only if its size agrees with the cubin, which shows that it was read
// rightly.
void add_types(GivenCubin::Kernel& kernel) {
  if (!kernel.parameters || kernel.parameters->size() != kernel.parts.size()) return;
  for (std::size_t i = 0; i < kernel.parts.size(); ++i) {
    if (known_size_of(CppType((*kernel.parameters)[i])) == kernel.parts[i].bytes)
      kernel.parts[i].type = (*kernel.parameters)[i];
  }
}

// From Volta on, an instruction has 16 bytes, and its low nine bits name the operation.
bool has_texture_instruction(std::string_view code) {
  for (std::size_t at = 0; at < code.size(); at += 16) {
    const unsigned operation = number_at<std::uint16_t>(code, at) & 0x1FFU;
    if ((operation >= 0x160 && operation <= 0x170) || (operation >= 0x198 && operation <= 0x19E)) return true;
  }
  return false;
}

bool is_relocated(const Elf& elf, const Elf64_Sym& symbol) {
  for (const Elf64_Shdr& table : elf.sections()) {
    if ((table.sh_type != SHT_REL && table.sh_type != SHT_RELA) || table.sh_info != symbol.st_shndx) continue;
    for (const Elf64_Rel& entry : elf.entries<Elf64_Rel>(table)) {
      if (entry.r_offset - symbol.st_value < symbol.st_size) return true;
    }
  }
  return false;
}

}  // namespace

GivenCubin::GivenCubin(std::string_view image, const std::string& name) {
  if (!image.starts_with(ELFMAG) || number_at<Elf64_Half>(image, offsetof(Elf64_Ehdr, e_machine)) != EM_CUDA)
    throw InputError(
        "{} is not a cubin; `nvcc -cubin` makes one, and `cuobjdump -xelf all` takes them out of a program",
        name);
  const Elf elf(image, name);
  const std::vector<Elf64_Shdr>& sections = elf.sections();
  std::map<std::size_t, std::string_view> infos;
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type == info_section) infos[section.sh_info] = elf.contents(section);
  }
  const Elf64_Shdr* table = find_where(sections, [](const auto& each) { return each.sh_type == SHT_SYMTAB; });
  if (table == nullptr) throw InputError("{} is damaged", name);

  for (const Elf64_Sym& symbol : elf.entries<Elf64_Sym>(*table)) {
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= sections.size()) continue;
    const Elf64_Shdr& section = sections[symbol.st_shndx];
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && (symbol.st_other & entry_flag) != 0) {
      kernels.push_back({SymbolName(elf.name_of(symbol, *table)), parts_in_info(infos[symbol.st_shndx]),
                         has_texture_instruction(elf.contents(section))});
      add_types(kernels.back());
    }
    if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT) continue;
    const std::string_view start = section.sh_type == SHT_PROGBITS ? elf.contents(section) : "";
    if (!start.empty() && symbol.st_value > start.size()) throw InputError("{} is damaged", name);
    if (contains({".nv.global", ".nv.global.init", ".nv.constant3"}, elf.name_of(section)))
      variables.push_back({SymbolName(elf.name_of(symbol, *table)), symbol.st_size,
                           start.empty() ? start : start.substr(symbol.st_value, symbol.st_size),
                           is_relocated(elf, symbol)});
  }
}

}  // namespace warpsweep
