#include "compile/builds.hpp"

#include "compile/build_cache.hpp"
#include "compile/code_hash.hpp"

namespace warpsweep {
namespace {

Build default_build(const PluginSource& source, const DeclaredVariant& variant) {
  const Descriptor& plugin = source.declared->plugin;
  return {&source, default_configuration(plugin, variant.name, default_problem(plugin))};
}

// It has no point if there is no reference variant.
Build reference_of(const Build& build) {
  const Declaration& declared = *build.source->declared;
  return {build.source,
          declared.reference.empty()
              ? Point()
              : default_configuration(declared.plugin, declared.reference, build.point),
          build.timeout};
}

// The build of a C++ plugin that makes the inputs and computes the reference. It has none of the defines that
// tune, so that no point is checked against its own code, or against that of whichever point came first.
Build problem_build(const Build& build) {
  Build usual{build.source, {}, build.timeout};
  for (const std::string& column : build.problem_defines)
    usual.point.cells.emplace(column, build.point[column]);
  return usual;
}

// All kernels of a source are compiled in every build. So a macro that only another launch's `defines` give,
// and that the source cannot do without, gets the value that it has there by default.
void add_needed_macros(const Build& build, const Sources& sources, Defines& defines) {
  const Declaration& declared = *build.source->declared;
  for (const DeclaredVariant& variant : declared.variants) {
    for (const DeclaredLaunch& launch : variant.launches) {
      for (const auto& [name, formula] : launch.defines) {
        if (defines.contains(name) || sources.optional_macros.contains(name)) continue;
        Scope scope(declared, default_configuration(declared.plugin, variant.name, build.point),
                    build.source->folder);
        scope.enter(launch);
        defines[name] = scope.spell(formula);
      }
    }
  }
}

// Every build compiles all kernels that are not templates. So variants that have only such kernels, and no
// macros, can share one build.
void add_plain_kernels(const Declaration& declared, Strings& kernels) {
  Strings plain;
  for (const DeclaredVariant& variant : declared.variants) {
    for (const DeclaredLaunch& launch : variant.launches) {
      if (launch.defines.empty() && launch.kernel.text.find('<') == std::string::npos)
        add_missing(plain, {launch.kernel.text});
    }
  }
  if (std::ranges::all_of(kernels, [&](const std::string& each) { return contains(plain, each); }))
    kernels = plain;
}

}  // namespace

Defines defines_of(const Point& point) {
  Defines defines;
  for (const auto& [column, value] : point.cells) {
    if (define_prefix.starts(column)) defines.emplace(define_prefix.remove_from(column), value);
  }
  return defines;
}

Builds::Builds(std::function<int()> architecture, Notice notice)
    : ask_architecture_(std::move(architecture)), notice_(std::move(notice)), plugin_files_(hash_library) {}

// ---- Identity ----

Builds::Known& Builds::known(const PluginSource& source) {
  if (const auto found = std::ranges::find(known_, source, &Known::source); found != known_.end())
    return *found;
  return known_.emplace_back(Known{.source = source});
}

const SourceFile& Builds::file_of(const PluginSource& source, const fs::path& path, const Defines& defines) {
  Defines headers = defines;
  std::erase_if(headers, [](const auto& each) {
    return !each.second.starts_with('"') && !each.second.starts_with('<');
  });
  const auto [found, is_new] = known(source).files.try_emplace({path, headers}, path, source, headers);
  for (const fs::path& library : is_new ? found->second.flags.library_files : std::vector<fs::path>())
    linked_files_.hash(library);
  return found->second;
}

const Toolchain& Builds::toolchain() {
  if (!toolchain_) toolchain_ = find_toolchain(ask_architecture_());
  return *toolchain_;
}

std::map<fs::path, std::string> Builds::further_headers(const Tasks& tasks) {
  add(tasks);
  std::map<fs::path, std::string> all;
  std::set<const FurtherHeaders*> lists;
  for (const CompileTask& task : tasks) lists.insert(&queue_.further_headers(task));
  for (const FurtherHeaders* list : lists) all.insert(list->hashes.begin(), list->hashes.end());
  return all;
}

// Paths are left out, since Slurm's tasks compile a copy of the sources.
CodeHash Builds::hash_of_headers(const std::map<fs::path, std::string>& headers) {
  std::map<std::pair<std::string, std::string_view>, bool> is_the_machines;
  for (const auto& [file, hash] : headers)
    is_the_machines[{file.filename(), hash}] = toolchain().is_the_machines(file);
  CodeHash all;
  for (const auto& [header, machines] : is_the_machines)
    (machines ? all.machine : all.code).add(header.second);
  return all;
}

const Builds::Used& Builds::used_by(const PluginSource& source) {
  std::optional<Used>& used = known(source).used;
  if (used) return *used;
  Tasks tasks = library_tasks({&source});
  if (source.declared)
    std::ranges::move(default_tasks(source, compiler_of(source)), std::back_inserter(tasks));
  Used found{.headers = further_headers(tasks)};
  found.hash = hash_of_headers(found.headers);
  if (!source.path.empty()) found.libraries = loaded_libraries(library({&source}));
  for (const fs::path& file : found.libraries)
    (holds_system_libraries(file.parent_path()) ? found.hash.machine : found.hash.code)
        .add(plugin_files_.hash(file));
  return used.emplace(std::move(found));
}

std::string Builds::hash(const Build& build) {
  const PluginSource& source = *build.source;
  const Used& used = used_by(source);
  CodeHash hash = used.hash;
  if (!source.is_compiled_on_demand()) {
    std::string own = plugin_files_.hash(source.path);
    hash.code.add(own);
    return used.libraries.empty() ? own : hash.text('b');
  }

  const Defines defines = defines_of(build.point);
  hash.code.add(file_of(source, source.main_file(), defines).hash);
  for (const auto& [name, value] : defines) hash.code.add(name).add(value);
  hash.machine.add(toolchain().identity);
  if (source.declared) {
    hash.code.add(source.declared->hash);
    if (!source.path.empty())
      hash.code.add(source.has_cu_plugin() ? file_of(source, source.path, {}).hash
                                           : plugin_files_.hash(source.path));
    hash.machine.add(compiler_name(source));
  }
  return hash.text('b');
}

std::string Builds::source_hash(const Build& build) {
  const PluginSource& source = *build.source;
  Hash hash = used_by(source).hash.code;
  if (source.has_built_plugin()) hash.add(plugin_files_.hash(source.path));
  const auto add = [&](const SourceFile& file) {
    hash.add(file.sources.hash);
    for (const fs::path& library : file.flags.library_files) hash.add(linked_files_.hash(library));
  };
  if (source.is_compiled_on_demand()) add(file_of(source, source.main_file(), defines_of(build.point)));
  if (source.declared && source.has_cu_plugin()) add(file_of(source, source.path, {}));
  return hash.text('s');
}

// The toolkit's headers go with its version. Otherwise each type that has a header of its own would count.
std::optional<CodeHash> Builds::own_headers(const Build& build) {
  if (!build.source->is_compiled_on_demand()) return std::nullopt;
  const Used& used = used_by(*build.source);
  std::map<fs::path, std::string> headers = further_headers(all_tasks(build));
  std::erase_if(headers, [&](const auto& each) {
    return used.headers.contains(each.first) || toolchain().is_in_toolkit(each.first);
  });
  return headers.empty() ? std::nullopt : std::optional(hash_of_headers(headers));
}

bool Builds::require_unchanged(const PluginSource& source) {
  if (source.path.empty()) return false;
  bool was_written = !source.has_cu_plugin() && plugin_files_.require_unchanged(source.path);
  for (const fs::path& library : used_by(source).libraries)
    was_written |= plugin_files_.require_unchanged(library);
  if (!source.has_cu_plugin()) return was_written;
  for (const fs::path& library : file_of(source, source.path, {}).flags.library_files)
    was_written |= linked_files_.require_unchanged(library);
  return was_written;
}

std::set<fs::path> Builds::files(const Build& build) {
  const PluginSource& source = *build.source;
  const Sources& scanned = file_of(source, source.main_file(), defines_of(build.point)).sources;
  std::set<fs::path> all = scanned.files;
  if (source.has_cu_plugin()) all.merge(std::set(file_of(source, source.path, {}).sources.files));
  for (const auto& [header, hash] : used_by(source).headers) {
    if (!toolchain().is_the_machines(header)) all.insert(header);
  }
  if (scanned.computes_includes) all.merge(sources_beside(all));
  return all;
}

bool Builds::mentions(const PluginSource& source, const std::string& macro) {
  return file_of(source, source.main_file(), {}).sources.words.contains(macro) ||
         std::ranges::any_of(used_by(source).headers, [&](const auto& each) {
           return !toolchain().is_the_machines(each.first) && has_word(each.first, macro);
         });
}

std::string Builds::compiler_name(const PluginSource& source) {
  if (!source.is_compiled_on_demand()) return "";
  return (source.declared && compiler_of(source) == Compiler::nvrtc ? "NVRTC " : "nvcc ") +
         toolchain().version;
}

// ---- What a point needs ----

// An extended plugin is built without the sweep's defines, which are for the declared kernels.
Builds::Tasks Builds::library_tasks(const Build& build) {
  const PluginSource& source = *build.source;
  if (!source.has_cu_plugin()) return {};
  const Defines defines = source.declared ? Defines() : defines_of(build.point);
  return {{&toolchain(),
           &file_of(source, source.path, defines),
           Compiler::nvcc_plugin,
           ask_architecture_(),
           defines,
           {},
           {},
           build.timeout}};
}

Builds::Tasks Builds::module_tasks(const Build& build, Compiler compiler) {
  const PluginSource& source = *build.source;
  const DeclaredVariant* variant = find_named(source.declared->variants, build.point["variant"]);
  if (variant == nullptr) return {};
  Scope scope(*source.declared, build.point, source.folder);
  Tasks tasks;
  for (auto& [kernels, defines] : module_specs(*variant, scope)) {
    defines.merge(defines_of(build.point));
    add_needed_macros(build, file_of(source, source.main_file(), {}).sources, defines);
    if (defines.empty()) add_plain_kernels(*source.declared, kernels);
    tasks.push_back({&toolchain(), &file_of(source, source.main_file(), defines), compiler,
                     ask_architecture_(), defines, kernels, symbols_of(*source.declared), build.timeout});
  }
  return tasks;
}

Builds::Tasks Builds::default_tasks(const PluginSource& source, Compiler compiler) {
  Tasks all;
  for (const DeclaredVariant& variant : source.declared->variants) {
    try {
      std::ranges::move(module_tasks(default_build(source, variant), compiler), std::back_inserter(all));
    } catch (const InputError&) {
      continue;  // default_modules() reports it for its variant.
    }
  }
  return all;
}

// All builds of a source have one compiler, so that no difference between two points is the compiler's. It is
// NVRTC unless that cannot take the source. A mark in the cache spares later runs the failed attempt.
Compiler Builds::compiler_of(const PluginSource& source) {
  std::optional<Compiler>& chosen = known(source).compiler;
  if (chosen) return *chosen;
  const Tasks tasks = toolchain().nvrtc.empty() ? Tasks() : default_tasks(source, Compiler::nvrtc);
  const auto mark = [](const CompileTask& task) { return key_of(task).replace_extension(".refused"); };
  bool is_refused = tasks.empty() || std::ranges::any_of(tasks, [&](const CompileTask& task) {
                      return fs::exists(mark(task));
                    });
  if (!is_refused) add(tasks);
  for (auto task = tasks.begin(); task != tasks.end() && !is_refused; ++task) {
    try {
      queue_.await(*task);
    } catch (const CompileError& error) {
      is_refused = error.bad_name.empty() && !error.exceeds_limit;
      if (is_refused && error.has_log) publish(mark(*task), error.what());
      if (is_refused)
        notice_(fmt::format("NVRTC cannot compile {}, so warpsweep tries nvcc, which is slower",
                            printable(source.main_file().filename().string())));
    }
  }
  if (is_refused) add(default_tasks(source, Compiler::nvcc_cubin));
  return chosen.emplace(is_refused ? Compiler::nvcc_cubin : Compiler::nvrtc);
}

// ---- Getting it ----

void Builds::add(const Tasks& tasks) {
  for (const CompileTask& task : tasks) {
    if (queue_.add(task) && announced_.insert(task.file->path).second)
      notice_(fmt::format("compiling {}", printable(task.file->path.filename().string())));
  }
}

Strings Builds::await(const Tasks& tasks) {
  add(tasks);
  Strings paths;
  for (const CompileTask& task : tasks) paths.push_back(queue_.await(task));
  return paths;
}

Builds::Tasks Builds::all_tasks(const Build& build) {
  Tasks all = library_tasks(problem_build(build));
  std::ranges::move(library_tasks(build), std::back_inserter(all));
  if (!build.source->declared) return all;
  try {
    for (const Build& each : {reference_of(build), build})
      std::ranges::move(module_tasks(each, compiler_of(*build.source)), std::back_inserter(all));
  } catch (const InputError&) {
    return all;  // code() reports it when the point's turn comes.
  }
  return all;
}

void Builds::start(const Build& build) { add(all_tasks(build)); }

bool Builds::is_ready(const Build& build) {
  return std::ranges::none_of(all_tasks(build),
                              [this](const CompileTask& task) { return queue_.is_unfinished(task); });
}

fs::path Builds::library(const Build& build) {
  return build.source->has_cu_plugin() ? fs::path(await(library_tasks(build)).at(0)) : build.source->path;
}

// Another type may not compile with the default tuning, as when a tile of doubles is too large.
fs::path Builds::problem_library(const Build& build) {
  try {
    return library(problem_build(build));
  } catch (const CompileError&) {
    return library(build);
  }
}

PluginCode Builds::code(const Build& build) {
  PluginCode code{.library = library(build),
                  .problem_library = problem_library(build),
                  .declared = build.source->declared};
  if (!code.declared) return code;
  code.modules = await(module_tasks(build, compiler_of(*build.source)));
  try {
    code.reference_modules = await(module_tasks(reference_of(build), compiler_of(*build.source)));
  } catch (const CompileError& error) {
    if (!error.exceeds_limit)
      throw CompileError("the reference, variant {}, does not compile for this problem: {}",
                         code.declared->reference, error.what());
    code.reference_limit = split(error.what(), '\n').at(0);
  }
  return code;
}

std::vector<Module> Builds::default_modules(const PluginSource& source, const DeclaredVariant& variant) {
  std::vector<Module> modules;
  for (const std::string& file : await(module_tasks(default_build(source, variant), compiler_of(source))))
    modules.push_back(Module::read(file));
  return modules;
}

}  // namespace warpsweep
