// A build may need a source to differ from the user's file. It then gets an edited copy of that file, and of
// each file that includes it. The edits are these:
//   - A plain #define of one of the sweep's macros gets the point's value.
//   - The functions that the build's kernels cannot reach lose their bodies; see syntax/pruning.hpp.
//   - A kernel gets a copy for each further value of its macros; see sharing.hpp.
//   - A byte order mark, with which Visual Studio saves its sources and which NVRTC refuses, is left out.
#pragma once

#include "compile/compile_task.hpp"

namespace warpsweep {

class EditedSources {
 public:
  struct Copy {
    fs::path place;  // Where the compiler is to find it.
    std::string text;
  };

  // The copies' places are in `folder`. If that is empty, they are those of the originals, for NVRTC, which
  // takes the texts in memory.
  EditedSources(const CompileTask& task, const fs::path& folder, bool may_prune);

  const std::map<fs::path, Copy>& copies() const { return copies_; }  // By the paths of the originals.
  std::string include_line(const fs::path& original) const;
  bool is_pruned() const { return is_pruned_; }

 private:
  std::map<fs::path, Copy> copies_;
  bool is_pruned_ = false;
};

// Runs `compile`, which takes `may_prune`. If pruning may be why that fails, or may have changed the code,
// the whole source gets its turn.
CompileResult pruned_or_whole(const CompileTask& task, const std::function<CompileResult(bool)>& compile);

}  // namespace warpsweep
