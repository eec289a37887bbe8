#pragma once

#include <list>

#include "compile/code.hpp"
#include "model/messages.hpp"

namespace warpsweep {

// Knows which builds a point needs, and what identifies them. It puts together what the plugin's codes say,
// whatever their kinds. Their methods of the same names have the details.
class Builds {
 public:
  Builds(OpenCode open, std::function<Device()> gpu, Notice notice)
      : open_(open), compilers_(std::move(gpu), std::move(notice)) {}

  std::string hash(const Build& build);         // The `build` column.
  std::string source_hash(const Build& build);  // The `source` column, which the declaration is no part of.
  // Covers the headers that this build reads and hash() does not know of, if there are any. It waits for the
  // build.
  std::optional<CodeHash> own_headers(const Build& build);
  bool require_unchanged(const PluginSource& source);
  std::set<fs::path> files(const Build& build);
  Misuses misuses(const PluginSource& source);
  // These two are about the code that the define axes apply to.
  bool mentions(const PluginSource& source, const std::string& macro) {
    return defined_code(source).mentions(macro);
  }
  std::string compiler_name(const PluginSource& source) { return defined_code(source).compiler_name(); }

  Tasks all_tasks(const Build& build);  // Those of its reference too.
  // From now on, this plugin is compiled as with `compile: {compiler: nvcc}`.
  void use_nvcc(const PluginSource& source);

  // Queues what these points need, and returns at once.
  void start(const std::vector<Build>& builds);
  bool is_ready(const Build& build);  // Whether what start() has queued is done.
  // These wait for the builds, and throw CompileError.
  fs::path library(const Build& build);  // Empty if the sweep file declares the problem.
  VariantCode built(const Build& build);
  Strings drafts(const Build& build);
  PluginCode code(const Build& build);

  BuildQueue& queue() { return compilers_.queue; }
  ForkServer& python() { return compilers_.python; }

 private:
  using Codes = std::vector<std::unique_ptr<CodeBuilds>>;

  Codes& codes_of(const PluginSource& source);
  std::vector<Errand> all_errands(const Build& build);
  CodeBuilds& defined_code(const PluginSource& source);

  OpenCode open_;
  std::list<std::pair<PluginSource, Codes>> known_;
  std::list<Codes> replaced_;
  Compilers compilers_;  // Its tasks point into the codes, so it ends first.
};

inline PluginSource with_nvcc(PluginSource source) {
  source.compiler = "nvcc";
  return source;
}

}  // namespace warpsweep
