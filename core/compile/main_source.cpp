#include "compile/main_source.hpp"

#include <boost/core/demangle.hpp>

#include "compile/elf.hpp"
#include "syntax/cpp.hpp"

namespace warpsweep {
namespace {

std::string definitions(const Defines& defines) {
  std::string text;
  for (const auto& [name, value] : defines) text += fmt::format("#undef {0}\n#define {0} {1}\n", name, value);
  return text;
}

// Stands after the user's source, and stops the build if that has given one of the sweep's macros another
// value. The compiler only warns of a redefinition, and not even that after an #undef or with -w.
std::string redefinition_checks(const Defines& defines) {
  std::string text = R"(
#define WARPSWEEP_QUOTED(...) #__VA_ARGS__
#define WARPSWEEP_EXPANDED(...) WARPSWEEP_QUOTED(__VA_ARGS__)
constexpr bool warpsweep_same(const char* warpsweep_a, const char* warpsweep_b) {
  while (*warpsweep_a != 0 && *warpsweep_a == *warpsweep_b) ++warpsweep_a, ++warpsweep_b;
  return *warpsweep_a == *warpsweep_b;
}
)";
  for (const auto& [name, value] : defines) {
    text += fmt::format(R"(#define WARPSWEEP_GIVEN_{0} {1}
#ifdef {0}
static_assert(warpsweep_same(WARPSWEEP_EXPANDED({0}), WARPSWEEP_EXPANDED(WARPSWEEP_GIVEN_{0})), "'{0}' redefined");
#endif
)",
                        name, value);
  }
  return defines.empty() ? "" : text;
}

// nvcc does not expand a macro in `#pragma unroll N`, but it finds a constant of that name.
std::string unroll_constants(const CompileTask& task) {
  std::string text;
  for (const auto& [name, value] : task.defines) {
    if (task.file->sources.unroll_counts.contains(name) && parse<int>(value))
      text += fmt::format("#undef {0}\nconstexpr int {0} = {1};\n", name, value);
  }
  return text;
}

// A kernel that is a template on its type need not know the header of the type that a sweep gives it.
std::string type_headers(const CompileTask& task) {
  Strings code = task.kernels, lines;
  for (const auto& each : task.defines) code.push_back(each.second);
  for (const std::string& text : code) {
    for (const std::string_view word : pieces_of(text)) {
      const DataType* type = find_data_type(word);
      if (type != nullptr && type->name == word && !type->header.empty())
        add_missing(lines, {"#include <" + type->header + ">\n"});
    }
  }
  return join(lines, "");
}

// An enum is passed as the integer beneath it.
constexpr const char* signature_templates = R"(
template <class WarpsweepType, bool = __is_enum(WarpsweepType)>
struct warpsweep_passed { using warpsweep_type = WarpsweepType; };
template <class WarpsweepType>
struct warpsweep_passed<WarpsweepType, true> { using warpsweep_type = __underlying_type(WarpsweepType); };
template <class... WarpsweepTypes>
auto warpsweep_types(void (*)(WarpsweepTypes...)) -> void (*)(typename warpsweep_passed<WarpsweepTypes>::warpsweep_type...);
template <class WarpsweepType>
__device__ char warpsweep_signature;
)";

std::string kernel_references(const CompileTask& task) {
  std::string text = fmt::format("{}#line 1 \"{}\"\n", signature_templates, names_file);
  for (std::size_t i = 0; i < task.kernels.size(); ++i)
    text += fmt::format("using warpsweep_kernel_{} = decltype(warpsweep_types(&{}));\n", i, task.kernels[i]);
  for (std::size_t i = 0; i < task.variables.size(); ++i)
    text += fmt::format("using warpsweep_variable_{} = void (*)(decltype(&{}));\n", i, task.variables[i]);
  if (task.compiler == Compiler::nvrtc) return text;
  return text + fmt::format("extern \"C\" {{ __device__ const void* {}[] = {{(const void*){}}}; }}\n",
                            address_table, join(wanted_names(task), ", (const void*)"));
}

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

std::string main_source(const CompileTask& task) {
  const std::string path = task.file->path.string();
  // The axes' macros come after these headers, which one named N or T would otherwise break. nvcc includes
  // the three of C by itself, so many kernels rely on them without saying so.
  const std::string_view headers =
      task.compiler == Compiler::nvcc_plugin ? "#include <warpsweep/plugin.hpp>\n"
      : task.compiler == Compiler::nvrtc     ? "#include <limits.h>\n#include <math.h>\n#include <stdlib.h>\n"
                                             : "";
  return fmt::format("{}{}{}{}{}#include {}\n{}{}", definitions(task.file->flags.defines), headers,
                     type_headers(task), task.compiler == Compiler::nvrtc ? "" : unroll_constants(task),
                     definitions(task.defines),
                     path.find('"') == std::string::npos ? '"' + path + '"' : '<' + path + '>',
                     redefinition_checks(task.defines), task.kernels.empty() ? "" : kernel_references(task));
}

Strings wanted_names(const CompileTask& task) {
  Strings names;
  for (std::size_t i = 0; i < task.kernels.size(); ++i) {
    names.push_back("&" + task.kernels[i]);
    names.push_back(fmt::format("&warpsweep_signature<warpsweep_kernel_{}>", i));
  }
  for (std::size_t i = 0; i < task.variables.size(); ++i) {
    names.push_back("&" + task.variables[i]);
    names.push_back(fmt::format("&warpsweep_signature<warpsweep_variable_{}>", i));
  }
  return names;
}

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
