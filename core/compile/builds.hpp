#pragma once

#include <list>

#include "compile/code.hpp"
#include "model/messages.hpp"

namespace warpsweep {

// Knows which builds a point needs, and what identifies them. It puts together what the plugin's codes say,
// whatever their kinds. Their methods of the same names have the details.
class Builds {
 public:
  Builds(OpenCode open, std::function<int()> architecture, Notice notice)
      : open_(open), compilers_(std::move(architecture), std::move(notice)) {}

  std::string hash(const Build& build);         // The `build` column.
  std::string source_hash(const Build& build);  // The `source` column, which the declaration is no part of.
  // Covers the headers that this build reads and hash() does not know of, if there are any. It waits for the
  // build.
  std::optional<CodeHash> own_headers(const Build& build);
  bool require_unchanged(const PluginSource& source);
  std::set<fs::path> files(const Build& build);
  // These two are about the code that the define axes apply to.
  bool mentions(const PluginSource& source, const std::string& macro) {
    return defined_code(source).mentions(macro);
  }
  std::string compiler_name(const PluginSource& source) { return defined_code(source).compiler_name(); }

  // Queues what a point needs, and returns at once.
  void start(const Build& build) { compilers_.add(all_tasks(build)); }
  bool is_ready(const Build& build);  // Whether what start() has queued is done.
  // These wait for the builds, and throw CompileError.
  fs::path library(const Build& build);  // Empty if the sweep file declares the problem.
  VariantCode built(const Build& build);
  PluginCode code(const Build& build);

  BuildQueue& queue() { return compilers_.queue; }

 private:
  using Codes = std::vector<std::unique_ptr<CodeBuilds>>;

  Codes& codes_of(const PluginSource& source);
  CodeBuilds& defined_code(const PluginSource& source);
  Tasks all_tasks(const Build& build);

  OpenCode open_;
  std::list<std::pair<PluginSource, Codes>> known_;
  Compilers compilers_;  // Its tasks point into the codes, so it ends first.
};

}  // namespace warpsweep
