#include "slurm/snapshot.hpp"

#include "system/host.hpp"

namespace warpsweep {

fs::path Snapshot::program() const { return under(root_, installation() / "bin/warpsweep"); }

fs::path Snapshot::job_script() const { return under(root_, installation() / "libexec/warpsweep/job.sh"); }

void Snapshot::add(const fs::path& file) const {
  const fs::path copy = under(root_, file);
  make_folders(copy.parent_path());
  fs::copy_file(file, copy, fs::copy_options::skip_existing);
}

void Snapshot::add_program() const {
  for (const char* name : {"bin/warpsweep", "libexec/warpsweep/warpsweep-worker",
                           "libexec/warpsweep/warpsweep-worker.so", "libexec/warpsweep/warpsweep-nvrtc"}) {
    for (const fs::path& file : with_libraries_beside(installation() / name)) add(file);
  }
  for (const char* name : {"job.sh", "no-driver.so"}) add(installation() / "libexec/warpsweep" / name);
  add(prebuilt_sdk());
  // Every .cu plugin is compiled with the SDK, whether or not it includes that itself.
  for (const fs::path& folder : {sdk_folder() / "warpsweep", python_package()}) {
    for (const fs::directory_entry& each : fs::recursive_directory_iterator(folder)) {
      if (each.is_regular_file() && each.path().extension() != ".pyc") add(each.path());
    }
  }
}

void Snapshot::take(Plan& plan, Builds& builds) const {
  add_program();
  std::set<std::tuple<std::uint32_t, Defines, std::string>> seen;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    const PluginSource& source = plan.sweep_of(index).source;
    const Point point = source.defined_code() != nullptr ? plan.point(index) : Point();
    if (!seen.emplace(plan.entries[index].sweep, defines_of(point), point["flags"]).second) continue;
    for (const fs::path& file : builds.files({&source, point})) add(file);
  }
  for (Sweep& sweep : plan.sweeps) {
    PluginSource& source = sweep.source;
    if (sweep.search && source.defined_code() != nullptr) {
      // A search may give a define any of its values, and one of those may name a header.
      std::set<fs::path> reached;
      for (const std::string& text : plan.pool->texts())
        reached.merge(builds.files({&source, {{{define_prefix.add_to("ANY"), text}}}}));
      for (const std::string& flags : sweep.axes.texts_of(flags_column, *plan.pool))
        reached.merge(builds.files({&source, {{{flags_column, flags}}}}));
      for (const fs::path& file : reached) add(file);
    }
    for (const fs::path& folder : read_flags(source).include_folders) make_folders(under(root_, folder));
    for (Code& code : source.codes) code.file = under(root_, code.file);
    source.folder = fs::current_path() / source.folder;
    source.relocation = {"/", root_};
  }
}

}  // namespace warpsweep
