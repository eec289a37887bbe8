#include "arrays/zip.hpp"

#include <zip.h>

namespace warpsweep {

ZipReader::ZipReader(const fs::path& path)
    : path_(path), archive_(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
  require(archive_ != nullptr);
}

void ZipReader::require(bool succeeded) const {
  if (!succeeded) throw InputError("{} is a zip archive that is damaged or cut short", path_.string());
}

Strings ZipReader::members() {
  Strings names;
  while (const char* name = zip_get_name(archive_.get(), names.size(), 0)) names.emplace_back(name);
  return names;
}

std::uint64_t ZipReader::open(const std::string& member) {
  zip_stat_t facts{};
  require(zip_stat(archive_.get(), member.c_str(), 0, &facts) == 0);
  member_ = {zip_fopen_index(archive_.get(), facts.index, 0), zip_fclose};
  require(member_ != nullptr);
  return facts.size;
}

void ZipReader::read(std::span<std::byte> bytes) {
  require(zip_fread(member_.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
}

// libzip compares the checksum when a read meets the member's end.
void ZipReader::verify() {
  std::byte next{};
  require(zip_fread(member_.get(), &next, 1) >= 0);
}

}  // namespace warpsweep
