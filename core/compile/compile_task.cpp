#include "compile/compile_task.hpp"

#include <regex>

#include "compile/main_source.hpp"

namespace warpsweep {
namespace {

Strings from_first_error(const std::string& log) {
  constexpr std::size_t max_lines = 20;
  static const Strings signs{
      ": error", "error :", "error   :", "catastrophic", "fatal", "undefined reference", "cannot find"};
  Strings lines = split(log, '\n');
  const auto first = std::ranges::find_if(lines, [](const std::string& line) {
    return std::ranges::any_of(signs, [&](const std::string& sign) { return has_text(line, sign); });
  });
  if (first != lines.end()) lines.erase(lines.begin(), first);
  lines.resize(std::min(lines.size(), max_lines));
  return lines;
}

// `line` is such as: warpsweep_names(2): error: identifier "x" is undefined
std::optional<CompileError> error_in_name(const CompileTask& task, std::string_view line) {
  if (!line.starts_with(names_file)) return std::nullopt;
  const Strings names = task.names();
  line.remove_prefix(names_file.size() + 1);
  const std::size_t number = parse<std::size_t>(line.substr(0, line.find(')'))).value_or(0);
  if (number == 0 || number > names.size()) return std::nullopt;
  // The compiler's other words here are about the generated code.
  const std::string_view cause = line.substr(line.find(": ", line.find("error")) + 2);
  CompileError error("{} has no {} {}{}", task.file->path.filename().string(),
                     number <= task.kernels.size() ? "kernel" : "variable", quote(names[number - 1]),
                     has_text(cause, "warpsweep") ? "" : fmt::format(" ({})", cause));
  error.bad_name = names[number - 1];
  return error;
}

// The compiler names the kernel's line last among the templates that it was instantiating.
std::optional<CompileError> error_in_order_of_members(const CompileTask& task, const std::string& lines) {
  static const std::regex place(fmt::format(R"(at line (\d+) of {})", names_file));
  std::smatch line;
  if (!has_text(lines, "warpsweep_nth") || !std::regex_search(lines, line, place)) return std::nullopt;
  const std::string& kernel = task.kernels.at(std::stoul(line.str(1)) - 1).name;
  CompileError error(
      "{} takes a struct whose members cannot be given in order, since it has a constructor, a base class, a "
      "union or a bit field; name them, as in {{n: 1}}",
      kernel);
  error.bad_name = kernel;
  return error;
}

}  // namespace

SourceFile::SourceFile(fs::path file, const PluginSource& source, Defines header_defines,
                       const std::string& further_flags)
    : path(std::move(file)),
      flags(read_flags(source, further_flags)),
      sources(scan_sources(path, flags, header_defines)),
      typed_flags_(join(source.flags) + "\n" + join(source.libraries) + further_flags),
      header_defines_(std::move(header_defines)) {
  hash = hash_with(sources);
}

bool SourceFile::has_changed() const { return hash_with(scan_sources(path, flags, header_defines_)) != hash; }

std::string SourceFile::hash_with(const Sources& found) const {
  Hash all;
  all.add(found.hash).add(typed_flags_);
  for (const auto* files : {&flags.library_files, &flags.option_files}) {
    for (const fs::path& file : *files) all.add(hash_file(file));
  }
  return all.text('s');
}

std::set<fs::path> SourceFile::hashed_files() const {
  std::set<fs::path> all = sources.files;
  for (const auto* files : {&flags.library_files, &flags.option_files})
    all.insert(files->begin(), files->end());
  return all;
}

Strings CompileTask::names() const {
  Strings all = names_of(kernels);
  append(all, variables);
  return all;
}

std::string warning_of_nvrtcs_code(const fs::path& file, const CompileError& error) {
  return fmt::format("warning: the times of {} are those of NVRTC's code, because nvcc says: {}",
                     printable(file.filename().string()), printable(error.first_line(), 300));
}

std::optional<CompileError> error_of(const CompileTask& task, const CompileResult& result) {
  // A source that sets a swept macro in a way that no edit has replaced is refused. Otherwise the row would
  // show the sweep's value although the source's value ran.
  for (const auto& [macro, value] : task.defines) {
    if (has_text(result.log, fmt::format("\"{}\" redefined", macro)) ||
        has_text(result.log, fmt::format("'{}' redefined", macro)))
      return CompileError("the source defines {0} again; put its default inside #ifndef {0}", macro);
  }
  if (!result.product.empty()) return std::nullopt;
  Strings lines = from_first_error(result.log);
  if (lines.empty() || result.was_interrupted) return CompileError("{}", result.ending);
  const Flags& flags = task.file->flags;
  if (has_text(lines[0], "nvcc fatal") && has_text(lines[0], "architecture") && flags.targets.empty()) {
    throw MachineError(
        "nvcc {} cannot compile for this GPU, which is sm_{}; name a toolkit that can in CUDACXX. CUDA 13 "
        "starts at sm_75, and Blackwell needs CUDA 12.8",
        task.toolchain->version, task.target().machine);
  }
  if (auto error = error_in_name(task, lines[0])) return error;
  if (auto error = error_in_order_of_members(task, join(lines, "\n"))) return error;

  if (task.architecture == 0 && (has_text(lines[0], ".target") || has_text(lines[0], "sm_")))
    lines[0] += fmt::format(
        " (without a GPU, it is compiled for sm_{}; name another as in `compile: {{flags: "
        "[-arch=sm_100a]}}`)",
        task.target().machine);
  CompileError error("{}", join(lines, "\n"));
  error.has_log = true;
  error.exceeds_limit = has_text(lines[0], sign_of_limit);
  return error;
}

}  // namespace warpsweep
