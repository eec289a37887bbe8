// A Python function may open a file only when it is called, so no hash that is made beforehand can cover that
// file. A row therefore names such files itself, with their hashes, in the column `opened`. A function may
// keep what it has read, so a row has all that its module has opened in the run so far.
#pragma once

#include "compile/builds.hpp"
#include "model/row.hpp"

namespace warpsweep {

class OpenedFiles {
 public:
  // The cell of a point that has just been measured.
  std::string cell_for(const Build& build, Builds& builds);
  bool are_unchanged(const Row& row, const PluginSource& source);

 private:
  std::string hash_of(const fs::path& file);  // Empty if it cannot be read.

  HashedFiles hashes_;
};

}  // namespace warpsweep
