#pragma once

#include <chrono>

#include "system/files.hpp"

namespace warpsweep {

// Makes this process the one writer of a results file. The lock is on a file beside it, since the results
// file itself is replaced now and then. The kernel drops it however the process ends.
class WriterLock {
 public:
  // Throws MachineError if another process has it for longer than `patience`.
  WriterLock(const fs::path& output, std::chrono::seconds timeout);
  WriterLock(const WriterLock&) = delete;
  WriterLock& operator=(const WriterLock&) = delete;
  ~WriterLock();

  // False on a file system without locks.
  bool is_held() const { return held_; }

 private:
  fs::path path_;
  FileDescriptor handle_;
  bool held_ = false;
};

}  // namespace warpsweep
