#include <sys/mman.h>
#include <unistd.h>

#include <boost/algorithm/string/finder.hpp>
#include <boost/algorithm/string/iter_find.hpp>

#include "compile/cubin.hpp"
#include "compile/main_source.hpp"
#include "compile/processes.hpp"
#include "compile/sharing.hpp"

namespace warpsweep {
namespace {

// The host compiler reads such a file in the place of "@file".
std::string response_file(const Strings& words, std::string_view separator) {
  Strings lines;
  for (const std::string& word : words) {
    std::string& escaped = lines.emplace_back();
    for (const char c : word) escaped += {'\\', c};
  }
  return join(lines, separator) + "\n";
}

// nvcc puts one -Xlinker before the file, and the file supplies the others.
std::string linker_options(const CompileTask& task) {
  const Flags& flags = task.file->flags;
  Strings words{"--exclude-libs=ALL",
                "--no-undefined",
                "-zlazy",
                "--wrap=cudaFuncSetAttribute",
                "--wrap=cudaFuncSetCacheConfig",
                prebuilt_sdk()};
  for (const auto* folders : {&flags.library_folders, &task.toolchain->library_folders}) {
    for (const fs::path& folder : *folders)
      append(words, {"-L" + folder.string(), "-rpath=" + folder.string()});
  }
  append(words, flags.libraries);
  return response_file(words, "\n-Xlinker ");
}

// A copy has left its folder, where an #include that the scan has missed must still be found.
std::string preprocessor_options(const CompileTask& task, const EditedSources& sources) {
  Strings words = early_macros(task);
  for (const auto& [original, copy] : sources.copies())
    add_missing(words, {"-iquote" + original.parent_path().string()});
  words.push_back("-I" + sdk_folder().string());
  for (const fs::path& folder : task.file->flags.include_folders) words.push_back("-I" + folder.string());
  return response_file(words, "\n");
}

// A plugin's PTX lets the driver compile it for a later GPU, unless it is for this GPU alone.
Strings plugin_options(const CompileTask& task) {
  Targets targets = task.file->flags.targets;
  if (targets.empty()) targets.architecture = "sm_" + task.target().machine;
  if (const std::string& name = targets.architecture;
      name.starts_with("sm_") && name.ends_with('a') && targets.code.empty()) {
    targets.pairs.push_back(fmt::format("arch=compute_{},code={}", name.substr(3), name));
    targets.architecture.clear();
  }
  Strings words = targets.options();
  append(words,
         split(fmt::format(
             "-shared -Xcompiler=-fPIC,-fvisibility=hidden -Xlinker=@linking -DWARPSWEEP_PREBUILT_FOR={}",
             _GLIBCXX_RELEASE)));
  return words;
}

bool is_relocatable(const Flags& flags) {
  const std::string options = join(flags.options, "=");
  return has_text(options, "-rdc=true") || has_text(options, "--relocatable-device-code=true");
}

// The words of a Makefile's rule, as the host compiler writes it.
Strings words_of_rule(std::string_view rule) {
  Strings words(1);
  for (; !rule.empty(); rule.remove_prefix(1)) {
    const bool is_escape = rule.starts_with("$$") || rule.starts_with("\\ ") || rule.starts_with("\\#") ||
                           rule.starts_with("\\:");
    if (is_escape) rule.remove_prefix(1);
    if (!is_escape && (rule[0] == ' ' || rule[0] == '\n')) {
      words.emplace_back();
    } else {
      words.back() += rule[0];
    }
  }
  return words;
}

// Each pass of the host compiler leaves a rule that lists what it has read. nvcc's own -MD joins these, but
// cuts a path at a quote.
std::set<fs::path> headers_read(const fs::path& folder) {
  std::set<fs::path> headers;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.extension() != ".d") continue;
    for (const std::string& word : words_of_rule(read_file(file))) {
      if (word.starts_with('/') && !word.starts_with(folder.native())) headers.insert(word);
    }
  }
  return headers;
}

// Some of nvcc's tools fail on a full disk without saying why, and nvcc then removes what they wrote.
void require_room_to_compile(const fs::path& folder, std::string_view log) {
  constexpr std::uintmax_t needed_bytes = 32 << 20, max_quoted_bytes = 1000;
  const auto mentions = [&](const char* words) { return has_text(log, words); };
  std::error_code unknown;
  if (mentions("No space left on device") || mentions("Disk quota exceeded") ||
      fs::space(folder, unknown).available < needed_bytes)
    throw MachineError(
        "nvcc failed, with little or no room for its temporary files in {}; free some, or set TMPDIR to "
        "another folder. It said:\n{}",
        folder.string(), trim(log.substr(0, max_quoted_bytes)));
}

// The runs of nvcc on one source, in a folder of their own. Declared kernels take two steps, so that one
// parse of the source can serve many modules: the first makes PTX, and the second assembles some of its
// kernels.
class NvccRuns {
 public:
  NvccRuns(const CompileTask& task, CompilerWatch& watch) : task_(&task), watch_(&watch) {}

  // The product is a plugin's library, or the PTX of all the task's kernels.
  CompileResult compile(bool may_prune) {
    const EditedSources sources(*task_, folder_.path(), may_prune);
    for (const auto& [original, copy] : sources.copies()) write(copy.place, copy.text);
    write("warpsweep_main.cu", main_source(*task_, sources));
    write("includes", preprocessor_options(*task_, sources));
    write("linking", linker_options(*task_));
    Strings words = task_->compiler == Compiler::nvcc_plugin
                        ? plugin_options(*task_)
                        : Strings{"-ptx", "-arch=compute_" + task_->target().source};
    // Without --keep, nvcc would remove the rules that -MD leaves.
    append(words, split("-std=c++20 -O3 --extended-lambda --expt-relaxed-constexpr -Xcompiler=@includes,-MD "
                        "--keep --keep-dir=. warpsweep_main.cu"));
    parsed_ = run(words);
    parsed_.headers = headers_read(folder_.path());
    parsed_.was_pruned = sources.is_pruned();
    if (task_->compiler == Compiler::nvcc_cubin && !parsed_.product.empty()) {
      signatures_ = read_signatures(*task_, take_symbols_from(parsed_.product), parsed_.product);
      write("kernels.ptx", parsed_.product);
      parsed_.has_shared_function = has_shared_function(parsed_.product);
    }
    return parsed_;
  }

