// What a plugin has declared. The handles write it, and the entry point turns it into the C tables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "warpsweep/abi.h"
#include "warpsweep/detail/function.hpp"
#include "warpsweep/detail/length.hpp"

namespace warpsweep {

class Resolve;
class Host;
class Gpu;

// Any lambda without arguments: what a variant returns when it has prepared.
using Launch = detail::Function<void>;

namespace detail {

struct ParameterDeclaration {
  std::string name, help, unit, fallback, minimum, maximum, choices, variants;
  std::uint32_t kind = WARPSWEEP_INTEGER;
  std::uint32_t flags = 0;
};

struct BufferDeclaration {
  std::string name, file, used;
  warpsweep_buffer table{};
  Length length = 0;
  std::ptrdiff_t file_parameter = -1;
  Function<void, const Host&> fill, fill_random;
  Function<std::size_t, const Host&> length_after_fill;
};

struct VariantDeclaration {
  std::string name, help, any_order;
  warpsweep_variant table{};
  Function<Launch, warpsweep_call*> prepare;
};

struct Declarations {
  std::vector<ParameterDeclaration> parameters;
  std::vector<BufferDeclaration> buffers;
  std::vector<VariantDeclaration> variants;
  Function<void, const Resolve&> resolve;
  Function<void, const Host&> reference, check;
  Function<void, const Gpu&> gpu_reference;
  Function<std::string, const Host&> answer;
};

inline void append_word(std::string& words, const std::string& word) {
  words += words.empty() ? word : " " + word;
}

}  // namespace detail
}  // namespace warpsweep
