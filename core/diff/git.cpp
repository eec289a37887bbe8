#include "diff/git.hpp"

#include "compile/build_cache.hpp"
#include "model/hash.hpp"
#include "system/process.hpp"

namespace warpsweep {
namespace {

// With `index`, git uses that file in place of the repository's own. A hook's variables name the repository
// that it runs for, and would mislead git in a submodule.
Captured try_git(const fs::path& folder, const Strings& arguments, const fs::path& index = "") {
  Command command{.words = {"git", "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"},
                  .folder = folder,
                  .unset = {"GIT_DIR", "GIT_WORK_TREE", "GIT_PREFIX"}};
  append(command.words, arguments);
  if (!index.empty()) command.environment["GIT_INDEX_FILE"] = index;
  return capture(command, std::chrono::minutes(10));
}

std::string git(const fs::path& folder, const Strings& arguments, const fs::path& index = "") {
  Captured result = try_git(folder, arguments, index);
  if (!result.ending.succeeded())
    throw InputError("git {} has failed in {}: {}", arguments[0], folder.string(),
                     printable(trim(result.errors)));
  return std::move(result.output);
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

void write_files(const fs::path& top, const std::string& commit, const fs::path& to, const fs::path& index) {
  git(top, {"read-tree", commit}, index);
  git(top, {"checkout-index", "--all", "--prefix=" + (to / "").string()}, index);
  // An entry is "MODE OBJECT STAGE\tPATH", and this mode is that of a submodule.
  for (const std::string& entry : split(git(top, {"ls-files", "--stage", "-z"}, index), '\0')) {
    const fs::path path = entry.substr(entry.find('\t') + 1);
    if (!entry.starts_with("160000 ") || !fs::exists(top / path / ".git")) continue;
    const TemporaryFolder own(index.parent_path());
    write_files(top / path, split(entry)[1], to / path, own.path() / "index");
  }
}

// A file with the name of one that the revision has may be that one, moved and edited, and would shadow it.
void link_untracked_files(const fs::path& top, const fs::path& kept) {
  NameSet names;
  for (const fs::path file : split(git(top, {"ls-files", "-z"}, kept / "index"), '\0'))
    names.insert(file.filename());
  Strings wanted = split(git(top, {"ls-files", "--others", "--directory", "-z"}), '\0');
  std::erase_if(wanted, [&](const fs::path& file) { return names.contains(file.filename().native()); });
  for (std::string& name : wanted) {
    if (name.ends_with('/')) name.pop_back();
  }
  std::error_code is_there;
  const fs::path list = kept / "links";
  for (const std::string& name : split(is_file(list) ? read_file(list) : "", '\0')) {
    const fs::path link = kept / "tree" / name;
    if (!contains(wanted, name) && fs::read_symlink(link, is_there) == top / name) fs::remove(link, is_there);
  }
  replace_file(list, join(wanted, std::string(1, '\0')));
  for (const std::string& name : wanted) fs::create_symlink(top / name, kept / "tree" / name, is_there);
}

std::optional<std::string> commit_of(const fs::path& top, const std::string& revision) {
  const Captured found =
      try_git(top, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  return found.ending.succeeded() ? std::optional(first_line(found.output)) : std::nullopt;
}

void remove_unused(const fs::path& revisions) {
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code in_use;  // By another process, which may be removing the same.
  for (const fs::directory_entry& each : fs::directory_iterator(revisions)) {
    if (each.last_write_time(in_use) < long_ago && !in_use) fs::remove_all(each.path(), in_use);
  }
}

}  // namespace

std::optional<fs::path> top_of_checkout(const fs::path& folder) {
  const Captured result = try_git(folder, {"rev-parse", "--show-toplevel"});
  if (result.ending.succeeded()) return fs::canonical(first_line(result.output));
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (fs::exists(above / ".git"))
      throw InputError("git cannot read the checkout {}: {}", above.string(),
                       printable(first_line(result.errors)));
  }
  return std::nullopt;
}

bool is_revision(const fs::path& top, const std::string& name) { return commit_of(top, name).has_value(); }

std::vector<fs::path> not_ignored(const fs::path& top, const std::vector<fs::path>& files) {
  const Strings listed =
      split(git(top, {"ls-files", "--cached", "--others", "--exclude-standard", "-z"}), '\0');
  const NameSet known(listed.begin(), listed.end());
  return those_of(
      files, [&](const fs::path& file) { return known.contains(file.lexically_relative(top).native()); });
}

fs::path tree_of_revision(const fs::path& top, const std::string& revision) {
  const std::optional<std::string> found = commit_of(top, revision);
  if (!found) {
    const bool is_shallow = first_line(git(top, {"rev-parse", "--is-shallow-repository"})) == "true";
    throw InputError("{} is neither a folder nor a revision of the checkout {}{}", quote(revision),
                     top.string(),
                     revision == "HEAD" ? ", which has no commit yet"
                     : is_shallow       ? ", which is a shallow clone; fetch that commit first"
                                        : "");
  }
  const std::string& commit = *found;
  const fs::path revisions = cache_folder() / "revisions";
  const fs::path kept = revisions / Hash().add(top.string()).add(commit).text('r');
  make_folders(revisions);
  if (!fs::exists(kept)) {
    const TemporaryFolder own(revisions);
    make_folders(own.path() / "new/tree");
    write_files(top, commit, own.path() / "new/tree", own.path() / "new/index");
    std::error_code is_there;  // Another process has been quicker.
    fs::rename(own.path() / "new", kept, is_there);
  }
  fs::last_write_time(kept, fs::file_time_type::clock::now());
  remove_unused(revisions);
  link_untracked_files(top, kept);
  return fs::canonical(kept / "tree");
}

}  // namespace warpsweep
