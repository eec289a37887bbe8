#include "support/workers.hpp"

#include <fstream>

namespace warpsweep::test {
namespace {

// The state and the parent of a process, which follow its name in brackets.
Strings state_and_parent(const fs::path& process) {
  std::string line;
  std::getline(std::ifstream(process / "stat"), line);
  return line.empty() ? Strings{"X", ""} : split(line.substr(line.rfind(')') + 1));
}

}  // namespace

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  for (const fs::directory_entry& each : fs::directory_iterator("/proc")) {
    const auto id = parse<pid_t>(each.path().filename().string());
    if (id && state_and_parent(each)[1] == std::to_string(parent)) children.push_back(*id);
  }
  return children;
}

bool is_alive(pid_t id) { return !contains({"X", "Z"}, state_and_parent(fmt::format("/proc/{}", id))[0]); }

std::size_t rows_so_far(const Sandbox& box) { return box.has("out.csv") ? box.rows().size() : 0; }

fs::path program_with_later_workers(const Sandbox& box, const std::string& line) {
  const std::string worker = "libexec/warpsweep/warpsweep-worker";
  box.write("tree/" + worker,
            fmt::format("#!/bin/sh\nif [ -e started ]; then {}; fi\n: >started\nexec '{}'\n", line,
                        (installation() / worker).string()));
  fs::permissions(box.path("tree") / worker, fs::perms::owner_all);
  make_folders(box.path("tree/bin"));
  fs::copy_file(program(), box.path("tree/bin/warpsweep"));
  fs::create_directory_symlink(installation() / "lib", box.path("tree/lib"));
  return box.path("tree/bin/warpsweep");
}

}  // namespace warpsweep::test
