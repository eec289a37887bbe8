// The sweep file that `new --from` drafts.
#pragma once

#include "sweep/source_text.hpp"

namespace warpsweep {

// Stands wherever the source does not show the value. A declaration that still has one is refused.
inline constexpr std::string_view draft_blank = "FILL_IN";

// `source` is the path to write, and `text` that of the source with its own headers, which must have a
// kernel. Throws InputError if `kernel` names none of them.
std::string starter_sweep(const std::string& name, const std::string& source, const std::string& text,
                          const std::optional<std::string>& kernel = {});

}  // namespace warpsweep
