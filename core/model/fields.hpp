// Values as bytes, in cereal's binary form. That is for one build to read back, and never for keeping.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "model/declaration.hpp"
#include "model/point.hpp"
#include "model/settings.hpp"

namespace cereal {

void save(auto& archive, const std::filesystem::path& path) { archive(path.native()); }

void load(auto& archive, std::filesystem::path& path) {
  std::string text;
  archive(text);
  path = text;
}

}  // namespace cereal

namespace warpsweep {

// A structured binding stops compiling when its struct gains a field, so none can be forgotten.
#define WARPSWEEP_FIELDS(Type, ...)               \
  template <class Archive>                        \
  void serialize(Archive& archive, Type& value) { \
    auto& [__VA_ARGS__] = value;                  \
    archive(__VA_ARGS__);                         \
  }

WARPSWEEP_FIELDS(Dimensions, x, y, z)
WARPSWEEP_FIELDS(Parameter, name, help, unit, kind, tuning, derived, sizes_buffer, divides, sets_types,
                 default_value, minimum, maximum, choices, variants)
WARPSWEEP_FIELDS(Tolerance, absolute, relative)
WARPSWEEP_FIELDS(DataFile, parameter, text)
WARPSWEEP_FIELDS(Buffer, name, element, lanes, role, tolerance, tolerance_rule, file, expected_file,
                 converts_files, used, resident, group_items)
WARPSWEEP_FIELDS(Variant, name, help, on_gpu, block_dimensions, block, any_order, takes_defines, tuning)
WARPSWEEP_FIELDS(Descriptor, name, description, parameters, buffers, variants, checks)
WARPSWEEP_FIELDS(Expression::Operand, name, kind, source, dimension)
WARPSWEEP_FIELDS(Expression::Term, form, constant, operands)
WARPSWEEP_FIELDS(Expression::Step, action, operation, argument)
WARPSWEEP_FIELDS(Expression, text, operands, terms, program)
WARPSWEEP_FIELDS(Snippet, text, pieces)
WARPSWEEP_FIELDS(PointerTo, buffer, offset)
WARPSWEEP_FIELDS(DeclaredTensorMap, start, shape, strides, box, element_strides, swizzle, interleave,
                 l2_promotion, type, fills_with_nan)
WARPSWEEP_FIELDS(DeclaredValue, argument, members, given)
WARPSWEEP_FIELDS(DeclaredBuffer, name, type, is_scratch, shape, is_length, from, to, mean, deviation, symbol)
WARPSWEEP_FIELDS(DeclaredLaunch, kernel, arguments, values, block, grid, items, items_per_block, cluster,
                 shared, is_cooperative, is_dependent, defines)
WARPSWEEP_FIELDS(DeclaredVariant, name, code, launches)
WARPSWEEP_FIELDS(Declaration, plugin, buffers, variants, reference, operations, hash)
WARPSWEEP_FIELDS(ProblemFacts, bytes, operations, skip_reason)

void serialize(auto& archive, Settings& settings) {
  for (const Setting& setting : setting_table)
    std::visit([&](auto member) { archive(settings.*member); }, setting.member);
}

std::string to_bytes(const auto& message) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(message);
  return std::move(stream).str();
}

template <class Message>
Message from_bytes(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  Message message;
  cereal::BinaryInputArchive{stream}(message);
  return message;
}

}  // namespace warpsweep
