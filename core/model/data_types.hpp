// The facts about each element, and the types that a sweep file can name, by their names in CUDA C++ and
// NumPy.
#pragma once

#include <cstring>

#include "model/arithmetic.hpp"
#include "model/descriptor.hpp"

namespace warpsweep {

// What the automatic tolerance allows a type of reals. worker/gpu/margins.hpp has the method.
struct Rounding {
  Tolerance least;   // For the result's own rounding, and for flushing to zero.
  double share = 0;  // Of the size of the terms from which a result is made.
  double step = 0;   // The share of its value by which an input is nudged.
};

struct ElementFacts {
  std::string_view name;
  std::size_t bytes;
  // The types under which NumPy files hold it. The first is the one to write.
  std::string_view numpy_codes;
  bool is_signed = true;
  int fraction_bits = 0;  // This and the rest are for reals.
  double largest = 0;
  Rounding rounding;
  Tolerance in_torch;
};

const ElementFacts& facts_of(Element element);
// A finite number as an element. An integer must fit, and a real is rounded as CUDA rounds it.
std::vector<std::byte> bytes_of(const Value& number, Element element);

// The number that is stored at this byte. Any of its bytes that lie past the end read as zeros.
template <class Number>
Number number_at(std::string_view bytes, std::size_t at = 0) {
  Number number = 0;
  if (at < bytes.size()) std::memcpy(&number, &bytes[at], std::min(sizeof(number), bytes.size() - at));
  return number;
}

struct DataType {
  std::string name;  // As C++ spells it.
  Element element;
  unsigned lanes = 1;
  std::string header;  // The header that declares it, unless it is built in.

  std::size_t bytes() const { return lanes * size_of(element); }
};

// Null if the name is not known.
const DataType* find_data_type(std::string_view name);
std::string suggest_data_type(std::string_view typed);  // As suggest() does.
// One spelling for all names of a type: "__half" for "half" and "float16". Any other name stays as it is.
std::string usual_type_name(std::string_view name);

}  // namespace warpsweep
