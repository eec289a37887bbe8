// Gives a region on the host its values.
#pragma once

#include "declared/scope.hpp"
#include "worker/gpu/memory.hpp"

namespace warpsweep {

// Cuts the file to the region, or repeats it. Throws InputError.
void fill_from_file(Region region, const Buffer& buffer, const ArrayFile& array);

// Writes the constant or the seeded values that a declaration asks for. Throws InputError.
void fill_as_declared(Region region, const DeclaredBuffer& buffer, Scope& scope, std::uint64_t key);

}  // namespace warpsweep
