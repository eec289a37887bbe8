#include "results/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "model/error.hpp"
#include "model/text.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

bool is_same_file(const FileDescriptor& handle, const fs::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(handle.get(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

WriterLock::WriterLock(const fs::path& output, std::chrono::seconds timeout)
    : path_(hidden_beside(output, ".lock")) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  // The previous writer removes the file as it leaves, perhaps just after we have opened it.
  while (!handle_ || !is_same_file(handle_, path_)) {
    handle_ = FileDescriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!handle_) throw MachineError("cannot write {}: {}", output.string(), last_error());
    held_ = flock(handle_.get(), LOCK_EX | LOCK_NB) == 0;
    if (held_ || errno != EWOULDBLOCK) continue;
    if (std::chrono::steady_clock::now() >= deadline) {
      throw MachineError("{} is in use by another run ({}); wait for it, or choose another output with -o",
                         output.string(), printable(read_file(path_, 100)));
    }
    handle_ = FileDescriptor();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  if (ftruncate(handle_.get(), 0) == 0)
    dprintf(handle_.get(), "process %d on %s", getpid(), host_name().c_str());
}

WriterLock::~WriterLock() { unlink(path_.c_str()); }

}  // namespace warpsweep
