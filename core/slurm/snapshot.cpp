#include "slurm/snapshot.hpp"

#include <set>

#include "system/host.hpp"

namespace warpsweep {

fs::path Snapshot::program() const { return under(root_, installation() / "bin/warpsweep"); }

fs::path Snapshot::job_script() const { return under(root_, installation() / "libexec/warpsweep/job.sh"); }

void Snapshot::add(const fs::path& file) const {
  const fs::path copy = under(root_, file);
  make_folders(copy.parent_path());
  fs::copy_file(file, copy, fs::copy_options::skip_existing);
}

// With the libraries that it finds through $ORIGIN, whose paths ldd spells from the file's own folder.
void Snapshot::add_binary(const fs::path& file) const {
  add(file);
  const std::string start = "=> " + file.parent_path().string() + "/";
  for (const std::string& line : split(capture({{"ldd", file}}, std::chrono::minutes(1)).output, '\n')) {
    const std::size_t at = line.find(start);
    if (at != std::string::npos) add(line.substr(at + 3, line.rfind(" (") - at - 3));
  }
}

void Snapshot::add_program() const {
  add_binary(installation() / "bin/warpsweep");
  add_binary(installation() / "libexec/warpsweep/warpsweep-worker");
  add_binary(installation() / "libexec/warpsweep/warpsweep-nvrtc");
  add(installation() / "libexec/warpsweep/job.sh");
  add(prebuilt_sdk());
  // Every .cu plugin is compiled with the SDK, whether or not it includes that itself.
  for (const fs::directory_entry& each : fs::recursive_directory_iterator(sdk_folder() / "warpsweep")) {
    if (each.is_regular_file()) add(each.path());
  }
}

void Snapshot::add_plugins(Plan& plan, Builds& builds) const {
  std::set<std::pair<std::uint32_t, Defines>> seen;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    const PluginSource& source = plan.sweep_of(index).source;
    const Defines defines = source.is_compiled_on_demand() ? defines_of(plan.point(index)) : Defines();
    if (!seen.emplace(plan.entries[index].sweep, defines).second) continue;
    if (source.is_compiled_on_demand()) {
      for (const fs::path& file : builds.files({&source, plan.point(index)})) add(file);
    }
    if (source.has_built_plugin()) add_binary(source.path);
  }
  for (Sweep& sweep : plan.sweeps) {
    PluginSource& source = sweep.source;
    if (source.is_compiled_on_demand()) {
      // A search may give a define any of its values, and one of those may name a header.
      std::set<fs::path> reached;
      for (const std::string& text : sweep.search ? plan.pool->texts() : std::deque<std::string>())
        reached.merge(builds.files({&source, {{{define_prefix.add_to("ANY"), text}}}}));
      for (const fs::path& file : reached) add(file);
      for (const fs::path& folder : read_flags(source).include_folders) make_folders(under(root_, folder));
    }
    if (!source.path.empty()) source.path = under(root_, source.path);
    if (source.declared) source.declared->source = under(root_, source.declared->source);
    source.folder = fs::current_path() / source.folder;
    source.snapshot = root_;
  }
}

}  // namespace warpsweep
