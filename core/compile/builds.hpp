#pragma once

#include <functional>
#include <list>

#include "compile/build_queue.hpp"
#include "declared/module.hpp"
#include "model/messages.hpp"
#include "system/hashed_files.hpp"

namespace warpsweep {

Defines defines_of(const Point& point);

// The code of one point. Without a point, it is the default build, from which a sweep is planned.
struct Build {
  const PluginSource* source;
  Point point;
  double timeout = Settings().long_timeout();
  Strings problem_defines;  // The columns of the point's defines that change the problem.
};

// Knows which builds a point needs, and what identifies them. The queue does the compiling.
class Builds {
 public:
  // `architecture` is asked for the GPU's, or zero, only if there is something to compile.
  Builds(std::function<int()> architecture, Notice notice);

  // The `build` column. It compiles only the default build, which planning has done already.
  std::string hash(const Build& build);
  // The `source` column, which covers the same files of the user's, but no flag, define or declaration.
  std::string source_hash(const Build& build);
  // Covers the headers that this build reads and hash() does not know of, if there are any. It waits for the
  // build.
  std::optional<CodeHash> own_headers(const Build& build);
  // Throws MachineError if a library that the hash covers has changed since that was first asked for. Returns
  // true if one has only been written again, as HashedFiles does.
  bool require_unchanged(const PluginSource& source);
  // The user's sources that compiling it may read.
  std::set<fs::path> files(const Build& build);
  bool mentions(const PluginSource& source, const std::string& macro);
  // Such as "NVRTC 13.0.88". It is empty for a plugin that comes built.
  std::string compiler_name(const PluginSource& source);

  // Queues what a point needs, and returns at once.
  void start(const Build& build);
  bool is_ready(const Build& build);  // Whether what start() has queued is done.
  // These wait for the builds, and throw CompileError.
  fs::path library(const Build& build);  // Empty if all of the plugin is declared.
  PluginCode code(const Build& build);
  // The module of each launch of a declared variant, from its default build.
  std::vector<Module> default_modules(const PluginSource& source, const DeclaredVariant& variant);

  BuildQueue& queue() { return queue_; }

 private:
  // What a source's default builds have turned out to use, beyond the scanned sources.
  struct Used {
    std::map<fs::path, std::string> headers;  // With their hashes.
    std::vector<fs::path> libraries;          // Those that its shared library loads.
    CodeHash hash;
  };
  // What is worked out once for each source.
  struct Known {
    PluginSource source;
    std::map<std::pair<fs::path, Defines>, SourceFile> files;
    std::optional<Compiler> compiler;  // That of the declared kernels.
    std::optional<Used> used;
  };
  using Tasks = std::vector<CompileTask>;

  Known& known(const PluginSource& source);
  const SourceFile& file_of(const PluginSource& source, const fs::path& path, const Defines& defines);
  const Toolchain& toolchain();
  const Used& used_by(const PluginSource& source);
  std::map<fs::path, std::string> further_headers(const Tasks& tasks);
  CodeHash hash_of_headers(const std::map<fs::path, std::string>& headers);

  Tasks library_tasks(const Build& build);
  fs::path problem_library(const Build& build);
  Tasks module_tasks(const Build& build, Compiler compiler);
  Tasks all_tasks(const Build& build);
  Tasks default_tasks(const PluginSource& source, Compiler compiler);
  Compiler compiler_of(const PluginSource& source);
  void add(const Tasks& tasks);
  Strings await(const Tasks& tasks);

  std::function<int()> ask_architecture_;
  Notice notice_;
  std::optional<Toolchain> toolchain_;
  std::list<Known> known_;
  std::set<fs::path> announced_;
  HashedFiles plugin_files_, linked_files_;
  BuildQueue queue_;  // Its threads use the members above, so it ends first.
};

}  // namespace warpsweep
