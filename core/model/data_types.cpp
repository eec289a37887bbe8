#include "model/data_types.hpp"

#include <fmt/format.h>

#include <cfloat>
#include <cmath>

namespace warpsweep {
namespace {

// NumPy has no bfloat16 and no 8-bit floats, so those are stored as their bits. ml_dtypes saves E5M2 as a
// float of one byte, and its other types as bytes of no type. PyTorch's users view them as signed integers.
//
// The share for floats lies between the error of adding 2^20 terms in sequence and the size of one of them.
// The shares for 16 bits let a kernel round its intermediate values to its own type, as attention does, but
// not its running sums. The types of 8 bits are computed in bfloat16 at worst. A step must move an input by
// several units in its last place.
constexpr auto element_table = std::to_array<ElementFacts>({
    {"uint8", 1, "|u1 |b1", false},
    {"uint16", 2, "<u2", false},
    {"uint32", 4, "<u4", false},
    {"uint64", 8, "<u8", false},
    {"int8", 1, "|i1"},
    {"int16", 2, "<i2"},
    {"int32", 4, "<i4"},
    {"int64", 8, "<i8"},
    {"float16", 2, "<f2", true, 10, 65504, {{0x1p-24, 0x1p-9}, 0x1p-9, 0x1p-6}, {1e-5, 1e-3}},
    {"bfloat16", 2, "<u2 |V2 <i2", true, 7, 0x1.fep127, {{0x1p-110, 0x1p-7}, 0x1p-6, 0x1p-5}, {1e-5, 1.6e-2}},
    {"float32", 4, "<f4 <c8", true, 23, FLT_MAX, {{0x1p-110, 1e-5}, 0x1p-13, 0x1p-8}, {1e-5, 1.3e-6}},
    {"float64", 8, "<f8 <c16", true, 52, DBL_MAX, {{0x1p-1000, 1e-12}, 1e-12, 0x1p-8}, {1e-7, 1e-7}},
    {"float8_e4m3", 1, "|u1 |V1 |i1", true, 3, 448, {{0x1p-9, 0x1p-3}, 0x1p-6, 0x1p-2}},
    {"float8_e5m2", 1, "|u1 |f1 |i1", true, 2, 57344, {{0x1p-16, 0x1p-2}, 0x1p-6, 0x1p-1}},
});

// Rounds to the nearest, and a tie to even. The types of one byte saturate, and the others overflow to
// infinity, whose bits follow those of the largest number.
std::uint64_t bits_of_real(double number, const ElementFacts& type) {
  const int sign_bit = static_cast<int>(8 * type.bytes) - 1;
  const int least_exponent = 2 - (1 << (sign_bit - type.fraction_bits - 1));
  const auto encode = [&](double size) {
    const int exponent = std::max(std::ilogb(size), least_exponent);
    return (static_cast<std::uint64_t>(exponent - least_exponent) << type.fraction_bits) +
           static_cast<std::uint64_t>(std::nearbyint(std::ldexp(size, type.fraction_bits - exponent)));
  };
  const std::uint64_t magnitude =
      std::min(encode(std::abs(number)), encode(type.largest) + (type.bytes > 1 ? 1 : 0));
  return magnitude | std::uint64_t{std::signbit(number) ? 1U : 0U} << sign_bit;
}

struct Table {
  std::map<std::string, DataType, std::less<>> types;
  Strings usual_names, all_names;