  // Makes a task's module of the kernels that compile() has made under these names.
  CompileResult assemble(const CompileTask& task, const Strings& names) {
    Module module{.variables = signatures_.variables};
    for (std::size_t i = 0; i < names.size(); ++i)
      module.kernels.emplace_back(*find_named(signatures_.kernels, names[i])).name = task.kernels[i].name;
    Strings symbols, words{"-cubin", task_->target().option(), "kernels.ptx"};
    add_missing(symbols, each_of(module.kernels, &Module::Kernel::symbol));
    words.push_back(is_relocatable(task_->file->flags) ? "-dlink" : "--entries=" + join(symbols, ","));
    CompileResult result = run(words);
    result.headers = parsed_.headers;
    result.was_pruned = parsed_.was_pruned;
    result.has_shared_function = parsed_.has_shared_function;
    result.log += parsed_.log;  // It may warn that a macro is defined again.
    if (!result.product.empty()) result.product = encode_with(std::move(module), std::move(result.product));
    return result;
  }

 private:
  void write(const fs::path& name, std::string_view text) const {
    OutputFile(folder_.path() / name, OutputFile::Mode::truncate).write(text);
  }

  CompileResult run(Strings words) const {
    const fs::path product = folder_.path() / "product";
    fs::remove(product);
    words.insert(words.begin(), {task_->toolchain->nvcc, "-o", product.filename()});
    append(words, task_->file->flags.options);
    const FileDescriptor log(
        memfd_create("log", MFD_CLOEXEC));  // A full disk must not swallow the complaint.
    Process process({.words = words,
                     .descriptors = {{STDOUT_FILENO, log.get()}, {STDERR_FILENO, log.get()}},
                     .folder = folder_.path(),
                     .environment = {{"TMPDIR", folder_.path()}, {"LC_ALL", "C"}}});
    if (!watch_->wait(process, task_->timeout))
      return {.ending = fmt::format("nvcc was killed after {:g} s", task_->timeout)};

    const ProcessExit ending = process.kill();
    CompileResult result{.log = read_file(log, 1 << 20),
                         .ending = "nvcc " + ending.text(),
                         .was_interrupted = ending.signal != 0};
    if (ending.succeeded() && fs::exists(product)) {
      result.product = read_file(product);
    } else {
      require_room_to_compile(folder_.path().parent_path(), result.log);
    }
    return result;
  }

  const CompileTask* task_;
  CompilerWatch* watch_;
  TemporaryFolder folder_{plain_temporary_root()};
  CompileResult parsed_;
  Module signatures_;
};

// The errors that arose while one of a task's kernels was instantiated. A blank line ends each message.
std::string errors_of(const Strings& kernels, const CompileTask& shared, const std::string& log) {
  Strings messages;
  boost::iter_split(messages, log, boost::first_finder("\n\n"));
  const Strings names = names_of(shared.kernels);
  return join(those_of(messages,
                       [&](const std::string& message) {
                         return has_text(message, ": error") &&
                                std::ranges::any_of(kernels, [&](const std::string& kernel) {
                                  return has_text(message,
                                                  fmt::format("at line {} of {}", index_of(names, kernel) + 1,
                                                              names_file));
                                });
                       }),
              "\n");
}

}  // namespace

CompileResult run_nvcc(const CompileTask& task, CompilerWatch& watch) {
  if (task.compiler == Compiler::nvcc_plugin) return NvccRuns(task, watch).compile(false);
  return pruned_or_whole(task, [&](bool may_prune) {
    NvccRuns nvcc(task, watch);
    const double start = steady_seconds();
    CompileResult result = nvcc.compile(may_prune);
    if (result.product.empty()) return result;
    const double parsed = steady_seconds();
    result = nvcc.assemble(task, names_of(task.kernels));
    // A further kernel costs a few times its assembly, and all of them may add a quarter to the parse.
    constexpr double assemblies_per_kernel = 4, share = 0.25;
    task.file->builds_per_parse = static_cast<std::size_t>(
        share * (parsed - start) / (assemblies_per_kernel * (steady_seconds() - parsed)));
    return result;
  });
}

std::vector<std::optional<CompileResult>> run_shared_nvcc(const Tasks& tasks, CompilerWatch& watch) {
  const SharedTask shared(tasks);
  NvccRuns nvcc(shared.all, watch);
  const CompileResult parsed = nvcc.compile(!shared.all.file->needs_all_its_code);
  return each_of(indices(0, tasks.size()), [&](std::size_t i) -> std::optional<CompileResult> {
    if (parsed.has_shared_function) return std::nullopt;
    if (!parsed.product.empty()) {
      CompileResult result = nvcc.assemble(tasks[i], shared.kernels[i]);
      return !result.product.empty() || has_text(result.log, sign_of_limit) ? std::optional(std::move(result))
                                                                            : std::nullopt;
    }
    const std::string errors = errors_of(shared.kernels[i], shared.all, parsed.log);
    if (errors.empty()) return std::nullopt;
    return CompileResult{.log = errors, .ending = parsed.ending, .headers = parsed.headers};
  });
}

}  // namespace warpsweep
