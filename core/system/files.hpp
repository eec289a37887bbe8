// Files, with errors that a user can act on.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "model/error.hpp"

namespace warpsweep {

namespace fs = std::filesystem;

// Owns a file descriptor.
class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }

 private:
  int descriptor_ = -1;
};

// False too if the system cannot tell.
inline bool is_file(const fs::path& path) {
  std::error_code unknown;
  return fs::is_regular_file(path, unknown);
}

// The text for errno.
std::string last_error();

// Reads a file or a pipe, up to `limit` bytes. Throws InputError.
std::string read_file(const fs::path& path, std::size_t limit = std::string::npos);
// Reads from the start, wherever a writer has left the descriptor's offset.
std::string read_file(const FileDescriptor& file, std::size_t limit = std::string::npos);
// Fills `bytes` from `offset` of a file. Throws InputError.
void read_range(const fs::path& path, std::size_t offset, std::span<std::byte> bytes);
std::string hash_file(const fs::path& path);

// A file that is being written. Its methods, like the functions below, throw MachineError.
class OutputFile {
 public:
  enum class Mode : std::uint8_t { truncate, append };

  OutputFile(fs::path path, Mode mode);

  // A failed write leaves the file as it was.
  void write(std::string_view bytes);
  // Lets the disk start on what has been written, so that a later sync() finds less to wait for.
  void start_sync();
  // Network file systems may report a full disk only here.
  void sync();

 private:
  fs::path path_;
  FileDescriptor handle_;
};

// Written beside `path`, whose place it takes at once on commit(). Readers see all of it or none.
class Replacement : Immovable {
 public:
  explicit Replacement(const fs::path& path);
  ~Replacement();

  void write(std::string_view bytes) { file_.write(bytes); }
  void commit();

 private:
  fs::path path_, temporary_;
  OutputFile file_;
};

// ".NAME<ending>" in the folder of the file that `path` names or links to.
fs::path hidden_beside(const fs::path& path, std::string_view ending);
// An absolute path, moved below `root`.
inline fs::path under(const fs::path& root, const fs::path& path) { return root / path.relative_path(); }
// A path below the working directory, relative to that directory. Any other path stays as it is.
std::string short_path(const fs::path& path);
void replace_file(const fs::path& path, std::string_view contents);
void make_folders(const fs::path& path);

// A new folder, removed with all that it holds.
class TemporaryFolder : Immovable {
 public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace warpsweep
