#include "diff/old_tree.hpp"

#include "diff/git.hpp"

namespace warpsweep {
namespace {

// The folder above the sweep file that `other` is a copy of. That is the highest from which the same path
// leads to a sweep file there too.
fs::path counterpart_of(const fs::path& other, const fs::path& sweep_file) {
  std::optional<fs::path> found;
  for (fs::path above = sweep_file; above.has_relative_path();) {
    above = above.parent_path();
    const fs::path there = other / sweep_file.lexically_relative(above);
    if (is_file(there) && !fs::equivalent(there, sweep_file)) found = above;
  }
  return found ? *found : top_of_checkout(sweep_file.parent_path()).value_or(sweep_file.parent_path());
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
  if (fs::is_directory(typed)) {
    relocation_ = {counterpart_of(typed, file), fs::canonical(typed)};
    return;
  }
  const std::optional<fs::path> top = top_of_checkout(file.parent_path());
  if (!top)
    throw InputError("{} is not in a git checkout{}; name a folder that has the old code",
                     sweep_file.string(),
                     typed == "HEAD" ? "" : fmt::format(", and there is no folder {}", quote(typed)));
  relocation_ = {*top, tree_of_revision(*top, typed)};
}

Plan OldTree::plan(Session& session, const Plan& new_plan, const std::string& text) const {
  const fs::path old_file = relocation_(sweep_file_);
  Plan plan;
  try {
    plan = session.plan_elsewhere(sweep_file_, old_file == sweep_file_ ? text : read_sweep_text(old_file),
                                  relocation_);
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
    if (code.compile_time) throw InputError("{} has no {} of its own to compare with", name_, file);
    if (sweep.source.codes.size() == 1)
      throw InputError(
          "{} is a built library, which diff cannot build as it is in {}; name its .cu file as the plugin, "
          "or name "
          "a folder that has its own build in the same place",
          file, name_);
  }
  if (!sweep.source.is_compiled()) return;
  for (const fs::path& library : read_flags(sweep.source).library_files)
    session.notice("warning: the old code links the same {} as the new", short_path(library));
  for (const fs::path& read : session.builds.files({&sweep.source})) {
    const fs::path file = fs::weakly_canonical(read), old = relocation_(file);
    if (relocation_.reversed()(file) == file && is_file(old) && hash_file(old) != hash_file(file))
      throw InputError(
          "the code of {} includes the present {}, which has changed; include it by a relative path", name_,
          short_path(file));
  }
}

}  // namespace warpsweep
