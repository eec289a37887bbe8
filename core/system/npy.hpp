// NumPy's .npy files, and raw files of elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "model/descriptor.hpp"
#include "system/files.hpp"

namespace warpsweep {

struct ArrayFile {
  std::uint64_t offset = 0;  // Of the first element, in bytes.
  std::uint64_t length = 0;  // In elements.
};

// Where the elements of a file lie. NumPy data is recognised by its first bytes, whatever the file's name,
// and any other file is raw. Throws InputError if the file does not hold at least one `element`.
ArrayFile locate_array(const fs::path& path, Element element);

void write_npy(const fs::path& path, Element element, std::span<const std::byte> bytes);

}  // namespace warpsweep
