#include <sys/mman.h>
#include <unistd.h>

#include "compile/main_source.hpp"
#include "compile/processes.hpp"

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
  Strings words{"--exclude-libs=ALL", "--no-undefined", "--wrap=cudaFuncSetAttribute", prebuilt_sdk()};
  for (const auto* folders : {&flags.library_folders, &task.toolchain->library_folders}) {
    for (const fs::path& folder : *folders)
      append(words, {"-L" + folder.string(), "-rpath=" + folder.string()});
  }
  append(words, flags.libraries);
  return response_file(words, "\n-Xlinker ");
}

std::string include_options(const CompileTask& task) {
  Strings words{"-I" + sdk_folder().string()};
  for (const fs::path& folder : task.file->flags.include_folders) words.push_back("-I" + folder.string());
  return response_file(words, "\n");
}

Strings command_of(const CompileTask& task) {
  const Flags& flags = task.file->flags;
  const bool is_plugin = task.compiler == Compiler::nvcc_plugin;
  Strings words = split(
      "-std=c++20 -O3 --extended-lambda --expt-relaxed-constexpr -Xcompiler=@includes,-MD "
      "warpsweep_main.cu -o product");
  words.insert(words.begin(), task.toolchain->nvcc);
  add_missing(words,
              split(is_plugin ? "-shared -Xcompiler=-fPIC,-fvisibility=hidden -Xlinker=@linking" : "-cubin"));
  if (is_plugin) words.push_back(fmt::format("-DWARPSWEEP_PREBUILT_FOR={}", _GLIBCXX_RELEASE));
  // A plugin's PTX lets the driver compile it for a later GPU, unless it is for this GPU alone.
  const std::string target = target_of(task);
  if (!flags.has_own_targets)
    words.push_back(target.ends_with('a') ? fmt::format("-gencode=arch=compute_{0},code=sm_{0}", target)
                                          : "-arch=sm_" + target);
  append(words, flags.options);
  append(words, {"--keep", "--keep-dir=."});  // Or nvcc would remove the rules that -MD leaves.
  return words;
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

}  // namespace

CompileResult run_nvcc(const CompileTask& task, CompilerWatch& watch) {
  const TemporaryFolder folder(plain_temporary_root());
  for (const auto& [name, text] : {std::pair("warpsweep_main.cu", main_source(task)),
                                   {"includes", include_options(task)},
                                   {"linking", linker_options(task)}})
    OutputFile(folder.path() / name, OutputFile::Mode::truncate).write(text);

  const FileDescriptor log(memfd_create("log", MFD_CLOEXEC));  // A full disk must not swallow the complaint.
  Process process({.words = command_of(task),
                   .descriptors = {{STDOUT_FILENO, log.get()}, {STDERR_FILENO, log.get()}},
                   .folder = folder.path(),
                   .environment = {{"TMPDIR", folder.path()}, {"LC_ALL", "C"}}});
  if (!watch.wait(process, task.timeout))
    return {.ending = fmt::format("nvcc was killed after {:g} s", task.timeout)};

  const ProcessExit ending = process.kill();
  CompileResult result{.log = read_file(log, 1 << 20),
                       .ending = "nvcc " + ending.text(),
                       .headers = headers_read(folder.path()),
                       .was_interrupted = ending.signal != 0};
  if (!ending.succeeded() || !fs::exists(folder.path() / "product")) {
    require_room_to_compile(folder.path().parent_path(), result.log);
    return result;
  }
  result.product = read_file(folder.path() / "product");
  if (task.compiler == Compiler::nvcc_cubin)
    result.product = make_module(task, result.product, symbols_in_address_table(result.product)).encode();
  return result;
}

}  // namespace warpsweep
