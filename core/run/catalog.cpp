#include "run/catalog.hpp"

#include "sweep/plugins.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

fs::path existing_plugin_file(const std::string& typed, const fs::path& folder) {
  const fs::path path = folder / typed;
  if (!is_file(path)) throw InputError("there is no file {}", quote(path.string()));
  return fs::canonical(path.parent_path() / ".") / path.filename();
}

void refuse_twins(std::vector<Catalog::Entry>& entries) {
  for (Catalog::Entry& entry : entries) {
    for (const Catalog::Entry& other : entries) {
      if (entry.plugin.name.empty() || other.plugin.name != entry.plugin.name ||
          fs::equivalent(entry.path, other.path))
        continue;
      entry.fault = fmt::format("two plugins are named {}: {} and {}; remove or rename one",
                                quote(entry.plugin.name), entry.path.string(), other.path.string());
    }
  }
}

}  // namespace

Catalog::Catalog(const Strings& folders, Describe describe) : describe_(std::move(describe)) {
  for (const std::string& folder : folders) {
    std::error_code unknown;
    if (!fs::is_directory(folder, unknown))
      throw InputError("--plugin-path {} is not a folder", quote(folder));
    folders_.push_back(fs::absolute(folder));
  }
  // An empty part is left out: it does not stand for the working directory, as it would in PATH.
  for (const std::string& folder : split(environment_variable("WARPSWEEP_PLUGIN_PATH"), ':'))
    folders_.push_back(fs::absolute(folder));
  folders_.push_back(installation() / "lib/warpsweep/plugins");
}

const std::vector<Catalog::Entry>& Catalog::entries_of(const fs::path& folder) {
  if (entries_.contains(folder)) return entries_[folder];
  std::vector<Entry> entries;
  std::error_code unreadable;
  for (const fs::directory_entry& file : fs::directory_iterator(folder, unreadable)) {
    if (file.path().extension() == ".so") entries.push_back({file.path().lexically_normal(), {}, ""});
  }
  std::ranges::sort(entries, {}, &Entry::path);
  for (Entry& entry : entries) {
    try {
      entry.plugin = describe_(entry.path);
    } catch (const InputError& error) {
      entry.fault = error.what();
    }
  }
  refuse_twins(entries);
  return entries_[folder] = std::move(entries);
}

fs::path Catalog::find(const std::string& typed, const fs::path& folder) {
  if (has_text(typed, "/") || typed.ends_with(".so") || typed.ends_with(".cu"))
    return existing_plugin_file(typed, folder);
  Strings known;
  std::string faults;
  for (const fs::path& place : folders_) {
    Strings names;
    for (const Entry& entry : entries_of(place)) {
      // A broken library is taken for the plugin that its file is named after, so that no other runs in its
      // place.
      const std::string name = entry.plugin.name.empty() ? entry.path.stem().string() : entry.plugin.name;
      names.push_back(contains(names, name) ? "" : name);
      if (entry.fault.empty() && !contains(known, name)) known.push_back(name);
      if (!entry.fault.empty()) faults += "\n  passed over: " + entry.fault;
    }
    if (const auto index = typed.empty() ? std::nullopt : find_name(names, typed)) {
      const Entry& entry = entries_of(place)[*index];
      if (!entry.fault.empty()) throw InputError("{}", entry.fault);
      return entry.path;
    }
  }
  if (is_file(folder / (typed + ".cu")))
    throw InputError("unknown plugin {}; to compile the source here, write {}", quote(typed),
                     quote(typed + ".cu"));
  throw UnknownPlugin(known, typed, faults);
}

std::vector<Catalog::Entry> Catalog::list() {
  std::vector<Entry> all;
  for (const fs::path& place : folders_) {
    for (const Entry& entry : entries_of(place)) {
      const auto hides = [&](const Entry& earlier) {
        return earlier.fault.empty() && earlier.plugin.name == entry.plugin.name;
      };
      if (std::ranges::none_of(all, hides)) all.push_back(entry);
    }
  }
  return all;
}

}  // namespace warpsweep
