#include "system/zip.hpp"

#include <minizip/unzip.h>

#include <array>

#include "model/error.hpp"

namespace warpsweep {

ZipReader::ZipReader(const fs::path& path) : path_(path), archive_(unzOpen64(path.c_str()), unzClose) {
  require(archive_ != nullptr);
}

void ZipReader::require(bool succeeded) const {
  if (!succeeded) throw InputError("{} is a zip archive that is damaged or cut short", path_.string());
}

Strings ZipReader::members() {
  Strings names;
  for (int state = unzGoToFirstFile(archive_.get()); state == UNZ_OK;
       state = unzGoToNextFile(archive_.get())) {
    std::array<char, 1024> name{};
    unz_file_info64 facts{};
    require(unzGetCurrentFileInfo64(archive_.get(), &facts, name.data(), name.size() - 1, nullptr, 0, nullptr,
                                    0) == UNZ_OK);
    names.emplace_back(name.data());
  }
  return names;
}

std::uint64_t ZipReader::open(const std::string& member) {
  unz_file_info64 facts{};
  require(unzLocateFile(archive_.get(), member.c_str(), {}) == UNZ_OK &&
          unzGetCurrentFileInfo64(archive_.get(), &facts, nullptr, 0, nullptr, 0, nullptr, 0) == UNZ_OK &&
          unzOpenCurrentFile(archive_.get()) == UNZ_OK);
  return facts.uncompressed_size;
}

void ZipReader::read(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const auto wanted = static_cast<unsigned>(std::min<std::size_t>(bytes.size(), 1 << 30));
    const int count = unzReadCurrentFile(archive_.get(), bytes.data(), wanted);
    require(count > 0);
    bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
}

void ZipReader::close() { require(unzCloseCurrentFile(archive_.get()) == UNZ_OK); }

}  // namespace warpsweep
