#include "catalog/builds.hpp"

#include <algorithm>
#include <list>
#include <thread>

#include "catalog/code_hash.hpp"
#include "model/hash.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

// The architecture to compile for without a GPU. Its PTX lets the driver compile for any later GPU.
constexpr int usual_architecture = 80;
constexpr std::uint64_t compiler_memory = 1 << 30;

fs::path cache_folder() {
  for (const auto& [variable, below] :
       {std::pair("WARPSWEEP_CACHE", ""), {"XDG_CACHE_HOME", "warpsweep"}, {"HOME", ".cache/warpsweep"}}) {
    if (const std::string root = environment_variable(variable); !root.empty())
      return fs::absolute(root) / below;
  }
  throw MachineError("compiled plugins need a folder; set WARPSWEEP_CACHE or HOME");
}

void publish(const fs::path& library, const fs::path& target) {
  const TemporaryFolder own(target.parent_path());
  replace_file(own.path() / "new", read_file(library));
  fs::rename(own.path() / "new", target);
}

bool may_name_a_header(const Defines& defines) {
  return std::ranges::any_of(
      defines, [](const auto& each) { return each.second.starts_with('"') || each.second.starts_with('<'); });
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

const Builds::Unit& Builds::unit_of(const PluginSource& source) {
  if (const auto known = std::ranges::find(units_, source, &Unit::source); known != units_.end())
    return *known;
  const Flags flags = read_flags(source);
  return units_.emplace_back(source, flags, scan_sources(source.path, flags, {}));
}

const Toolchain& Builds::toolchain() {
  if (!toolchain_) toolchain_ = find_toolchain();
  return *toolchain_;
}

int Builds::architecture() {
  const int present = ask_architecture_();
  return present != 0 ? present : usual_architecture;
}

std::string Builds::hash(const Build& build) {
  const PluginSource& source = *build.source;
  if (!source.is_compiled_on_demand()) return plugin_files_.hash(source.path);
  const Unit& unit = unit_of(source);
  Hash hash;
  hash.add(may_name_a_header(build.defines) ? scan_sources(source.path, unit.flags, build.defines).hash
                                            : unit.sources.hash);
  hash.add(join(source.flags)).add(join(source.libraries));
  for (const fs::path& library : unit.flags.library_files) hash.add(linked_files_.hash(library));
  for (const auto& [name, value] : build.defines) hash.add(name).add(value);
  std::string text = Hash().add(toolchain().identity).text('b');
  const std::string code(code_part(hash.text('b')));
  return text.replace(0, code.size(), code);
}

void Builds::require_unchanged(const PluginSource& source) {
  if (!source.is_compiled_on_demand()) return plugin_files_.require_unchanged(source.path);
  for (const fs::path& library : unit_of(source).flags.library_files)
    linked_files_.require_unchanged(library);
}

std::set<fs::path> Builds::files(const Build& build) {
  const Unit& unit = unit_of(*build.source);
  if (!may_name_a_header(build.defines)) return unit.sources.files;
  return scan_sources(unit.source.path, unit.flags, build.defines).files;
}

bool Builds::mentions(const PluginSource& source, const std::string& macro) {
  return unit_of(source).sources.words.contains(macro);
}

// A library also holds the GPU's code and the places of the libraries that it needs.
fs::path Builds::cached(const Build& build) {
  Hash key;
  key.add(hash(build)).add(toolchain().identity).add(std::to_string(architecture()));
  for (const auto* folders : {&unit_of(*build.source).flags.library_folders, &toolchain().library_folders}) {
    for (const fs::path& folder : *folders) key.add(folder.string());
  }
  return cache_folder() / (key.text('c') + ".so");
}

bool Builds::is_settled(const Build& build) {
  if (!build.source->is_compiled_on_demand()) return true;
  const fs::path library = cached(build);
  return errors_.contains(library) || fs::exists(library);
}

void Builds::compile(const std::vector<Build>& builds) {
  const DeferStop until_the_compilers_are_gone;
  notice_(fmt::format("compiling {} of {}", counted(builds.size(), "build"),
                      printable(builds.at(0).source->path.filename().string())));
  make_folders(cache_folder());
  const std::uint64_t at_once =
      std::clamp<std::uint64_t>(available_memory() / compiler_memory, 1, usable_cores());
  std::list<std::pair<const Build*, Compilation>> running;
  for (auto next = builds.begin(); next != builds.end() || !running.empty();) {
    for (; next != builds.end() && running.size() < at_once; ++next) {
      running.emplace_back(
          std::piecewise_construct, std::tuple(&*next),
          std::forward_as_tuple(toolchain(), next->source->path, unit_of(*next->source).flags, next->defines,
                                architecture()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    throw_if_stopped();
    running.remove_if([&](auto& job) {
      const bool ended = job.second.has_ended(job.first->timeout);
      if (ended) finish(*job.first, job.second);
      return ended;
    });
  }
}

void Builds::finish(const Build& build, const Compilation& compilation) {
  const Unit& unit = unit_of(*build.source);
  if (scan_sources(unit.source.path, unit.flags, {}).hash != unit.sources.hash) {
    throw MachineError("{} or a header of it changed during the run; run again", unit.source.path.string());
  }
  require_unchanged(unit.source);
  // A scheduler's signal, say, is no fault of the source: the build is then tried once more.
  if (compilation.was_interrupted() && interrupted_.insert(cached(build)).second) return;
  if (const auto errors = compilation.errors()) {
    errors_[cached(build)] = *errors;
  } else {
    publish(compilation.library(), cached(build));
  }
}

fs::path Builds::library(const Build& build) {
  if (!build.source->is_compiled_on_demand()) return build.source->path;
  while (!is_settled(build)) compile({build});
  fs::path library = cached(build);
  if (const auto failed = errors_.find(library); failed != errors_.end())
    throw CompileError("{}", failed->second);
  return library;
}

}  // namespace warpsweep
