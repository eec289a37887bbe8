#include "diff/old_tree.hpp"

#include "compile/sources.hpp"
#include "diff/git.hpp"

namespace warpsweep {
namespace {

// The folder above the sweep file that `other` is a copy of. That is the highest from which the same path
// leads to a sweep file there too.
std::optional<fs::path> counterpart_of(const fs::path& other, const fs::path& sweep_file) {
  std::optional<fs::path> found;
  for (fs::path above = sweep_file; above.has_relative_path();) {
    above = above.parent_path();
    const fs::path there = other / sweep_file.lexically_relative(above);
    if (is_file(there) && !fs::equivalent(there, sweep_file)) found = above;
  }
  return found;
}

bool is_below(const fs::path& file, const fs::path& folder) {
  return *file.lexically_relative(folder).begin() != "..";
}

bool has_file(const Plan& plan, const fs::path& file) {
  return std::ranges::any_of(plan.sweeps, [&](const Sweep& sweep) {
    return std::ranges::any_of(sweep.source.codes,
                               [&](const Code& code) { return fs::equivalent(code.file, file); });
  });
}

}  // namespace

OldTree::OldTree(const fs::path& sweep_file, const std::string& typed)
    : sweep_file_(sweep_file), name_(printable(typed)) {
  if (typed.empty()) throw InputError("the revision or folder to compare with is empty");
  const fs::path file = fs::canonical(fs::absolute(sweep_file).parent_path()) / sweep_file.filename();
  top_ = top_of_checkout(file.parent_path());
  is_folder_ = fs::is_directory(typed);
  if (is_folder_) {
    if (top_ && is_revision(*top_, typed))
      throw InputError("{0} is both a folder and a revision; write ./{1} or {1}~0", quote(typed), name_);
    relocation_ = {counterpart_of(typed, file).value_or(top_.value_or(file.parent_path())),
                   fs::canonical(typed)};
    return;
  }
  if (!top_)
    throw InputError("{} is not in a git checkout{}; name a folder that has the old code",
                     sweep_file.string(),
                     typed == "HEAD" ? "" : fmt::format(", and there is no folder {}", quote(typed)));
  relocation_ = {*top_, tree_of_revision(*top_, typed)};
}

Plan OldTree::plan(Session& session, const Plan& new_plan, const std::string& text) const {
  const fs::path old_file = relocation_(sweep_file_);
  const bool has_own_sweep = !fs::equivalent(old_file, sweep_file_);
  if (!has_own_sweep)
    session.notice("warning: {} has no {}, so its code gets the present declarations and flags", name_,
                   sweep_file_.string());
  Plan plan;
  try {
    plan = session.plan_elsewhere(sweep_file_, has_own_sweep ? read_sweep_text(old_file) : text, relocation_);
  } catch (const InputError& error) {
    throw InputError("the sweep does not build as it is in {}:\n{}", name_, error.what());
  }
  for (const Sweep& sweep : plan.sweeps) require_old_code(sweep, new_plan, session);
  return plan;
}

// Code that is compared with itself would pass, whatever the edit has done.
void OldTree::require_old_code(const Sweep& sweep, const Plan& new_plan, Session& session) const {
  for (const Code& code : sweep.source.codes) {
    if (!has_file(new_plan, code.file)) continue;
    const std::string file = short_path(fs::canonical(code.file));
    if (code.compile_time || (sweep.source.codes.size() == 1 && code.kind != library_kind))
      throw InputError("{} has no {} of its own to compare with", name_, file);
    if (sweep.source.codes.size() == 1)
      throw InputError(
          "{} is a built library, which diff cannot build as it is in {}; name its .cu file as the plugin, "
          "or name a folder that has its own build in the same place",
          file, name_);
  }
  if (sweep.source.is_compiled()) require_old_headers(sweep.source, session);
}

// Generated headers, and those of other projects, are rightly the same for both. Without git to say which
// those are, any that lie outside the tree are only named.
void OldTree::require_old_headers(const PluginSource& source, Session& session) const {
  const Flags flags = read_flags(source);
  for (const fs::path& library : flags.library_files)
    session.notice("warning: the old code links the same {} as the new", short_path(library));
  std::set<fs::path> read = session.builds.files({&source});
  read.insert(flags.option_files.begin(), flags.option_files.end());
  for (const Code& code : source.codes) {  // A given cubin is like a data file.
    if (!code.compile_time && code.kind != library_kind) read.erase(code.file);
  }
  std::vector<fs::path> shared;
  for (const fs::path& file :
       each_of(read, [](const fs::path& each) { return fs::weakly_canonical(each); })) {
    if (is_below(file, relocation_.to) || is_below(file, fs::weakly_canonical(sdk_folder()))) continue;
    const fs::path old = relocation_(file);
    if (fs::equivalent(old, file)) {
      shared.push_back(file);
    } else if (hash_file(old) != hash_file(file)) {
      throw InputError("the code of {} reads the present {}, which has changed; name it by a relative path",
                       name_, short_path(file));
    }
  }
  if (top_ && !shared.empty()) shared = not_ignored(*top_, shared);
  for (const fs::path& file : shared) {
    if (is_folder_ && (top_ || is_below(file, relocation_.from)))
      throw InputError("{} has no {} of its own to compare with", name_, short_path(file));
  }
  if (!shared.empty())
    session.notice("warning: {} lacks {} that its code includes, such as {}, so edits there are not compared",
                   name_, counted(shared.size(), "header"), short_path(shared[0]));
}

}  // namespace warpsweep
