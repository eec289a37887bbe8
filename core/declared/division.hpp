#pragma once

#include "declared/scope.hpp"
#include "model/chunks.hpp"

namespace warpsweep {

// Finds how a buffer of a plugin with `divide` can be cut. A length of `3 * n` has groups of one item and
// three elements, and `n / 4` has groups of four items and one element. A buffer that cannot be cut has
// groups of no items.
ItemGroup item_group_of(const std::string& buffer, const Declaration& declaration, const Point& point,
                        const std::filesystem::path& folder);

// A variant cannot work on a chunk if its code is compiled for one value of the parameter that divides the
// job, or for a length that depends on that value. Returns a message that says so, or an empty one.
std::string why_not_divisible(const DeclaredVariant& variant, const Declaration& declaration);

}  // namespace warpsweep
