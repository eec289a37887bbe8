#pragma once

#include <memory>

#include "model/text.hpp"
#include "system/files.hpp"

struct zip;
struct zip_file;

namespace warpsweep {

// Reads the members of a zip archive, compressed or not. Its methods throw InputError.
class ZipReader {
 public:
  explicit ZipReader(const fs::path& path);

  Strings members();
  // Starts on a member, and returns its size in bytes.
  std::uint64_t open(const std::string& member);
  // Fills `bytes` with the next bytes of the open member.
  void read(std::span<std::byte> bytes);
  // Verifies the checksum of a member that has been read to its end.
  void verify();

 private:
  void require(bool succeeded) const;

  fs::path path_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::unique_ptr<zip_file, int (*)(zip_file*)> member_{nullptr, nullptr};
};

}  // namespace warpsweep
