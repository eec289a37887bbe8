#include "model/data_types.hpp"

#include <fmt/format.h>

#include <map>

namespace warpsweep {
namespace {

struct Table {
  std::map<std::string, DataType, std::less<>> types;
  Strings names;

  // The first of the `spellings`, which commas separate, is the usual one.
  void add(std::string_view spellings, Element element, unsigned lanes = 1, const char* header = "") {
    const Strings all = split(spellings, ',');
    names.push_back(all[0]);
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
    for (const char* ending :
         size_of(element) == 8 ? std::vector{"4_16a", "4_32a"} : std::vector<const char*>())
      table.add(std::string(stem) + ending, element, 4);
  }
  return table;
}

const Table& table() {
  static const Table only = make_table();
  return only;
}

}  // namespace

const DataType* find_data_type(std::string_view name) {
  const auto found = table().types.find(name.starts_with("std::") ? name.substr(5) : name);
  return found == table().types.end() ? nullptr : &found->second;
}

const Strings& data_type_names() { return table().names; }

std::string usual_type_name(std::string_view name) {
  const std::string tidy = join(split(name), " ");
  const DataType* known = find_data_type(tidy);
  return known != nullptr ? known->name : tidy;
}

}  // namespace warpsweep
