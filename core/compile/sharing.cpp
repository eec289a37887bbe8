#include "compile/sharing.hpp"

#include "syntax/pruning.hpp"

namespace warpsweep {
namespace {

std::string namespace_of_copy(std::size_t index) { return fmt::format("warpsweep_{}", index); }

// Where the function's own name starts in one such as "a::b<c::d>".
std::size_t own_name_in(std::string_view kernel) { return kernel.substr(0, kernel.find('<')).rfind(':') + 1; }

std::string_view own_name(std::string_view kernel) {
  return trim(kernel.substr(0, kernel.find('<')).substr(own_name_in(kernel)));
}

bool stands_only_in_kernels(const std::string& macro, const CompileTask& task) {
  const Sources& sources = task.file->sources;
  const auto uses_it = [&](const auto& each) { return has_text(each.second, macro); };
  // The toolkit's headers are not scanned, and these are the names that they test.
  const bool may_be_toolkits =
      macro.starts_with('_') || macro.starts_with("CU") || macro.starts_with("CCCL") || macro == "NDEBUG";
  return sources.kernel_words.contains(macro) && !sources.unroll_counts.contains(macro) && !may_be_toolkits &&
         std::ranges::none_of(task.defines, uses_it) &&
         std::ranges::none_of(task.file->flags.defines, uses_it);
}

// C linkage would give all copies one symbol.
std::string copy_of(std::string_view kernel, std::size_t line, std::size_t index, const Defines& defines) {
  std::string before, after, text(kernel);
  for (const auto& [name, value] : defines) {
    before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n#define {0} {1}\n", name, value);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", name);
  }
  if (const std::size_t linkage = text.find("\"C\""); linkage < text.find('('))
    text.replace(linkage, 3, "\"C++\"");
  return fmt::format("\n{}extern \"C++\" {{ namespace {} {{\n#line {}\n{}\n}} }}\n{}", before,
                     namespace_of_copy(index), line, text, after);
}

}  // namespace

bool can_share_nvcc(const CompileTask& one, const CompileTask& other) {
  const auto source_of = [](const CompileTask& task) {
    return std::tie(task.compiler, task.file, task.variables);
  };
  if (one.compiler != Compiler::nvcc_cubin || source_of(one) != source_of(other)) return false;
  if (one.defines == other.defines) return true;
  const auto can_differ = [&](const auto& ours, const auto& theirs) {
    return ours.first == theirs.first &&
           (ours.second == theirs.second || stands_only_in_kernels(ours.first, other));
  };
  return std::ranges::equal(one.defines, other.defines, can_differ) &&
         std::ranges::all_of(other.kernels, [&](const KernelSpec& kernel) {
           return other.file->sources.kernel_words.contains(own_name(kernel.name));
         });
}

SharedTask::SharedTask(const Tasks& tasks) : all(tasks.at(0)) {
  for (const CompileTask& task : tasks) {
    std::vector<KernelSpec> own = task.kernels;
    if (task.defines != all.defines) {
      const std::size_t index = index_of(all.copies, task.defines);
      if (index == all.copies.size()) all.copies.push_back(task.defines);
      for (KernelSpec& kernel : own)
        kernel.name.insert(own_name_in(kernel.name), namespace_of_copy(index) + "::");
    }
    add_kernels(all.kernels, own);
    kernels.push_back(names_of(own));
  }
}

std::string with_copies_of_kernels(std::string_view text, const CompileTask& task) {
  std::string all;
  std::string_view::iterator copied = text.begin();
  const auto line_at = [&](std::string_view::iterator place) {
    return static_cast<std::size_t>(1 + std::count(text.begin(), place, '\n'));
  };
  for (const auto& [name, definition] : kernel_definitions(text)) {
    all.append(std::exchange(copied, definition.end()), definition.end());
    for (std::size_t i = 0; i < task.copies.size(); ++i) {
      const auto is_wanted = [&, own = name](const KernelSpec& kernel) {
        return own_name(kernel.name) == own && has_text(kernel.name, namespace_of_copy(i) + "::");
      };
      if (std::ranges::any_of(task.kernels, is_wanted))
        all += copy_of(definition, line_at(definition.begin()), i, task.copies[i]);
    }
    all += fmt::format("\n#line {}\n", line_at(copied));
  }
  return all.append(copied, text.end());
}

}  // namespace warpsweep
