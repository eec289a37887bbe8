#include "compile/stand_ins.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/erase.hpp>

#include "compile/build_cache.hpp"

namespace warpsweep {
namespace {

// Each list has entries such as "NAME VALUE", with commas between them.
std::string macros(std::string_view list) {
  std::string text;
  for (const std::string& entry : split(list, ','))
    text +=
        fmt::format("#ifndef {}\n#define {}\n#endif\n", split(split(entry, '(').at(0)).at(0), trim(entry));
  return text;
}

std::string in_std(std::string_view names) {
  return fmt::format("namespace std {{ using ::{}; }}\n", join(split(names), "; using ::"));
}

// The types are those of 64-bit Linux.
std::string fixed_width_integers() {
  std::string text;
  for (const auto& [widths, type, limit] :
       {std::tuple("8 _least8 _fast8", "char", "SCHAR"),
        {"16 _least16", "short", "SHRT"},
        {"32 _least32", "int", "INT"},
        {"64 _least64 _fast16 _fast32 _fast64 ptr max", "long", "LONG"}}) {
    for (const std::string& width : split(widths)) {
      text += fmt::format("typedef signed {1} int{0}_t;\ntypedef unsigned {1} uint{0}_t;\n", width, type) +
              in_std(fmt::format("int{0}_t uint{0}_t", width)) +
              macros(fmt::format(
                  "INT{0}_MIN {1}_MIN, INT{0}_MAX {1}_MAX, UINT{0}_MAX U{2}_MAX", boost::to_upper_copy(width),
                  limit, boost::erase_first_copy(std::string(limit), width.ends_with('8') ? "S" : "-")));
    }
  }
  return text + macros(
                    "SIZE_MAX ULONG_MAX, PTRDIFF_MIN LONG_MIN, PTRDIFF_MAX LONG_MAX, INT8_C(x) x, UINT8_C(x) "
                    "x, INT16_C(x) x, UINT16_C(x) x, "
                    "INT32_C(x) x, UINT32_C(x) x##U, INT64_C(x) x##L, UINT64_C(x) x##UL");
}

// Under NVRTC, libcu++ declares these types itself, with `long long`. Its own get other names meanwhile.
std::string libcudacxx_integers() {
  std::string hidden, restored = R"(#ifdef _LIBCUDACXX_BEGIN_NAMESPACE_STD
#define WARPSWEEP_IN_LIBCUDACXX(...) _LIBCUDACXX_BEGIN_NAMESPACE_STD __VA_ARGS__ _LIBCUDACXX_END_NAMESPACE_STD
#else
#define WARPSWEEP_IN_LIBCUDACXX(...) _CCCL_BEGIN_NAMESPACE_CUDA_STD __VA_ARGS__ _CCCL_END_NAMESPACE_CUDA_STD
#endif
)";
  for (const std::string& width : split("64 _least64 _fast16 _fast32 _fast64 ptr max")) {
    for (const std::string& name : {"int" + width + "_t", "uint" + width + "_t"}) {
      hidden += fmt::format("#define {0} warpsweep_{0}\n", name);
      restored += fmt::format("#undef {0}\nWARPSWEEP_IN_LIBCUDACXX(using ::{0};)\n", name);
    }
  }
  return fmt::format(
      "#ifndef WARPSWEEP_CUDA_CSTDINT\n#define WARPSWEEP_CUDA_CSTDINT\n#include <stdint.h>\n{}#include_next "
      "<cuda/std/cstdint>\n{}#endif\n",
      hidden, restored);
}

// C++ computes in double if the arguments of one of these functions are integers, or of different types.
// NVRTC lacks those overloads, and has a pow(float, int) that nvcc never takes, so its pow is hidden.
std::string math_overloads() {
  const std::string one =
      "fabs sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh "
      "acosh atanh erf erfc "
      "lgamma tgamma floor ceil round trunc rint nearbyint logb ilogb lround llround lrint llrint isnan "
      "isinf isfinite signbit";
  const std::string two = "pow atan2 fmod fmin fmax fdim hypot copysign remainder nextafter";
  std::string text = R"(template <class> struct warpsweep_number {};
template <> struct warpsweep_number<float> { typedef int warpsweep_any; };
template <> struct warpsweep_number<double> { typedef int warpsweep_any; };
__forceinline__ float warpsweep_pow(float a_, float b_) { return powf(a_, b_); }
__forceinline__ double warpsweep_pow(double a_, double b_) { return pow(a_, b_); }
#define pow warpsweep_pow
#define WARPSWEEP_IF(Type_, is_) typename warpsweep_number<Type_>::is_ = 0
)";
  for (const std::string& type : split("bool,char,signed char,unsigned char,short,unsigned "
                                       "short,int,unsigned,long,unsigned long,long long,unsigned long long",
                                       ','))
    text += fmt::format(
        "template <> struct warpsweep_number<{}> {{ typedef int warpsweep_any, warpsweep_integer; }};\n",
        type);
  for (const std::string& name : split(one))
    text += fmt::format(
        "template <class A_, WARPSWEEP_IF(A_, warpsweep_integer)> __forceinline__ auto {0}(A_ a_) -> "
        "decltype({0}(0.0)) {{ return {0}(double(a_)); }}\n",
        name);
  for (const std::string& name : split(two))
    text += fmt::format(
        "template <class A_, class B_, WARPSWEEP_IF(A_, warpsweep_any), WARPSWEEP_IF(B_, warpsweep_any)>\n"
        "__forceinline__ double {0}(A_ a_, B_ b_) {{ return {0}(double(a_), double(b_)); }}\n",
        name);
  text +=
      "template <class A_, class B_, class C_, WARPSWEEP_IF(A_, warpsweep_any), WARPSWEEP_IF(B_, "
      "warpsweep_any), WARPSWEEP_IF(C_, warpsweep_any)>\n"
      "__forceinline__ double fma(A_ a_, B_ b_, C_ c_) { return fma(double(a_), double(b_), double(c_)); }\n";
  return text + in_std(one + " " + two + " abs fma ldexp scalbn frexp modf");
}

