// The element types that a sweep file can name, by their names in CUDA C++ and in NumPy.
#pragma once

#include <string>
#include <string_view>

#include "model/descriptor.hpp"

namespace warpsweep {

struct DataType {
  std::string name;  // As C++ spells it.
  Element element;
  unsigned lanes = 1;
  std::string header;  // The header that declares it, unless it is built in.

  std::size_t bytes() const { return lanes * size_of(element); }
};

// Null if the name is not known.
const DataType* find_data_type(std::string_view name);
const Strings& data_type_names();
// One spelling for all names of a type: "__half" for "half" and "float16". Any other name stays as it is.
std::string usual_type_name(std::string_view name);

}  // namespace warpsweep
