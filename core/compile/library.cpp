// The code of a C++ plugin: a shared library, or a .cu file that is compiled into one for each set of
// defines.
#include "compile/code.hpp"

namespace warpsweep {
namespace {

void add_libraries(const std::vector<fs::path>& libraries, HashedFiles& hashed, CodeHash& hash) {
  for (const fs::path& file : libraries)
    (holds_system_libraries(file.parent_path()) ? hash.machine : hash.code).add(hashed.hash(file));
}

class BuiltLibrary final : public CodeBuilds {
 public:
  using CodeBuilds::CodeBuilds;

  std::string hash(const Build& /*build*/) override {
    std::string own = compilers_->libraries.hash(code_->file);
    if (loaded().empty()) return own;
    CodeHash all;
    add_libraries(loaded(), compilers_->libraries, all);
    all.code.add(own);
    return all.text('b');
  }

  bool require_unchanged() override {
    const bool was_written = compilers_->libraries.require_unchanged(code_->file);
    return compilers_->libraries.require_all_unchanged(loaded()) || was_written;
  }

  std::set<fs::path> files(const Build& /*build*/) override { return with_libraries_beside(code_->file); }

 private:
  const std::vector<fs::path>& loaded() {
    return loaded_ ? *loaded_ : loaded_.emplace(loaded_libraries(code_->file));
  }

  std::optional<std::vector<fs::path>> loaded_;
};

class CompiledLibrary final : public CompiledCode {
 public:
  using CompiledCode::CompiledCode;

  bool require_unchanged() override {
    const bool was_written = compilers_->libraries.require_all_unchanged(loaded());
    return compilers_->files.require_all_unchanged(file_with({}).flags.library_files) || was_written;
  }

  Tasks tasks(const Build& build) override {
    compilers_->toolchain().require_nvcc();
    return {{.toolchain = &compilers_->toolchain(),
             .file = &file_for(build),
             .compiler = Compiler::nvcc_plugin,
             .architecture = compilers_->gpu().architecture,
             .defines = defines_for(build),
             .timeout = build.timeout}};
  }

  std::string compiler_name() override { return "nvcc " + compilers_->toolchain().version; }

 private:
  Tasks default_tasks() override { return tasks({source_}); }
  void add_loaded_libraries(CodeHash& hash) override { add_libraries(loaded(), compilers_->libraries, hash); }
  const std::vector<fs::path>& loaded() {
    return loaded_ ? *loaded_ : loaded_.emplace(loaded_libraries(products({source_}).at(0)));
  }

  std::optional<std::vector<fs::path>> loaded_;
};

}  // namespace

std::unique_ptr<CodeBuilds> open_library(const PluginSource& source, const Code& code, Compilers& compilers) {
  if (code.compile_time) return std::make_unique<CompiledLibrary>(source, code, compilers);
  return std::make_unique<BuiltLibrary>(source, code, compilers);
}

}  // namespace warpsweep
