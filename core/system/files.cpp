#include "system/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "model/hash.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t piece_bytes = 1 << 20;

[[noreturn]] void cannot_read(const fs::path& path, const std::string& reason = last_error()) {
  throw InputError("cannot read {}: {}", path.string(), reason);
}

[[noreturn]] void cannot_write(const fs::path& path, const std::string& reason = last_error()) {
  throw MachineError("cannot write {}: {}", path.string(), reason);
}

FileDescriptor open_to_read(const fs::path& path) {
  FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) cannot_read(path);
  return file;
}

// Stops short only at the end of the file.
std::size_t read_some(const FileDescriptor& file, const fs::path& path, void* data, std::size_t size) {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), static_cast<char*>(data) + done, size - done));
    if (count < 0) cannot_read(path);
    if (count == 0) break;
    done += static_cast<std::size_t>(count);
  }
  return done;
}

// A link keeps pointing at the file that it named, even if that is not there yet.
fs::path behind_links(fs::path path) {
  constexpr int max_links = 40;
  std::error_code error;
  for (int count = 0; count < max_links && fs::is_symlink(path, error); ++count)
    path = path.parent_path() / fs::read_symlink(path, error);
  return path;
}

}  // namespace

FileDescriptor::~FileDescriptor() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string last_error() { return std::generic_category().message(errno); }

std::string read_file(const fs::path& path, std::size_t limit) {
  const FileDescriptor file = open_to_read(path);
  std::error_code unknown;
  const std::size_t size = fs::file_size(path, unknown);
  std::string contents;
  for (std::size_t wanted = unknown ? 4096 : size + 1; contents.size() < limit; wanted = contents.size()) {
    const std::size_t start = contents.size(), room = std::min(wanted, limit - start);
    contents.resize(start + room);
    contents.resize(start + read_some(file, path, &contents[start], room));
    if (contents.size() < start + room) break;
  }
  return contents;
}

std::string read_file(const FileDescriptor& file, std::size_t limit) {
  return read_file(fmt::format("/proc/self/fd/{}", file.get()), limit);
}

void read_range(const fs::path& path, std::size_t offset, std::span<std::byte> bytes) {
  const FileDescriptor file = open_to_read(path);
  if (lseek(file.get(), static_cast<off_t>(offset), SEEK_SET) < 0) cannot_read(path);
  if (read_some(file, path, bytes.data(), bytes.size()) != bytes.size())
    cannot_read(path, "it ends too soon");
}

std::string hash_file(const fs::path& path) {
  const FileDescriptor file = open_to_read(path);
  Hash hash;
  std::string piece(piece_bytes, '\0');
  while (const std::size_t count = read_some(file, path, piece.data(), piece.size())) {
    hash.add({piece.data(), count});
  }
  return hash.text('f');
}

OutputFile::OutputFile(fs::path path, Mode mode)
    : path_(std::move(path)),
      handle_(open(path_.c_str(),
                   O_WRONLY | O_CREAT | O_CLOEXEC | O_APPEND | (mode == Mode::truncate ? O_TRUNC : 0),
                   0666)) {
  if (!handle_) cannot_write(path_);
}

void OutputFile::write(std::string_view bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(handle_.get(), &bytes[done], bytes.size() - done));
    if (count < 0) {
      const std::string reason = last_error();
      std::error_code ignored;
      fs::resize_file(path_, fs::file_size(path_, ignored) - done, ignored);
      cannot_write(path_, reason);
    }
    done += static_cast<std::size_t>(count);
  }
}

void OutputFile::start_sync() { sync_file_range(handle_.get(), 0, 0, SYNC_FILE_RANGE_WRITE); }

void OutputFile::sync() {
  if (fdatasync(handle_.get()) != 0) cannot_write(path_);
}

Replacement::Replacement(const fs::path& path)
    : path_(behind_links(path)),
      temporary_(hidden_beside(path, ".new")),
      file_(temporary_, OutputFile::Mode::truncate) {}

Replacement::~Replacement() {
  std::error_code gone;
  fs::remove(temporary_, gone);
}

void Replacement::commit() {
  file_.sync();
  std::error_code error;
  const fs::file_status old = fs::status(path_, error);
  if (fs::exists(old)) fs::permissions(temporary_, old.permissions(), error);
  fs::rename(temporary_, path_, error);
  if (error) cannot_write(path_, error.message());
}

fs::path hidden_beside(const fs::path& path, std::string_view ending) {
  const fs::path target = behind_links(path);
  return target.parent_path() / fmt::format(".{}{}", target.filename().string(), ending);
}

std::string short_path(const fs::path& path) {
  const fs::path relative = path.lexically_proximate(fs::current_path());
  return *relative.begin() == ".." ? path : relative;
}

void replace_file(const fs::path& path, std::string_view contents) {
  Replacement file(path);
  file.write(contents);
  file.commit();
}

void make_folders(const fs::path& path) {
  std::error_code error;
  if (!path.empty()) fs::create_directories(path, error);
  if (error) throw MachineError("cannot make the folder {}: {}", path.string(), error.message());
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = parent / "warpsweep-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) cannot_write(parent);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace warpsweep
