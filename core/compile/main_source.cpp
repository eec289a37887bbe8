#include "compile/main_source.hpp"

#include "compile/stand_ins.hpp"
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
  Strings code = names_of(task.kernels), lines;
  for (const auto& each : task.defines) code.push_back(each.second);
  for (const Defines& more : task.copies) append(code, each_of(more, &Defines::value_type::second));
  if (task.file->sources.includes_driver_api && !task.defines.empty())
    lines.emplace_back("#include <cuda.h>\n");  // It has parameters named N.
  for (const std::string& text : code) {
    for (const std::string_view word : pieces_of(text)) {
      const DataType* type = find_data_type(word);
      if (type != nullptr && type->name == word && !type->header.empty())
        add_missing(lines, {"#include <" + type->header + ">\n"});
    }
  }
  return join(lines, "");
}

}  // namespace

Strings early_macros(const CompileTask& task) {
  Strings options;
  for (const auto& [name, value] : task.file->flags.defines) {
    if (comes_before_headers(name)) options.push_back(fmt::format("-D{}={}", name, value));
  }
  return options;
}

std::string main_source(const CompileTask& task, const EditedSources& sources) {
  // The axes' macros come after these headers, which one named N or T would otherwise break.
  std::string text = task.compiler == Compiler::nvcc_plugin ? "#include <warpsweep/plugin.hpp>\n"
                     : task.compiler == Compiler::nvrtc     ? as_under_nvcc(task)
                                                            : "";
  text += type_headers(task) + (task.compiler == Compiler::nvrtc ? "" : unroll_constants(task));
  text += definitions(
      those_of(task.file->flags.defines, [](const auto& each) { return !comes_before_headers(each.first); }));
  text += definitions(task.defines);
  for (const fs::path& header : task.file->flags.pre_includes) text += sources.include_line(header) + "\n";
  text += sources.include_line(task.file->path) + "\n" + redefinition_checks(task.defines);
  return task.kernels.empty() ? text : text + signature_questions(task);
}

}  // namespace warpsweep
