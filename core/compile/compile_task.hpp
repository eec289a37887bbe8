// One run of a compiler: what goes in, and what comes out.
#pragma once

#include "compile/sources.hpp"
#include "compile/toolchain.hpp"

namespace warpsweep {

// A source file with its flags, which all of its builds share.
struct SourceFile {
  fs::path path;
  Flags flags;
  Sources sources;
  std::string hash;  // Covers the scanned sources, the flags and the user's libraries.

  // Reads and hashes all that the file's builds depend on. `header_defines` are macros that may name headers.
  SourceFile(fs::path file, const PluginSource& source, Defines header_defines);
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
  Strings kernels, variables;
  double timeout;
};

struct CompileResult {
  std::string product;  // The library or the encoded Module. It is empty if the compiler failed.
  std::string log;
  std::string ending;            // How the compiler ended, for a log that does not say.
  std::set<fs::path> headers;    // The files that the compiler has read, as far as it came.
  bool was_interrupted = false;  // A signal from outside, or a crash, ended it.
};

// The GPU that a task compiles for, as compilers spell it: "80" or "90a".
std::string target_of(const CompileTask& task);

// Its message starts with the compiler's first error.
struct CompileError : InputError {
  using InputError::InputError;

  bool has_log = false;        // The compiler refused the code, and did not merely crash or hang.
  bool exceeds_limit = false;  // The code is sound, but needs more than the GPU has.
  std::string bad_name;        // The kernel or the variable that the source turned out not to have.
};

// What went wrong with a build, if anything did. Throws MachineError if the toolkit does not know the GPU.
std::optional<CompileError> error_of(const CompileTask& task, const CompileResult& result);

}  // namespace warpsweep
