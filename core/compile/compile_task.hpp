// One run of a compiler: what goes in, and what comes out.
#pragma once

#include <atomic>

#include "compile/sources.hpp"
#include "compile/toolchain.hpp"
#include "declared/module.hpp"

namespace warpsweep {

// A source file with its flags, which all of its builds share.
struct SourceFile {
  fs::path path;
  Flags flags;
  Sources sources;
  std::string hash;  // Covers the scanned sources, the flags and the user's libraries.

  mutable std::atomic<bool> needs_all_its_code = false;  // Pruning has broken or changed a build.

  mutable std::atomic<std::size_t> builds_per_parse =
      1;  // So many add little to the time that nvcc takes for one.

  // Reads and hashes all that the file's builds depend on. `header_defines` are macros that may name headers,
  // and `further_flags` is a value of the axis `flags`.
  SourceFile(fs::path file, const PluginSource& source, Defines header_defines,
             const std::string& further_flags = "");
  bool has_changed() const;
  std::set<fs::path> hashed_files() const;

 private:
  std::string hash_with(const Sources& found) const;

  std::string typed_flags_;
  Defines header_defines_;
};

enum class Compiler : std::uint8_t {
  nvcc_plugin,  // Makes a shared library of a .cu plugin.
  nvcc_cubin,   // This and the next make a Module of declared kernels.
  nvrtc
};

struct CompileTask {
  const Toolchain* toolchain;
  const SourceFile* file;
  Compiler compiler;
  int architecture;  // That of the GPU, or zero without one.
  Defines defines;
  std::vector<KernelSpec> kernels;
  Strings variables;
  double timeout;
  // For NVRTC: nvcc is to make the build if NVRTC cannot, or would make other code.
  bool may_use_nvcc = false;
  std::vector<Defines> copies;  // For a shared run of nvcc: further values of the macros; see sharing.hpp.

  CodeTarget target() const { return target_for(file->flags.targets, architecture); }
  Strings names() const;  // Its kernels, and then its variables.
};

using Tasks = std::vector<CompileTask>;

struct CompileResult {
  std::string product;  // The library or the encoded Module. It is empty if the compiler failed.
  std::string log;
  std::string ending;            // How the compiler ended, for a log that does not say.
  std::set<fs::path> headers;    // The files that the compiler has read, as far as it came.
  bool was_interrupted = false;  // A signal from outside, or a crash, ended it.
  bool was_pruned = false;
  bool has_shared_function = false;  // See signatures.hpp.
  bool uses_shared_memory = false;   // Only NVRTC says.
};

// Its message starts with the compiler's first error.
struct CompileError : InputError {
  using InputError::InputError;

  bool has_log = false;        // The compiler refused the code, and did not merely crash or hang.
  bool exceeds_limit = false;  // The code is sound, but needs more than the GPU has.
  std::string bad_name;        // The kernel or the variable that the source lacks, or has in another form.

  std::string first_line() const { return split(what(), '\n').at(0); }
};

// What the assembler says of a kernel that needs more than the GPU has.
inline constexpr const char* sign_of_limit = "uses too much";

// For a source that nvcc has refused with this error.
std::string warning_of_nvrtcs_code(const fs::path& file, const CompileError& error);

// What went wrong with a build, if anything did. Throws MachineError if the toolkit does not know the GPU.
std::optional<CompileError> error_of(const CompileTask& task, const CompileResult& result);

}  // namespace warpsweep
