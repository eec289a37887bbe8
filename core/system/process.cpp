#include "system/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "system/host.hpp"

namespace warpsweep {
namespace {

std::vector<char*> pointers_to(Strings& texts) {
  std::vector<char*> pointers = each_of(texts, [](std::string& text) { return text.data(); });
  pointers.push_back(nullptr);
  return pointers;
}

Strings environment_of(const Command& command) {
  Strings entries;
  for (const auto& [name, value] : command.environment) entries.push_back(fmt::format("{}={}", name, value));
  for (const std::string& entry : environment_entries()) {
    const std::string name = entry.substr(0, entry.find('='));
    if (!command.environment.contains(name) && !contains(command.unset, name)) entries.push_back(entry);
  }
  return entries;
}

}  // namespace

std::string ProcessExit::text() const {
  if (signal == 0) return fmt::format("exited with status {}", status);
  return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
}

Process::Process(const Command& command) : leads_group_(!command.is_in_foreground) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (leads_group_) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  std::vector<FileDescriptor> copies;  // Out of the way, so that placing one descriptor cannot close another.
  for (const auto& [theirs, ours] : command.descriptors) {
    copies.emplace_back(fcntl(ours, F_DUPFD_CLOEXEC, 16));
    posix_spawn_file_actions_adddup2(&actions, copies.back().get(), theirs);
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, leads_group_ ? POSIX_SPAWN_SETPGROUP : POSIX_SPAWN_SETSIGDEF);
  sigset_t ignored_by_us;
  sigemptyset(&ignored_by_us);
  sigaddset(&ignored_by_us, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &ignored_by_us);

  Strings words = command.words;
  // posix_spawn can change the folder only from glibc 2.29 on, and RHEL 8 has 2.28.
  if (!command.folder.empty())
    words.insert(words.begin(), {"/bin/sh", "-c", R"(cd "$0" && exec "$@")", fs::absolute(command.folder)});
  Strings environment = environment_of(command);
  errno = posix_spawnp(&id_, words[0].c_str(), &actions, &attributes, pointers_to(words).data(),
                       pointers_to(environment).data());
  const std::string problem = errno != 0 ? last_error() : "";
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (!problem.empty()) throw MachineError("cannot start {}: {}", words[0], problem);
}

std::optional<ProcessExit> Process::wait_for(Seconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!ending_) {
    // WNOWAIT keeps the group's id ours until kill() has swept the group.
    siginfo_t child{};
    waitid(P_PID, static_cast<id_t>(id_), &child, WEXITED | WNOHANG | WNOWAIT);
    if (child.si_pid != 0) return kill();
    if (std::chrono::steady_clock::now() >= deadline) break;
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  return ending_;
}

ProcessExit Process::kill() {
  if (!ending_) {
    ::kill(leads_group_ ? -id_ : id_, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
    ending_ = WIFSIGNALED(status) ? ProcessExit{WTERMSIG(status), 0} : ProcessExit{0, WEXITSTATUS(status)};
  }
  return *ending_;
}

std::pair<FileDescriptor, FileDescriptor> connected_sockets() {
  std::array<int, 2> ends{-1, -1};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw MachineError("cannot start a process: {}", last_error());
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

Captured capture(Command command, Seconds timeout) {
  const FileDescriptor output(memfd_create("output", MFD_CLOEXEC));
  const FileDescriptor errors(memfd_create("errors", MFD_CLOEXEC));
  command.descriptors = {{STDOUT_FILENO, output.get()}, {STDERR_FILENO, errors.get()}};
  Process process(command);
  process.wait_for(timeout);
  return {process.kill(), read_file(output), read_file(errors)};
}

}  // namespace warpsweep
