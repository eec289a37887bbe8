// The code that every export carries. The build makes these texts from cover/lookup*.hpp and
// export/lookup.py.
#pragma once

#include <string_view>

namespace warpsweep {

extern const std::string_view cpp_lookup;  // What stands inside their namespace.
extern const std::string_view python_lookup;

}  // namespace warpsweep
