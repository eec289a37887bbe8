#include "compile/code.hpp"

namespace warpsweep {

Defines defines_of(const Point& point) {
  Defines defines;
  for (const auto& [column, value] : point.cells) {
    if (define_prefix.starts(column)) defines.emplace(define_prefix.remove_from(column), value);
  }
  return defines;
}

Build default_build(const PluginSource& source, const DeclaredVariant& variant) {
  const Descriptor& plugin = source.declaration.plugin;
  return {&source, default_configuration(plugin, variant.name, default_problem(plugin))};
}

const Toolchain& Compilers::toolchain() {
  if (!toolchain_) toolchain_ = find_toolchain(gpu().architecture);
  return *toolchain_;
}

Headers Compilers::further_headers(const Tasks& tasks) {
  add(tasks);
  Headers all;
  std::set<const FurtherHeaders*> lists;
  for (const CompileTask& task : tasks) lists.insert(&queue.further_headers(task));
  for (const FurtherHeaders* list : lists) all.insert(list->hashes.begin(), list->hashes.end());
  return all;
}

// Paths are left out, since Slurm's tasks compile a copy of the sources.
CodeHash Compilers::hash_of(const Headers& headers) {
  std::map<std::pair<std::string, std::string_view>, bool> is_the_machines;
  for (const auto& [file, hash] : headers)
    is_the_machines[{file.filename(), hash}] = toolchain().is_the_machines(file);
  CodeHash all;
  for (const auto& [header, machines] : is_the_machines)
    (machines ? all.machine : all.code).add(header.second);
  return all;
}

void Compilers::announce(const fs::path& file) {
  if (announced_.insert(file).second) notice("compiling {}", printable(file.filename().string()));
}

void Compilers::add(const Tasks& tasks) {
  for (const fs::path& file : queue.add(tasks)) announce(file);
}

void Compilers::add(const Errand& errand) {
  announce(errand.file);
  queue.add(errand);
}

Strings Compilers::await(const Tasks& tasks) {
  add(tasks);
  return each_of(tasks, [this](const CompileTask& task) { return queue.await(task).string(); });
}

const SourceFile& CompiledCode::file_with(const Defines& defines, std::string_view flags) {
  Defines headers = defines;
  std::erase_if(headers, [](const auto& each) {
    return !each.second.starts_with('"') && !each.second.starts_with('<');
  });
  const auto [found, is_new] =
      files_.try_emplace({headers, std::string(flags)}, code_->file, *source_, headers, std::string(flags));
  if (is_new) {
    for (const fs::path& library : found->second.flags.library_files) compilers_->files.hash(library);
  }
  return found->second;
}

const CompiledCode::Used& CompiledCode::used() {
  if (used_) return *used_;
  Used found{compilers_->further_headers(default_tasks())};
  found.hash = compilers_->hash_of(found.headers);
  add_loaded_libraries(found.hash);
  return used_.emplace(std::move(found));
}

std::string CompiledCode::hash(const Build& build) {
  const Defines defines = defines_for(build);
  CodeHash hash = used().hash;
  hash.code.add(file_for(build).hash);
  for (const auto& [name, value] : defines) hash.code.add(name).add(value);
  hash.machine.add(compilers_->toolchain().identity).add(compiler_name());
  return hash.text('b');
}

std::string CompiledCode::source_hash(const Build& build) {
  const SourceFile& file = file_for(build);
  Hash hash = used().hash.code;
  for (const fs::path& library : file.flags.library_files) hash.add(compilers_->files.hash(library));
  return hash.add(file.sources.hash).text('s');
}

std::set<fs::path> CompiledCode::files(const Build& build) {
  const Sources& scanned = file_for(build).sources;
  std::set<fs::path> all = scanned.files;
  for (const auto& [header, hash] : used().headers) {
    if (!compilers_->toolchain().is_the_machines(header)) all.insert(header);
  }
  if (scanned.computes_includes) all.merge(sources_beside(all));
  return all;
}

bool CompiledCode::mentions(const std::string& macro) {
  return file_with({}).sources.words.contains(macro) ||
         std::ranges::any_of(used().headers, [&](const auto& each) {
           return !compilers_->toolchain().is_the_machines(each.first) && has_word(each.first, macro);
         });
}

}  // namespace warpsweep
