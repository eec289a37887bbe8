// The numbers that version 1 plugins have compiled in. None may change; a struct that grows gets more lines.
#include <warpsweep/abi.h>

#include "support/sandbox.hpp"

#define CHECK_FIELD(type, field, offset, size) \
  CHECK_EQ(offsetof(type, field), offset);     \
  CHECK_EQ(sizeof(type::field), size)

// NOLINTBEGIN(bugprone-sizeof-expression): the size of a pointer is what is meant.
TEST_CASE("ABI: the fields of a description keep their places") {
  CHECK_FIELD(warpsweep_plugin, abi_version, 0, 4);
  CHECK_FIELD(warpsweep_plugin, struct_size, 4, 4);
  CHECK_FIELD(warpsweep_plugin, name, 8, 8);
  CHECK_FIELD(warpsweep_plugin, description, 16, 8);
  CHECK_FIELD(warpsweep_plugin, parameters, 24, 8);
  CHECK_FIELD(warpsweep_plugin, parameter_count, 32, 4);
  CHECK_FIELD(warpsweep_plugin, parameter_size, 36, 4);
  CHECK_FIELD(warpsweep_plugin, buffers, 40, 8);
  CHECK_FIELD(warpsweep_plugin, buffer_count, 48, 4);
  CHECK_FIELD(warpsweep_plugin, buffer_size, 52, 4);
  CHECK_FIELD(warpsweep_plugin, variants, 56, 8);
  CHECK_FIELD(warpsweep_plugin, variant_count, 64, 4);
  CHECK_FIELD(warpsweep_plugin, variant_size, 68, 4);
  CHECK_FIELD(warpsweep_plugin, resolve, 72, 8);
  CHECK_FIELD(warpsweep_plugin, fill, 80, 8);
  CHECK_FIELD(warpsweep_plugin, reference, 88, 8);
  CHECK_FIELD(warpsweep_plugin, gpu_reference, 96, 8);
  CHECK_FIELD(warpsweep_plugin, prepare, 104, 8);
  CHECK_FIELD(warpsweep_plugin, launch, 112, 8);
  CHECK_FIELD(warpsweep_plugin, check, 120, 8);
  CHECK_FIELD(warpsweep_plugin, answer, 128, 8);
  CHECK_FIELD(warpsweep_plugin, release, 136, 8);
  CHECK_FIELD(warpsweep_plugin, take_preference, 144, 8);

  CHECK_FIELD(warpsweep_parameter, name, 0, 8);
  CHECK_FIELD(warpsweep_parameter, help, 8, 8);
  CHECK_FIELD(warpsweep_parameter, unit, 16, 8);
  CHECK_FIELD(warpsweep_parameter, kind, 24, 4);
  CHECK_FIELD(warpsweep_parameter, flags, 28, 4);
  CHECK_FIELD(warpsweep_parameter, fallback, 32, 8);
  CHECK_FIELD(warpsweep_parameter, minimum, 40, 8);
  CHECK_FIELD(warpsweep_parameter, maximum, 48, 8);
  CHECK_FIELD(warpsweep_parameter, choices, 56, 8);
  CHECK_FIELD(warpsweep_parameter, variants, 64, 8);

  CHECK_FIELD(warpsweep_buffer, name, 0, 8);
  CHECK_FIELD(warpsweep_buffer, type, 8, 4);
  CHECK_FIELD(warpsweep_buffer, role, 12, 4);
  CHECK_FIELD(warpsweep_buffer, absolute, 16, 8);
  CHECK_FIELD(warpsweep_buffer, relative, 24, 8);
  CHECK_FIELD(warpsweep_buffer, file, 32, 8);
  CHECK_FIELD(warpsweep_buffer, used, 40, 8);
  CHECK_FIELD(warpsweep_buffer, resident, 48, 8);
  CHECK_FIELD(warpsweep_buffer, group_items, 56, 8);
  CHECK_FIELD(warpsweep_buffer, automatic_tolerance, 64, 8);

  CHECK_FIELD(warpsweep_variant, name, 0, 8);
  CHECK_FIELD(warpsweep_variant, help, 8, 8);
  CHECK_FIELD(warpsweep_variant, processor, 16, 4);
  CHECK_FIELD(warpsweep_variant, block_dimensions, 20, 4);
  CHECK_FIELD(warpsweep_variant, block, 24, 12);
  CHECK_FIELD(warpsweep_variant, reserved, 36, 4);
  CHECK_FIELD(warpsweep_variant, any_order, 40, 8);
}