  // The first of the `spellings`, which commas separate, is the usual one.
  void add(std::string_view spellings, Element element, unsigned lanes = 1, const char* header = "") {
    const Strings all = split(spellings, ',');
    usual_names.push_back(all[0]);
    append(all_names, all);
    for (const std::string& name : all) types[name] = {all[0], element, lanes, header};
  }
};

Table make_table() {
  using enum Element;
  Table table;
  table.add("float,float32", f32);
  table.add("double,float64", f64);
  table.add("__half,half,float16", f16, 1, "cuda_fp16.h");
  table.add("__nv_bfloat16,nv_bfloat16,bfloat16", bf16, 1, "cuda_bf16.h");
  table.add("int,int32_t,int32", i32);
  table.add("unsigned,unsigned int,uint,uint32_t,uint32", u32);
  table.add("bool", u8);
  table.add("char", i8);
  table.add("int8_t,int8,signed char", i8, 1, "stdint.h");
  table.add("uint8_t,uint8,unsigned char", u8, 1, "stdint.h");
  table.add("int16_t,int16,short", i16, 1, "stdint.h");
  table.add("uint16_t,uint16,unsigned short", u16, 1, "stdint.h");
  table.add("int64_t,int64", i64, 1, "stdint.h");
  table.add("uint64_t,uint64", u64, 1, "stdint.h");
  // These have the sizes of the last two, but templates and overloads tell them apart.
  for (const char* name : {"long", "long long"}) table.add(name, i64);
  for (const char* name : {"unsigned long", "unsigned long long", "size_t"}) table.add(name, u64);
  table.add("__nv_fp8_e4m3,float8_e4m3,float8_e4m3fn", f8_e4m3, 1, "cuda_fp8.h");
  table.add("__nv_fp8_e5m2,float8_e5m2", f8_e5m2, 1, "cuda_fp8.h");
  table.add("cuFloatComplex,cuComplex,complex64", f32, 2, "cuComplex.h");
  table.add("cuDoubleComplex,complex128", f64, 2, "cuComplex.h");
  table.add("__half2,half2", f16, 2, "cuda_fp16.h");
  table.add("__nv_bfloat162,nv_bfloat162", bf16, 2, "cuda_bf16.h");
  for (const unsigned lanes : {2U, 4U}) {
    table.add(fmt::format("__nv_fp8x{}_e4m3", lanes), f8_e4m3, lanes, "cuda_fp8.h");
    table.add(fmt::format("__nv_fp8x{}_e5m2", lanes), f8_e5m2, lanes, "cuda_fp8.h");
  }
  for (const auto& [stem, element] : {std::pair("float", f32),
                                      {"double", f64},
                                      {"char", i8},
                                      {"uchar", u8},
                                      {"short", i16},
                                      {"ushort", u16},
                                      {"int", i32},
                                      {"uint", u32},
                                      {"long", i64},
                                      {"ulong", u64},
                                      {"longlong", i64},
                                      {"ulonglong", u64}}) {
    for (unsigned lanes = 1; lanes <= 4; ++lanes) table.add(stem + std::to_string(lanes), element, lanes);
    // From CUDA 13 on, a vector of 32 bytes names its alignment.
    if (size_of(element) != 8) continue;
    for (const char* ending : {"4_16a", "4_32a"}) table.add(std::string(stem) + ending, element, 4);
  }
  return table;
}

const Table& table() {
  static const Table only = make_table();
  return only;
}

}  // namespace

const ElementFacts& facts_of(Element element) { return element_table.at(static_cast<std::size_t>(element)); }

std::vector<std::byte> bytes_of(const Value& number, Element element) {
  const auto* whole = std::get_if<std::int64_t>(&number);
  const auto bits = is_floating(element) ? bits_of_real(as_real(number), facts_of(element))
                    : whole != nullptr   ? static_cast<std::uint64_t>(*whole)
                                       : static_cast<std::uint64_t>(static_cast<__int128_t>(as_real(number)));
  const std::span bytes = std::as_bytes(std::span(&bits, 1)).first(size_of(element));
  return {bytes.begin(), bytes.end()};
}

const DataType* find_data_type(std::string_view name) {
  const auto found = table().types.find(name.starts_with("std::") ? name.substr(5) : name);
  return found == table().types.end() ? nullptr : &found->second;
}

std::string suggest_data_type(std::string_view typed) {
  return did_you_mean(table().all_names, typed).value_or(suggest(table().usual_names, typed));
}

std::string usual_type_name(std::string_view name) {
  const std::string tidy = join(split(name), " ");
  const DataType* known = find_data_type(tidy);
  return known != nullptr ? known->name : tidy;
}

}  // namespace warpsweep
