// The bytes of arguments as a sweep file spells them, so that they read back to the bit.
#pragma once

#include "record/layout.hpp"

namespace warpsweep {

// Empty if no number of a sweep file has just these bytes, as for a NaN. A bool is `true` or `false`.
std::optional<std::string> spell_typed(std::string_view bytes, const CppType& type);
// The same for bytes of no known type. It chooses the integer or the real that is more likely meant.
std::optional<std::string> spell_untyped(std::string_view bytes);
// An argument with its values placed by their bytes. `pointers` has those that are spelt already.
std::string spell_by_bytes(std::string_view bytes, const std::map<std::size_t, std::string>& pointers);
// The same by the names of its members. `spell_pointer` is given a member's byte and type. It is empty if a
// member cannot be spelt.
using PointerSpeller = std::function<std::optional<std::string>(std::size_t byte, const CppType& type)>;
std::optional<std::string> spell_by_members(std::string_view bytes, const Layout& layout,
                                            const PointerSpeller& spell_pointer, std::size_t start = 0);

}  // namespace warpsweep
