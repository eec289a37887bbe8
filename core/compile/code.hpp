// The supervisor's side of a kind of variant. It tells what identifies the code, which files that is made of,
// and what must be compiled for a point.
#pragma once

#include "compile/build_queue.hpp"
#include "compile/shared_libraries.hpp"
#include "model/machine.hpp"
#include "model/settings.hpp"
#include "python/fork_server.hpp"

namespace warpsweep {

Defines defines_of(const Point& point);

// The code of one point. Without a point, it is the default build, from which a sweep is planned.
struct Build {
  const PluginSource* source;
  Point point;
  double timeout = Settings().long_timeout();
  Strings problem_defines;  // The columns of the point's defines that change the problem.
};

// A declared variant as it is by default, on the default problem.
Build default_build(const PluginSource& source, const DeclaredVariant& variant);

using Headers = std::map<fs::path, std::string>;  // With their hashes.

// What all codes share.
class Compilers {
 public:
  // `ask_gpu` is called only if there is something to compile. Without a GPU, its numbers are zero.
  Compilers(std::function<Device()> ask_gpu, Notice notices)
      : gpu(std::move(ask_gpu)), notice(std::move(notices)) {}

  const Toolchain& toolchain();
  void add(const Tasks& tasks);
  void add(const Errand& errand);
  Strings await(const Tasks& tasks);  // Returns their products. Throws CompileError.
  // What these builds read beyond the scanned sources. It waits for them.
  Headers further_headers(const Tasks& tasks);
  CodeHash hash_of(const Headers& headers);

  std::function<Device()> gpu;
  Notice notice;
  HashedFiles files, libraries{hash_library};
  ForkServer python;

 private:
  void announce(const fs::path& file);

  std::optional<Toolchain> toolchain_;
  std::set<fs::path> announced_;

 public:
  BuildQueue queue;  // Its threads use the members above, so it ends first.
};

// As it stands, this class serves a kind whose file the worker reads as it is.
class CodeBuilds : Immovable {
 public:
  CodeBuilds(const PluginSource& source, const Code& code, Compilers& compilers)
      : source_(&source), code_(&code), compilers_(&compilers) {}
  virtual ~CodeBuilds() = default;

  // It has the form of a CodeHash. It may compile the default build, which planning has done already.
  virtual std::string hash(const Build& /*build*/) {
    return CodeHash{Hash().add(compilers_->files.hash(code_->file))}.text('b');
  }
  // Covers the same files of the user's, but no flag or define.
  virtual std::string source_hash(const Build& build) { return std::string(code_part(hash(build))); }
  // Throws MachineError if a file that the worker loads has changed since it was hashed. Returns true if one
  // has only been written again, as HashedFiles does.
  virtual bool require_unchanged() { return compilers_->files.require_unchanged(code_->file); }
  // The user's files that a copy of the code needs.
  virtual std::set<fs::path> files(const Build& /*build*/) { return {code_->file}; }
  virtual Tasks tasks(const Build& /*build*/) { return {}; }
  virtual std::optional<Errand> errand(const Build& /*build*/) { return std::nullopt; }
  // What the worker is given. It waits for the tasks, and throws CompileError.
  virtual Strings products(const Build& /*build*/) { return {code_->file}; }

  // The same for planning, which reads only what the code says of itself, and may get that sooner.
  virtual Strings drafts(const Build& build) { return products(build); }

  // Whether hash() covers a header that the scan of the sources has missed.
  virtual bool covers(const fs::path& /*header*/) { return false; }
  virtual bool mentions(const std::string& /*macro*/) { return false; }
  virtual Misuses misuses() { return {}; }
  virtual std::string compiler_name() { return ""; }  // Such as "NVRTC 13.0.88".

 protected:
  const PluginSource* source_;
  const Code* code_;
  Compilers* compilers_;
};

// The base of the kinds whose file is CUDA C++.
class CompiledCode : public CodeBuilds {
 public:
  using CodeBuilds::CodeBuilds;

  std::string hash(const Build& build) override;
  std::string source_hash(const Build& build) override;
  bool require_unchanged() override { return false; }  // The queue watches what a compiler reads.
  std::set<fs::path> files(const Build& build) override;
  Strings products(const Build& build) override { return compilers_->await(tasks(build)); }
  bool covers(const fs::path& header) override { return used().headers.contains(header); }
  bool mentions(const std::string& macro) override;

 protected:
  virtual Tasks default_tasks() = 0;
  virtual void add_loaded_libraries(CodeHash& /*hash*/) {}
  Defines defines_for(const Build& build) const {
    return code_->takes_defines ? defines_of(build.point) : Defines();
  }
  const SourceFile& file_with(const Defines& defines, std::string_view flags = "");
  const SourceFile& file_for(const Build& build) { return file_with(defines_for(build), flags_for(build)); }
  std::string_view flags_for(const Build& build) const {
    return code_->takes_defines ? build.point["flags"] : "";
  }

 private:
  // What the default builds have turned out to use, beyond the scanned sources.
  struct Used {
    Headers headers;
    CodeHash hash;
  };

  const Used& used();

  // By the defines that may name headers, and by the axis `flags`.
  std::map<std::pair<Defines, std::string>, SourceFile> files_;
  std::optional<Used> used_;
};

using OpenCode = std::unique_ptr<CodeBuilds> (*)(const PluginSource& source, const Code& code,
                                                 Compilers& compilers);
std::unique_ptr<CodeBuilds> open_library(const PluginSource& source, const Code& code, Compilers& compilers);
std::unique_ptr<CodeBuilds> open_kernels(const PluginSource& source, const Code& code, Compilers& compilers);
std::unique_ptr<CodeBuilds> open_binary(const PluginSource& source, const Code& code, Compilers& compilers);
std::unique_ptr<CodeBuilds> open_functions(const PluginSource& source, const Code& code,
                                           Compilers& compilers);

}  // namespace warpsweep
