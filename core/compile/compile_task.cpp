#include "compile/compile_task.hpp"

#include "model/hash.hpp"

namespace warpsweep {

SourceFile::SourceFile(fs::path file, const PluginSource& source, Defines header_defines)
    : path(std::move(file)),
      flags(read_flags(source)),
      sources(scan_sources(path, flags, header_defines)),
      typed_flags_(join(source.flags) + "\n" + join(source.libraries)),
      header_defines_(std::move(header_defines)) {
  hash = hash_with(sources);
}

bool SourceFile::has_changed() const { return hash_with(scan_sources(path, flags, header_defines_)) != hash; }

std::string SourceFile::hash_with(const Sources& found) const {
  Hash all;
  all.add(found.hash).add(typed_flags_);
  for (const auto* files : {&flags.library_files, &flags.option_files}) {
    for (const fs::path& file : *files) all.add(hash_file(file));
  }
  return all.text('s');
}

std::set<fs::path> SourceFile::hashed_files() const {
  std::set<fs::path> all = sources.files;
  for (const auto* files : {&flags.library_files, &flags.option_files})
    all.insert(files->begin(), files->end());
  return all;
}

std::string target_of(const CompileTask& task) {
  constexpr int usual_architecture = 80, first_with_own_features = 90;
  if (!task.file->flags.architecture.empty()) return task.file->flags.architecture;
  if (task.architecture == 0) return std::to_string(usual_architecture);
  // Code for just this GPU may use instructions such as wgmma, which later ones need not have.
  return std::to_string(task.architecture) + (task.architecture >= first_with_own_features ? "a" : "");
}

}  // namespace warpsweep
