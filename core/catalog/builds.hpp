#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/nvcc.hpp"
#include "catalog/sources.hpp"
#include "model/error.hpp"
#include "system/hashed_files.hpp"

namespace warpsweep {

Defines defines_of(const Point& point);

struct Build {
  const PluginSource* source;
  Defines defines;
  double timeout = Settings().long_timeout();
};

// Its message starts with the compiler's first error.
struct CompileError : InputError {
  using InputError::InputError;
};

// The libraries that points run from. A .cu file is compiled once for each set of defines, into a cache that
// many processes can share: a library appears there whole, by a rename, under the hash of all that made it.
class Builds {
 public:
  // `architecture` is asked for the GPU's, or zero, only if there is something to compile.
  Builds(std::function<int()> architecture, Notice notice);

  // The `build` column. It needs no GPU and no compiling.
  std::string hash(const Build& build);
  // Throws MachineError if a library that its hash covers has changed since that was first asked for.
  void require_unchanged(const PluginSource& source);
  // What compiling it may read, other than the toolkit and libraries.
  std::set<fs::path> files(const Build& build);
  bool mentions(const PluginSource& source, const std::string& macro);

  // Whether library() will answer without compiling.
  bool is_settled(const Build& build);
  // Compiles on all cores, and waits for all.
  void compile(const std::vector<Build>& builds);
  fs::path library(const Build& build);  // Throws CompileError.

 private:
  struct Unit {
    PluginSource source;
    Flags flags;
    Sources sources;
  };

  const Unit& unit_of(const PluginSource& source);
  const Toolchain& toolchain();
  int architecture();
  fs::path cached(const Build& build);
  void finish(const Build& build, const Compilation& compilation);

  std::function<int()> ask_architecture_;
  Notice notice_;
  std::optional<Toolchain> toolchain_;
  std::deque<Unit> units_;
  HashedFiles plugin_files_, linked_files_;
  std::map<fs::path, std::string> errors_;
  std::set<fs::path> interrupted_;
};

}  // namespace warpsweep
