// The pointers that a buffer holds. They are kept as places in other buffers, so they stay right wherever
// those are put.
#pragma once

#include "declared/scope.hpp"

namespace warpsweep {

// An entry of a file under `pointers`. Both numbers count bytes.
struct StoredPointer {
  std::uint64_t place;   // In the buffer that holds it.
  std::uint64_t offset;  // In the buffer that it points into.
};

// By the buffer that they point into. Throws InputError if a list is damaged.
std::map<std::string, std::vector<StoredPointer>> stored_pointers(const DeclaredBuffer& buffer, Scope& scope);

// The bytes of the buffer's file, with each pointer at its present value. Throws InputError.
std::vector<std::byte> linked_contents(const DeclaredBuffer& buffer, Scope& scope,
                                       const std::function<std::byte*(const std::string&)>& start_of);

}  // namespace warpsweep
