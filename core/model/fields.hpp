// The fields of the values that the supervisor and the worker share, for to_bytes().
#pragma once

#include "model/bytes.hpp"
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
WARPSWEEP_FIELDS(DeclaredValue, argument, members, given, byte)
WARPSWEEP_FIELDS(DeclaredBuffer, name, type, is_scratch, shape, is_length, from, to, mean, deviation,
                 function, symbol, pointers)
WARPSWEEP_FIELDS(DeclaredLaunch, kernel, arguments, values, block, grid, items, items_per_block, cluster,
                 shared, is_cooperative, is_dependent, defines)
WARPSWEEP_FIELDS(DeclaredFunction, name, arrays, arguments, keywords, returns)
WARPSWEEP_FIELDS(DeclaredVariant, name, code, launches, function)
WARPSWEEP_FIELDS(Declaration, plugin, buffers, variants, reference, operations, hash)
WARPSWEEP_FIELDS(ProblemFacts, bytes, operations, skip_reason)

void serialize(auto& archive, Settings& settings) {
  for (const Setting& setting : setting_table)
    std::visit([&](auto member) { archive(settings.*member); }, setting.member);
}

}  // namespace warpsweep