constexpr const char* algorithms = R"(#ifndef WARPSWEEP_ALGORITHM
#define WARPSWEEP_ALGORITHM
namespace std {
template <class Value_>
constexpr const Value_& min(const Value_& a_, const Value_& b_) { return b_ < a_ ? b_ : a_; }
template <class Value_>
constexpr const Value_& max(const Value_& a_, const Value_& b_) { return a_ < b_ ? b_ : a_; }
}
#endif
)";

std::map<std::string, std::string> make_headers() {
  const std::map<std::string, std::string> c_library{

      {"float", macros("FLT_MAX 3.402823466e+38F, FLT_MIN 1.175494351e-38F, FLT_EPSILON 1.192092896e-07F, "
                       "DBL_MAX 1.7976931348623157e+308, DBL_MIN 2.2250738585072014e-308, DBL_EPSILON "
                       "2.2204460492503131e-16")},
      {"inttypes", "#include <stdint.h>\n"},
      {"limits",
       macros(
           "CHAR_BIT 8, SCHAR_MIN (-128), SCHAR_MAX 127, UCHAR_MAX 255, SHRT_MIN (-32768), SHRT_MAX 32767, "
           "USHRT_MAX 65535, INT_MAX 2147483647, INT_MIN (-INT_MAX - 1), UINT_MAX 4294967295U, "
           "LONG_MAX 9223372036854775807L, LONG_MIN (-LONG_MAX - 1), ULONG_MAX 18446744073709551615UL, "
           "LLONG_MAX 9223372036854775807LL, LLONG_MIN (-LLONG_MAX - 1), ULLONG_MAX "
           "18446744073709551615ULL")},
      {"math",
       "#define INFINITY __builtin_bit_cast(float, 0x7f800000)\n"
       "#define NAN __builtin_bit_cast(float, 0x7fc00000)\n" +
           macros("HUGE_VALF INFINITY, HUGE_VAL ((double)INFINITY), M_PI 3.14159265358979323846, M_PI_2 "
                  "(M_PI / 2), M_PI_4 (M_PI / 4), M_1_PI 0.31830988618379067154, M_E 2.7182818284590452354, "
                  "M_LN2 0.69314718055994530942, M_LOG2E 1.4426950408889634074, M_SQRT2 "
                  "1.41421356237309504880, M_SQRT1_2 (M_SQRT2 / 2), M_2_SQRTPI 1.12837916709551257390") +
           math_overloads()},
      {"stdbool", ""},
      {"stddef", macros("NULL 0") + in_std("size_t ptrdiff_t")},
      {"stdint", "#include <limits.h>\n" + fixed_width_integers()},
      {"stdio", ""},
      {"stdlib",
       "typedef unsigned short ushort;\ntypedef unsigned int uint;\ntypedef unsigned long ulong;\n"},
      {"string", in_std("memcpy memset")}};

  std::map<std::string, std::string> headers{
      {"algorithm", algorithms},
      {"cuda/std/cstdint", libcudacxx_integers()},
      {"assert.h", "#ifdef NDEBUG\n#undef assert\n#define assert(...) ((void)0)\n#endif\n"},
      {"cassert", "#include <assert.h>\n"}};
  for (const auto& [stem, text] : c_library) {
    headers[stem + ".h"] =
        fmt::format("#ifndef WARPSWEEP_{0}_H\n#define WARPSWEEP_{0}_H\n{1}#endif\n", stem, text);
    headers["c" + stem] = fmt::format("#include <{}.h>\n", stem);
  }
  for (const char* name : {"array", "limits", "type_traits", "utility"})
    headers[name] =
        fmt::format("#include <cuda/std/{}>\nnamespace std {{ using namespace ::cuda::std; }}\n", name);
  return headers;
}

}  // namespace

