#pragma once

#include "model/descriptor.hpp"
#include "system/files.hpp"

namespace warpsweep {

// The plugins that can be found by name.
class Catalog {
 public:
  // Loads a library somewhere safe. Throws InputError.
  using Describe = std::function<Descriptor(const fs::path& library)>;

  struct Entry {
    fs::path path;
    Descriptor plugin;
    std::string fault;  // Why it cannot be used. `plugin` is then empty unless only its name is the trouble.
  };

  // Looks in `folders`, then in WARPSWEEP_PLUGIN_PATH, then among the installed plugins.
  Catalog(const Strings& folders, Describe describe);

  // The file that a sweep means by `typed`: a name, or a path from `folder`. Throws InputError.
  fs::path find(const std::string& typed, const fs::path& folder);
  // Every library in the folders, in their order. An earlier folder's plugin hides a later one's.
  std::vector<Entry> list();

 private:
  const std::vector<Entry>& entries_of(const fs::path& folder);

  std::vector<fs::path> folders_;
  std::map<fs::path, std::vector<Entry>> entries_;
  Describe describe_;
};

}  // namespace warpsweep
