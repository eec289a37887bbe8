#include "catalog/toolchain.hpp"

#include "catalog/flags.hpp"
#include "model/error.hpp"
#include "system/host.hpp"
#include "system/process.hpp"

namespace warpsweep {
namespace {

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

// A dry run shows the folders that nvcc passes on, each in quotes.
void add_folders(Toolchain& toolchain) {
  const Strings words =
      split(output_of({toolchain.nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null"}).value_or(""), '"');
  for (const std::string& word : words) {
    if (word.starts_with("-L") && !word.ends_with("stubs"))
      toolchain.library_folders.emplace_back(word.substr(2));
    if (word.starts_with("-I") &&
        std::ranges::count(toolchain.include_folders, fs::path(word.substr(2))) == 0) {
      toolchain.include_folders.emplace_back(word.substr(2));
      toolchain.include_folders.emplace_back(word.substr(2) + "/cccl");  // From CUDA 13 on.
    }
  }
  for (const fs::path& folder : toolchain.library_folders) {
    if (fs::exists(folder / "libnvrtc.so")) toolchain.nvrtc = folder / "libnvrtc.so";
  }
}

}  // namespace

fs::path plain_temporary_root() {
  std::error_code missing;
  const fs::path usual = fs::canonical(fs::temp_directory_path(missing), missing);
  return !missing && is_plain_to_a_shell(usual.string()) ? usual : "/tmp";
}

Toolchain find_toolchain() {
  const std::string chosen = environment_variable("CUDACXX");
  const Strings usual{"nvcc", environment_variable("CUDA_HOME") + "/bin/nvcc", "/usr/local/cuda/bin/nvcc"};
  std::string too_old;
  for (const std::string& nvcc : chosen.empty() ? usual : Strings{chosen}) {
    const auto banner = output_of({nvcc, "--version"});
    if (!banner) continue;
    Toolchain toolchain{.nvcc = nvcc,
                        .identity = *banner + output_of({"gcc", "-dumpfullversion"}).value_or("")};
    if (const std::size_t at = banner->find(", V"); at != std::string::npos)
      toolchain.version = banner->substr(at + 3, banner->find('\n', at) - at - 3);
    constexpr int first_with_cpp20 = 12;
    if (parse<int>(toolchain.version.substr(0, toolchain.version.find('.'))).value_or(first_with_cpp20) <
        first_with_cpp20) {
      too_old = fmt::format("{} is version {}", quote(nvcc), toolchain.version);
      continue;
    }
    for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"})
      toolchain.identity += environment_variable(name);
    add_folders(toolchain);
    return toolchain;
  }
  if (!too_old.empty())
    throw MachineError(
        "compiling needs CUDA 12 or later, and {}; put a newer nvcc on PATH, or name it in CUDACXX", too_old);
  if (!chosen.empty()) throw MachineError("CUDACXX names {}, which does not run", quote(chosen));
  throw MachineError(
      "compiling needs the CUDA Toolkit, and no nvcc was found; put it on PATH, or name it in CUDACXX");
}

}  // namespace warpsweep
