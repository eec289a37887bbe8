#include "compile/cubin.hpp"

namespace warpsweep {

Cubin::Cubin(std::string_view image) {
  const Elf elf(image, "the compiler's cubin");
  for (const Elf64_Shdr& table : elf.sections()) {
    if (table.sh_type != SHT_SYMTAB) continue;
    for (const Elf64_Sym& symbol : elf.entries<Elf64_Sym>(table)) {
      if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= elf.sections().size()) continue;
      const Elf64_Shdr& section = elf.sections()[symbol.st_shndx];
      const std::string_view name = elf.name_of(symbol, table);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) code_[name] = elf.contents(section);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && section.sh_type == SHT_PROGBITS &&
          !has_text(name, "warpsweep"))
        data_.insert(elf.contents(section).substr(symbol.st_value, symbol.st_size));
    }
  }
}

std::string_view Cubin::code(std::string_view symbol) const {
  const auto found = code_.find(symbol);
  return found != code_.end() ? found->second : "";
}

std::string encode_with(Module module, std::string cubin) {
  module.cubin = std::move(cubin);
  const Cubin image(module.cubin);
  Hash data;
  for (const std::string_view value : image.data()) data.add(value);
  const std::string of_data = data.text('d');
  for (Module::Kernel& kernel : module.kernels) {
    if (image.code(kernel.symbol).empty()) return "";
    kernel.code = Hash().add(image.code(kernel.symbol)).add(of_data).text('k');
  }
  return module.encode();
}

// An instruction has two words. In the first, a constant operand has its bank above its offset.
bool are_same_instructions(std::string_view one, std::string_view other) {
  constexpr std::uint64_t bank_bits = 0x1FULL << 54, table_bank = 4ULL << 54, offset_bits = 0x1FFFFULL << 37;
  const auto word = [](std::string_view code, std::size_t at) {
    const auto bits = number_at<std::uint64_t>(code, at);
    return at % 16 == 0 && (bits & bank_bits) == table_bank ? bits & ~offset_bits : bits;
  };
  if (one.size() != other.size()) return false;
  for (std::size_t at = 0; at + 8 <= one.size(); at += 8) {
    if (word(one, at) != word(other, at)) return false;
  }
  return true;
}

}  // namespace warpsweep
