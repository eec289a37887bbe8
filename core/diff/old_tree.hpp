#pragma once

#include "run/session.hpp"

namespace warpsweep {

// The code that `diff` compares with: a git revision, or another folder. Only sources, headers and the sweep
// file come from there. Data files, libraries and a compile_commands.json are those of the present tree.
class OldTree {
 public:
  // `typed` is a folder if there is one of that name. Throws InputError.
  OldTree(const fs::path& sweep_file, const std::string& typed);

  const std::string& name() const { return name_; }
  // Plans the sweep file as it was, or with its present `text` if the tree has none. Throws InputError if the
  // old code does not build, or if it would not really be the old code.
  Plan plan(Session& session, const Plan& new_plan, const std::string& text) const;

 private:
  void require_old_code(const Sweep& sweep, const Plan& new_plan, Session& session) const;
  void require_old_headers(const PluginSource& source, Session& session) const;

  fs::path sweep_file_;
  std::optional<fs::path> top_;  // Of the git checkout that holds it.
  bool is_folder_ = false;
  std::string name_;
  Relocation relocation_;
};

}  // namespace warpsweep
