// What a plugin says about itself. The enums have the values of their constants in abi.h,
// which lacks only Kind::type.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>

#include "model/text.hpp"

namespace warpsweep {

enum class Kind : std::uint8_t { integer, real, choice, text, list, file, define, type };
enum class Element : std::uint8_t {
  u8,
  u16,
  u32,
  u64,
  i8,
  i16,
  i32,
  i64,
  f16,
  bf16,
  f32,
  f64,
  f8_e4m3,
  f8_e5m2
};
enum class Role : std::uint8_t { absent, input, output, in_out };

std::string_view name_of(Kind kind);
std::string_view name_of(Element element);
std::string_view name_of(Role role);
std::size_t size_of(Element element);

inline bool is_floating(Element element) { return element >= Element::f16; }
inline bool is_read(Role role) { return role == Role::input || role == Role::in_out; }
inline bool is_written(Role role) { return role == Role::output || role == Role::in_out; }

// The names of the built-in axes, and the words of rules. No parameter can have one, but for `size`.
inline const Strings reserved_names{"plugin", "variant", "size",    "block", "memory", "cache",
                                    "seed",   "define",  "threads", "and",   "or",     "not"};

struct Dimensions {
  std::uint64_t x = 1, y = 1, z = 1;

  std::uint64_t count() const { return x * y * z; }
  bool operator==(const Dimensions&) const = default;
};

constexpr std::int64_t max_block_threads = 1024;  // On every GPU.

std::string to_string(const Dimensions& dimensions);  // "256", "32x8" or "8x8x4"

// An integer of this unit is 0 or 1, and may be written as false or true.
inline constexpr std::string_view boolean_unit = "boolean";

struct Parameter {
  std::string name, help, unit;
  Kind kind = Kind::integer;
  bool tuning = false;
  bool derived = false;
  bool sizes_buffer = false;
  bool divides = false;                         // It counts the items that a pipelined job is cut by.
  bool sets_types = false;                      // It is a define that changes the type of a buffer.
  std::string default_value, minimum, maximum;  // Spelt as in a sweep file, or empty.
  Strings choices;
  Strings variants;  // The variants that it affects. Empty means all of them.

  std::string column() const;  // "size", "param.<name>" or "define.<NAME>"
  bool affects(std::string_view variant) const { return variants.empty() || contains(variants, variant); }
  bool operator==(const Parameter&) const = default;
};

struct Tolerance {
  double absolute = 0;
  double relative = 0;

  bool operator==(const Tolerance&) const = default;
};

enum class ToleranceRule : std::uint8_t {
  given,      // Buffer::tolerance holds it.
  automatic,  // It is worked out for each element, from the reference.
  torch       // It is that of torch.testing.assert_close for the buffer's type.
};

// Names a file of data. With a parameter, the file is that parameter's value, and `text` is empty or the name
// of an array in that .npz archive. Without one, `text` is the path.
struct DataFile {
  std::optional<std::size_t> parameter;
  std::string text;

  // Empty if its parameter has no value.
  std::filesystem::path path(const std::filesystem::path& folder, std::string_view parameter_value) const;
  bool operator==(const DataFile&) const = default;
};

// A buffer holds items, each of which is one element or, for a type such as float4, several. Lengths count
// items, and checks compare elements.
struct Buffer {
  std::string name;
  Element element = Element::u8;
  unsigned lanes = 1;  // The number of elements in an item.
  Role role = Role::absent;
  Tolerance tolerance;
  ToleranceRule tolerance_rule = ToleranceRule::given;
  std::optional<DataFile> file;           // It holds an input's values, or an output's expected values.
  std::optional<DataFile> expected_file;  // The expected values of a buffer that is changed in place.
  bool converts_files = false;            // Its type is an axis, so its files may hold reals of another type.
  std::optional<std::size_t> used;        // The buffer that holds its used length.
  bool resident = false;
  std::uint64_t group_items = 0;  // See abi.h. A declared plugin works it out for each point instead.

  std::size_t item_bytes() const { return lanes * size_of(element); }
  std::string type_name() const;  // "float32", or "4 x float32"
  bool operator==(const Buffer&) const = default;
};

struct Variant {
  std::string name, help;
  bool on_gpu = true;
  unsigned block_dimensions = 0;  // Zero if it chooses its own block.
  Dimensions block;
  Strings any_order;
  bool takes_defines = true;                  // The define axes and the axis `flags` apply to it.
  std::map<std::string, std::string> tuning;  // Its own defaults for tuning parameters, by column.

  bool operator==(const Variant&) const = default;
};

struct Descriptor {
  std::string name, description;
  std::vector<Parameter> parameters;
  std::vector<Buffer> buffers;
  std::vector<Variant> variants;
  bool checks = false;  // It has a reference or a check.

  const Parameter* parameter_in(std::string_view column) const;
  // Null if the job cannot be cut into chunks.
  const Parameter* divider() const { return find_where(parameters, &Parameter::divides); }
  Strings output_names() const {
    return names_of(those_of(buffers, [](const Buffer& each) { return is_written(each.role); }));
  }
  std::string fault_in_division() const;  // Empty if what it says of dividing makes sense.
  const Variant& variant(std::string_view variant_name) const;
  // Whether a column, other than `plugin`, has a say in the right answer.
  bool decides_answer(std::string_view column) const;
  bool is_problem_column(std::string_view column) const {
    return column == "plugin" || decides_answer(column);
  }
  // Whether an identity column is a choice among the ways to solve one problem in one cache state.
  bool tunes(std::string_view column) const { return column != "cache" && !is_problem_column(column); }
  bool operator==(const Descriptor&) const = default;
};

}  // namespace warpsweep
