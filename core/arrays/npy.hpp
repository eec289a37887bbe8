// NumPy's .npy files and .npz archives, and raw files of elements.
#pragma once

#include "model/descriptor.hpp"
#include "system/files.hpp"

namespace warpsweep {

// The two parts of a name such as "data.npz:weights".
struct ArrayName {
  std::filesystem::path file;
  std::string member;  // Empty if the name is only a file's.

  // A file may have a colon in its own name, so the whole name is tried first.
  explicit ArrayName(const std::filesystem::path& name) : file(name) {
    const std::size_t colon = name.native().rfind(':');
    if (std::error_code absent; colon == std::string::npos || exists(name, absent)) return;
    file = name.native().substr(0, colon);
    member = name.native().substr(colon + 1);
  }
};

// The extents of an array, in items of its buffer.
using Shape = std::vector<std::uint64_t>;

std::uint64_t length_of(const Shape& shape);

struct ArrayFile {
  std::string name;  // As it was given.
  fs::path path;
  std::string member;             // Set if the file is an archive.
  Element element = Element::u8;  // The buffer's, unless that converts files.
  std::uint64_t offset = 0;       // Of the first element, in bytes.
  Shape shape;                    // A raw file has one extent.
};

// Finds the data for a buffer. `name` is a path, or "FILE.npz:KEY". NumPy data is recognised by its first
// bytes, whatever the file's name. Any other file must end in .bin or .raw, or be for a buffer of bytes.
// Throws InputError if the file does not hold at least one item of the buffer's type.
ArrayFile locate_array(const fs::path& name, const Buffer& buffer);
// Throws InputError if an array of several dimensions would have to be cut or repeated to give `length`
// items. Its rows would no longer line up with the buffer's.
void require_shape_fits(const ArrayFile& array, const Buffer& buffer, std::uint64_t length);
// Fills `bytes` from the start of the array.
void read_array(const ArrayFile& array, std::span<std::byte> bytes);

void write_npy(const fs::path& path, const Buffer& buffer, std::span<const std::byte> bytes);

}  // namespace warpsweep
