#pragma once

#include <string>
#include <string_view>

namespace warpsweep {

// The element type of data that no signature describes, such as an array of structs. Reals are compared with
// a tolerance, which would hide a wrong integer, so this says uint8_t unless nearly all the data looks real.
std::string guess_element_type(std::string_view sample);

}  // namespace warpsweep
