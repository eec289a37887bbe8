#include "catalog/nvcc.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "catalog/sources.hpp"
#include "model/error.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

// nvcc puts the full path of its working folder into its shell commands.
fs::path plain_temporary_root() {
  std::error_code missing;
  const fs::path usual = fs::canonical(fs::temp_directory_path(missing), missing);
  return !missing && is_plain_to_a_shell(usual.string()) ? usual : "/tmp";
}

// What a program prints, or nothing if it is missing or fails.
std::optional<std::string> output_of(Strings words) {
  try {
    const Captured result = capture(
        {.words = std::move(words), .environment = {{"LC_ALL", "C"}, {"TMPDIR", plain_temporary_root()}}},
        std::chrono::minutes(1));
    return result.ending.succeeded() ? std::optional(result.output + result.errors) : std::nullopt;
  } catch (const MachineError&) {
    return std::nullopt;
  }
}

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

// The host compiler reads this file in the place of "@file", just after the -Xlinker that nvcc puts before
// that.
std::string linker_response(const Strings& words) {
  Strings lines;
  for (const std::string& word : words) {
    std::string& escaped = lines.emplace_back();
    for (const char c : word) escaped += {'\\', c};
  }
  return join(lines, "\n-Xlinker ") + "\n";
}

}  // namespace

Toolchain find_toolchain() {
  const std::string chosen = environment_variable("CUDACXX");
  const Strings usual{"nvcc", environment_variable("CUDA_HOME") + "/bin/nvcc", "/usr/local/cuda/bin/nvcc"};
  for (const std::string& nvcc : chosen.empty() ? usual : Strings{chosen}) {
    const auto version = output_of({nvcc, "--version"});
    if (!version) continue;
    Toolchain toolchain{nvcc, *version + output_of({"gcc", "-dumpfullversion"}).value_or(""), {}};
    for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"})
      toolchain.identity += environment_variable(name);
    for (const std::string& word :
         split(output_of({nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null"}).value_or(""), '"')) {
      if (word.starts_with("-L") && !word.ends_with("stubs"))
        toolchain.library_folders.emplace_back(word.substr(2));
    }
    return toolchain;
  }
  if (!chosen.empty()) throw MachineError("CUDACXX names {}, which does not run", quote(chosen));
  throw MachineError("a .cu plugin needs nvcc, and none was found; put it on PATH, or name it in CUDACXX");
}

Compilation::Compilation(const Toolchain& toolchain, const fs::path& file, const Flags& flags,
                         const Defines& defines, int architecture)
    : folder_(plain_temporary_root()) {
  for (const auto& each : defines) macros_.push_back(each.first);
  // The axes' macros come after the SDK, which one named N or T would otherwise break.
  const std::string source = link(file.parent_path()) + "/" + file.filename().string();
  const std::string included =
      source.find('"') == std::string::npos ? '"' + source + '"' : '<' + source + '>';
  replace_file(folder_.path() / "plugin.cu",
               fmt::format("{}#include <warpsweep/plugin.hpp>\n{}#include {}\n{}", definitions(flags.defines),
                           definitions(defines), included, redefinition_checks(defines)));

  Strings linking{"--exclude-libs=ALL", "--no-undefined"};
  for (const auto* folders : {&flags.library_folders, &toolchain.library_folders}) {
    for (const fs::path& folder : *folders)
      linking.insert(linking.end(), {"-L" + folder.string(), "-rpath=" + folder.string()});
  }
  linking.insert(linking.end(), flags.libraries.begin(), flags.libraries.end());
  replace_file(folder_.path() / "linking", linker_response(linking));

  Strings words = split(
      "-std=c++20 -O3 -shared -Xcompiler=-fPIC,-fvisibility=hidden --extended-lambda "
      "--expt-relaxed-constexpr "
      "-I. plugin.cu -o plugin.so -Xlinker=@linking");
  words.insert(words.begin(), toolchain.nvcc);
  words.push_back("-I" + link(sdk_folder()));
  for (const fs::path& folder : flags.include_folders) words.push_back("-I" + link(folder));
  if (!flags.sets_architecture) words.push_back(fmt::format("-arch=sm_{}", architecture));
  words.insert(words.end(), flags.options.begin(), flags.options.end());
  const FileDescriptor log(open((folder_.path() / "log").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  process_.emplace(Command{.words = words,
                           .descriptors = {{STDOUT_FILENO, log.get()}, {STDERR_FILENO, log.get()}},
                           .folder = folder_.path(),
                           .environment = {{"TMPDIR", folder_.path()}, {"LC_ALL", "C"}}});
}

std::string Compilation::link(const fs::path& folder) {
  std::string name = fmt::format("folder{}_", linked_.size());
  fs::create_directory_symlink(linked_.emplace_back(folder), folder_.path() / name);
  return name;
}

bool Compilation::has_ended(double timeout) {
  ending_ = process_->wait_for(std::chrono::seconds(0));
  if (!ending_ && std::chrono::steady_clock::now() - started_ > std::chrono::duration<double>(timeout)) {
    killed_after_ = timeout;
    ending_ = process_->kill();
  }
  return ending_.has_value();
}

std::optional<std::string> Compilation::errors() const {
  if (killed_after_) return fmt::format("nvcc was killed after {:g} s", *killed_after_);
  std::string log = read_file(folder_.path() / "log", 1 << 20);
  // The row would otherwise have the source's value under the sweep's name.
  for (const std::string& macro : macros_) {
    if (log.find(fmt::format("\"{}\" redefined", macro)) != std::string::npos ||
        log.find(fmt::format("'{}' redefined", macro)) != std::string::npos) {
      return fmt::format("the source defines {0} again; put its default inside #ifndef {0}", macro);
    }
  }
  if (ending_->succeeded()) return std::nullopt;

  for (std::size_t i = 0; i < linked_.size(); ++i)
    boost::replace_all(log, fmt::format("folder{}_", i), linked_[i].string());
  Strings lines = split(log, '\n');
  const auto first = std::ranges::find_if(lines, [](const std::string& line) {
    return std::ranges::any_of(
        Strings{": error", "error :", "error   :", "fatal", "undefined reference", "cannot find"},
        [&](const std::string& sign) { return line.find(sign) != std::string::npos; });
  });
  if (first != lines.end()) lines.erase(lines.begin(), first);
  lines.resize(std::min<std::size_t>(lines.size(), 20));
  return lines.empty() ? "nvcc " + ending_->text() : join(lines, "\n");
}

}  // namespace warpsweep
