// Which of a source's kernels `new --from` declares.
#pragma once

#include "syntax/cpp.hpp"

namespace warpsweep {

bool is_integer(const SourceKernel::Parameter& parameter);

// The kernel that is named, or else the first of those with the most rivals, with its rivals. Throws
// InputError if the name means no kernel, or several.
std::vector<SourceKernel> kernels_to_draft(const std::vector<SourceKernel>& kernels,
                                           const std::optional<std::string>& typed);

}  // namespace warpsweep
