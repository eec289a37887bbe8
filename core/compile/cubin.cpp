#include "compile/cubin.hpp"

#include <boost/core/demangle.hpp>

#include "compile/elf.hpp"
#include "compile/main_source.hpp"
#include "model/error.hpp"
#include "syntax/cpp.hpp"

namespace warpsweep {
namespace {

class Cubin : public Elf {
 public:
  explicit Cubin(std::string_view image) : Elf(image, "the compiler's cubin") {
    for (const Elf64_Shdr& section : sections()) {
      if (section.sh_type == SHT_SYMTAB) table_ = section;
    }
    symbols_ = entries<Elf64_Sym>(table_);
  }

  std::string_view name_at(std::size_t index) const { return name_of(symbols_.at(index), table_); }
  // Its size is zero if there is none.
  Elf64_Sym symbol(std::string_view name) const {
    const auto found =
        std::ranges::find(symbols_, name, [&](const Elf64_Sym& each) { return name_of(each, table_); });
    return found == symbols_.end() ? Elf64_Sym{} : *found;
  }

 private:
  Elf64_Shdr table_{};
  std::vector<Elf64_Sym> symbols_;
};

// From a name such as "warpsweep_signature<void (*)(float const*, int)>".
Strings parameters_in(const std::string& symbol) {
  const std::string name = boost::core::demangle(symbol.c_str());
  constexpr std::string_view start = "(*)(";
  const std::size_t first = name.find(start) + start.size();
  return split_list(std::string_view(name).substr(first, name.rfind(')') - first));
}

}  // namespace

Strings symbols_in_address_table(std::string_view cubin) {
  const Cubin image(cubin);
  const Elf64_Sym table = image.symbol(address_table);
  Strings symbols(table.st_size / sizeof(void*));
  for (const Elf64_Shdr& section : image.sections()) {
    if ((section.sh_type != SHT_REL && section.sh_type != SHT_RELA) || section.sh_info != table.st_shndx)
      continue;
    for (const Elf64_Rel& relocation : image.entries<Elf64_Rel>(section)) {
      const std::size_t place = (relocation.r_offset - table.st_value) / sizeof(void*);
      if (place < symbols.size()) symbols[place] = image.name_at(ELF64_R_SYM(relocation.r_info));
    }
  }
  return symbols;
}

Module make_module(const CompileTask& task, std::string cubin, const Strings& symbols) {
  Module module{std::move(cubin)};
  const Cubin image(module.cubin);
  std::size_t next = 0;
  for (const std::string& name : task.kernels) {
    const std::string& symbol = symbols.at(next++);
    const std::string_view code = image.contents(image.sections().at(image.symbol(symbol).st_shndx));
    module.kernels.push_back({name, symbol, parameters_in(symbols.at(next++)), Hash().add(code).text('k')});
  }
  for (const std::string& name : task.variables) {
    const std::string& symbol = symbols.at(next++);
    module.variables.push_back({name, symbol, parameters_in(symbols.at(next++)).at(0)});
  }
  return module;
}

}  // namespace warpsweep
