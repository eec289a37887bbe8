#include "compile/toolchain.hpp"

#include <climits>
#include <iomanip>
#include <sstream>

#include "compile/flags.hpp"
#include "system/host.hpp"
#include "system/process.hpp"
#include "system/shell.hpp"
#include "system/wheels.hpp"

namespace warpsweep {
namespace {

// What a program prints, or nothing if it is missing or fails.
std::optional<std::string> output_of(Strings words) {
  try {
    const Captured result = capture({.words = std::move(words),
                                     .environment = {{"LC_ALL", "C"}, {"TMPDIR", plain_temporary_root()}},
                                     .unset = {"CPATH", "CPLUS_INCLUDE_PATH"}},
                                    std::chrono::minutes(1));
    return result.ending.succeeded() ? std::optional(result.output + result.errors) : std::nullopt;
  } catch (const MachineError&) {
    return std::nullopt;
  }
}

// The values of an option such as -I in a line of nvcc's dry run. NVIDIA's nvcc quotes them, and Debian's
// does not.
std::vector<fs::path> folders_after(std::string_view option, const std::string& line) {
  std::istringstream words(line.substr(line.find('=') < line.find(' ', 3) ? line.find('=') + 1 : 0));
  std::vector<fs::path> folders;
  for (std::string word; words >> std::quoted(word);) {
    if (word.starts_with(option) && !word.ends_with("stubs"))
      folders.emplace_back(word.substr(option.size()));
  }
  return folders;
}

// /usr/local is where people install their own code, so it does not count.
std::vector<fs::path> system_header_folders() {
  std::vector<fs::path> folders;
  for (const std::string& line :
       split(output_of(split("gcc -E -Wp,-v -x c++ /dev/null")).value_or(""), '\n')) {
    if (line.starts_with(" /") && !line.starts_with(" /usr/local/include"))
      folders.push_back(fs::weakly_canonical(trim(line)));
  }
  return folders;
}

void add_folders(Toolchain& toolchain) {
  const auto add_new = [](std::vector<fs::path>& folders, const fs::path& folder) {
    if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  };
  const auto add_includes = [&](const fs::path& folder) {
    add_new(toolchain.include_folders, folder);
    add_new(toolchain.include_folders, folder / "cccl");  // From CUDA 13 on.
  };
  const std::string dry_run =
      output_of({toolchain.nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null"}).value_or("");
  for (const std::string& line : split(dry_run, '\n')) {
    for (const fs::path& folder : folders_after("-L", line)) add_new(toolchain.library_folders, folder);
    for (const fs::path& folder : folders_after("-I", line)) {
      add_includes(folder);
      if (line.starts_with("#$ INCLUDES=")) toolchain.toolkit_headers.push_back(fs::weakly_canonical(folder));
    }
  }
  toolchain.system_headers = system_header_folders();
  // Debian's toolkit is among them, where NVRTC does not look.
  for (const fs::path& folder : toolchain.system_headers) {
    if (toolchain.toolkit_headers.empty() && fs::exists(folder / "cuda_runtime.h")) add_includes(folder);
  }
  for (const fs::path& folder : toolchain.library_folders) {
    if (fs::exists(folder / "libnvrtc.so")) toolchain.nvrtc = folder / "libnvrtc.so";
  }
}

// {12, 4} for "12.4.131". A version that cannot be read is taken to be new.
std::pair<int, int> release_of(const std::string& version) {
  const Strings parts = split(version, '.');
  if (parts.size() < 2) return {INT_MAX, 0};
  return {parse<int>(parts[0]).value_or(INT_MAX), parse<int>(parts[1]).value_or(0)};
}

// A runtime's packages, and NVIDIA's wheels, have the library only under its versioned name.
std::optional<Toolchain> nvrtc_alone(const fs::path& root) {
  for (const char* name :
       {"lib64/libnvrtc.so.13", "lib/libnvrtc.so.13", "lib64/libnvrtc.so.12", "lib/libnvrtc.so.12"}) {
    if (root.empty() || !is_file(root / name)) continue;
    const fs::path real = fs::canonical(root / name), headers = fs::weakly_canonical(root / "include");
    const std::string version = real.native().substr(real.native().rfind(".so.") + 4);
    return Toolchain{.nvrtc = root / name,
                     .version = version,
                     .identity = fmt::format("NVRTC {} {}", version, fs::file_size(real)),
                     .include_folders = {headers, headers / "cccl"},
                     .toolkit_headers = {headers}};
  }
  return std::nullopt;
}

bool lies_in(const std::vector<fs::path>& folders, const fs::path& file) {
  return std::ranges::any_of(
      folders, [&](const fs::path& folder) { return file.native().starts_with((folder / "").native()); });
}

}  // namespace

void Toolchain::require_nvcc() const {
  if (nvcc.empty()) throw MachineError("{}", why_no_nvcc);
}

bool Toolchain::is_in_toolkit(const fs::path& header) const { return lies_in(toolkit_headers, header); }

bool Toolchain::is_the_machines(const fs::path& header) const {
  return is_in_toolkit(header) || lies_in(system_headers, header);
}

fs::path plain_temporary_root() {
  std::error_code missing;
  const fs::path usual = fs::canonical(fs::temp_directory_path(missing), missing);
  return !missing && is_plain_to_a_shell(usual.string()) ? usual : "/tmp";
}

Toolchain find_toolchain(int architecture) {
  constexpr int blackwell = 100;
  constexpr std::pair first_with_cpp20(12, 0), first_with_blackwell(12, 8);
  const std::string chosen = environment_variable("CUDACXX");
  const Strings usual{"nvcc", environment_variable("CUDA_HOME") + "/bin/nvcc", "/usr/local/cuda/bin/nvcc"};
  std::string why_no_nvcc =
      chosen.empty()
          ? "compiling needs the CUDA Toolkit, and no nvcc was found; put it on PATH, or name it in CUDACXX"
          : fmt::format("CUDACXX names {}, which does not run", quote(chosen));
  std::optional<Toolchain> found;
  for (const std::string& nvcc : chosen.empty() ? usual : Strings{chosen}) {
    const auto banner = output_of({nvcc, "--version"});
    if (!banner) continue;
    Toolchain toolchain{.nvcc = nvcc,
                        .identity = *banner + output_of({"gcc", "-dumpfullversion"}).value_or("")};
    if (const std::size_t at = banner->find(", V"); at != std::string::npos)
      toolchain.version = banner->substr(at + 3, banner->find('\n', at) - at - 3);
    if (release_of(toolchain.version) < first_with_cpp20) {
      why_no_nvcc = fmt::format(
          "compiling needs CUDA 12 or later, and {} is version {}; put a newer nvcc on PATH, or name it in "
          "CUDACXX",
          quote(nvcc), toolchain.version);
      continue;
    }
    found = toolchain;
    if (architecture < blackwell || release_of(toolchain.version) >= first_with_blackwell) break;
  }
  if (found) {
    for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"})
      found->identity += environment_variable(name);
    add_folders(*found);
    return *found;
  }
  if (!chosen.empty()) throw MachineError("{}", why_no_nvcc);
  for (const std::string& root :
       {environment_variable("CUDA_HOME"), toolkit_of_wheels(), std::string("/usr/local/cuda")}) {
    if (auto alone = nvrtc_alone(root)) {
      alone->why_no_nvcc = why_no_nvcc;
      return *alone;
    }
  }
  throw MachineError("{}", why_no_nvcc);
}

}  // namespace warpsweep