fs::path standard_header_folder() {
  static const std::map<std::string, std::string> headers = make_headers();
  static std::mutex mutex;
  const std::scoped_lock one_thread_writes(mutex);
  Hash all;
  for (const auto& [name, text] : headers) all.add(name).add(text);
  fs::path folder = cache_folder() / all.text('h');
  make_folders(folder / "cuda/std");
  std::optional<TemporaryFolder> own;  // Other processes may be reading, so each file appears by a rename.
  for (const auto& [name, text] : headers) {
    if (std::error_code missing; fs::file_size(folder / name, missing) == text.size()) continue;
    if (!own) own.emplace(folder);
    OutputFile(own->path() / "new", OutputFile::Mode::truncate).write(text);
    fs::rename(own->path() / "new", folder / name);
  }
  return folder;
}

// The toolkit's own headers test some of these macros too, so no source gets more of them than it needs.
std::string as_under_nvcc(const CompileTask& task) {
  static const Strings all = split(
      "__NVCC__ 1, __GNUC__ 12, __linux__ 1, __unix__ 1, __LP64__ 1, __CHAR_BIT__ 8, __SIZEOF_POINTER__ 8, "
      "__SIZEOF_LONG__ 8, "
      "__SIZEOF_INT__ 4, __SIZEOF_SIZE_T__ 8, __ORDER_LITTLE_ENDIAN__ 1234, __ORDER_BIG_ENDIAN__ 4321, "
      "__BYTE_ORDER__ 1234, "
      "__LITTLE_ENDIAN 1234, __BIG_ENDIAN 4321, __BYTE_ORDER 1234, LITTLE_ENDIAN 1234, BIG_ENDIAN 4321, "
      "BYTE_ORDER 1234, "
#ifdef __x86_64__
      "__x86_64__ 1, "
#else
      "__aarch64__ 1, "
#endif
      "CUDART_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)",
      ',');
  const auto is_mentioned = [&](const std::string& entry) {
    return task.file->sources.words.contains(split(entry).at(0));
  };
  const std::string wanted = macros(join(those_of(all, is_mentioned)));
  // libcu++ must have told which compiler this is before they could mislead it.
  return "#include <assert.h>\n#include <limits.h>\n#include <math.h>\n#include <stdlib.h>\n" +
         (wanted.empty()
              ? ""
              : "#if __has_include(<cuda/std/version>)\n#include <cuda/std/version>\n#endif\n" + wanted);
}

}  // namespace warpsweep