TEST_CASE("ABI: the fields of a call keep their places") {
  CHECK_FIELD(warpsweep_call, struct_size, 0, 8);
  CHECK_FIELD(warpsweep_call, host, 8, 8);
  CHECK_FIELD(warpsweep_call, values, 16, 8);
  CHECK_FIELD(warpsweep_call, arrays, 24, 8);
  CHECK_FIELD(warpsweep_call, seed, 32, 8);
  CHECK_FIELD(warpsweep_call, items, 40, 8);
  CHECK_FIELD(warpsweep_call, operations, 48, 8);
  CHECK_FIELD(warpsweep_call, variant, 56, 4);
  CHECK_FIELD(warpsweep_call, block, 60, 12);
  CHECK_FIELD(warpsweep_call, stream, 72, 8);
  CHECK_FIELD(warpsweep_call, multiprocessors, 80, 4);
  CHECK_FIELD(warpsweep_call, threads, 84, 4);
  CHECK_FIELD(warpsweep_call, state, 88, 8);
  CHECK_FIELD(warpsweep_call, say, 96, 8);
  CHECK_FIELD(warpsweep_call, parallel_for, 104, 8);
  CHECK_FIELD(warpsweep_call, scratch, 112, 8);
  CHECK_FIELD(warpsweep_call, first_item, 120, 8);
  CHECK_FIELD(warpsweep_call, needed_lengths, 128, 8);

  CHECK_FIELD(warpsweep_value, is_set, 0, 8);
  CHECK_FIELD(warpsweep_value, integer, 8, 8);
  CHECK_FIELD(warpsweep_value, real, 16, 8);
  CHECK_FIELD(warpsweep_value, data, 24, 8);
  CHECK_FIELD(warpsweep_value, length, 32, 8);
  CHECK_EQ(sizeof(warpsweep_value), 40);  // Indexed without a stride, so it cannot grow.

  CHECK_FIELD(warpsweep_array, data, 0, 8);
  CHECK_FIELD(warpsweep_array, length, 8, 8);
  CHECK_FIELD(warpsweep_array, role, 16, 8);
  CHECK_FIELD(warpsweep_array, bytes_read, 24, 8);
  CHECK_FIELD(warpsweep_array, bytes_written, 32, 8);
  CHECK_EQ(sizeof(warpsweep_array), 40);  // Indexed without a stride, so it cannot grow.
}
// NOLINTEND(bugprone-sizeof-expression)

TEST_CASE("ABI: constants keep their values") {
  const auto count_from_zero = [](std::initializer_list<int> constants) {
    for (int expected = 0; const int constant : constants) CHECK(constant == expected++);
  };
  count_from_zero({WARPSWEEP_OK, WARPSWEEP_SKIP, WARPSWEEP_WRONG, WARPSWEEP_FAIL});
  count_from_zero({WARPSWEEP_INTEGER, WARPSWEEP_REAL, WARPSWEEP_CHOICE, WARPSWEEP_TEXT, WARPSWEEP_LIST,
                   WARPSWEEP_FILE, WARPSWEEP_DEFINE});
  count_from_zero({WARPSWEEP_U8, WARPSWEEP_U16, WARPSWEEP_U32, WARPSWEEP_U64, WARPSWEEP_I8, WARPSWEEP_I16,
                   WARPSWEEP_I32, WARPSWEEP_I64, WARPSWEEP_F16, WARPSWEEP_BF16, WARPSWEEP_F32,
                   WARPSWEEP_F64});
  count_from_zero({WARPSWEEP_ABSENT, WARPSWEEP_INPUT, WARPSWEEP_OUTPUT, WARPSWEEP_IN_OUT});
  count_from_zero({WARPSWEEP_GPU, WARPSWEEP_CPU});
  CHECK(WARPSWEEP_TUNING == 1);
  CHECK(WARPSWEEP_DERIVED == 2);
  CHECK(WARPSWEEP_LENGTH == 4);
  CHECK(WARPSWEEP_DIVIDES == 8);
}
