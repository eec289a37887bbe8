#include "record/layout.hpp"

#include <vector_types.h>

#include "record/spelling.hpp"
#include "support/sandbox.hpp"

namespace warpsweep::test {
namespace {

// The compiler lays these out, and the test reads their text.
#define WITH_TEXT(...) \
  __VA_ARGS__          \
  constexpr const char* declarations = #__VA_ARGS__;

// NOLINTBEGIN(modernize-use-using,readability-isolate-declaration)
// clang-format off
WITH_TEXT(
  typedef double Real;
  using Index = unsigned long long;
  namespace grid { typedef struct { char kind; Real spacing[2]; } Axis; }
  struct Job {
    static constexpr int most = 4;
    bool is_last = false;
    float3 origin;
    int2 corner;
    const Real *in, *weights[2];
    Real* __restrict__ out;
    int size() const { if (is_last) { return corner.x; } return most; }
    grid::Axis axis;
    short table[2][3];
    Index n, m;
  };
)
// clang-format on
// NOLINTEND(modernize-use-using,readability-isolate-declaration)

}  // namespace

TEST_CASE("record: a plain struct's members are where the compiler puts them") {
  const Layout layout = SourceTypes(declarations).layout_of("const Job").value();
  CHECK(layout.bytes == sizeof(Job));
  const Layout weights = layout.leaf_at(offsetof(Job, weights) + sizeof(void*)).value();
  CHECK(weights.name == "weights");
  CHECK(CppType(weights.type).base == "double");
  CHECK(CppType(weights.type).points_to_const);
  CHECK_FALSE(layout.leaf_at(1));
  const SourceTypes views(
      "using T = float; template <class T> struct View { public: int n; const T* data; };");
  CHECK(views.layout_of("View<int>").value().leaf_at(8).value().type == "const void *");
  CHECK_FALSE(layout.leaf_at(offsetof(Job, n) + 4));

  const Job job{true, {1, 2, 3}, {4, -5}, nullptr, {}, nullptr, {7, {0.5, 0.25}}, {{1, 2, 3}, {4, 5, 6}},
                8,    9};
  const auto by_place = [](std::size_t byte, const CppType&) {
    return std::optional(fmt::format("at{}", byte));
  };
  CHECK(
      spell_by_members({reinterpret_cast<const char*>(&job), sizeof(job)}, layout, by_place) ==
      "{is_last: true, origin: [1.0, 2.0, 3.0], corner: [4, -5], in: at24, weights: [at32, at40], out: at48, "
      "axis: {kind: 7, spacing: [0.5, 0.25]}, table: [[1, 2, 3], [4, 5, 6]], n: 8, m: 9}");
}

TEST_CASE("record: a struct whose text does not show its layout has none") {
  for (const char* source : {
           "struct S { int a : 3; int b : 5; };",
           "struct S { union { int a; float b; }; };",
           "struct B { int a; }; struct S : B { int b; };",
           "template <class T> struct S { T a; };",
           "struct S { int a[LENGTH]; };",
           "struct S { int a[1000]; };",
           "struct S { Unknown a; };",
           "struct S { private: int a; };",
           "struct S { int a;\n#if X\nint b;\n#endif\n};",
           "#if X\ntypedef float T;\n#else\ntypedef double T;\n#endif\nstruct S { T a; };",
           "struct S { double a; int b; alignas(4) int c; };",
           "struct S { int a; void (*call)(int); };",
           "struct S { double d; int a; int b __attribute__((aligned(4))); };",
           "struct S { double d; int a; ALIGN(4) int b; };",
           "struct S { double d; int a; decltype(a) b; };",
           "struct S { double d; int a; char name[sizeof(int)]; };",
           "typedef short I; struct S { char t; ALIGNED I s; double d; };",
           "struct S { int f(); private: const float* rows; };",
           "using T = float; template <class T> struct S { T a; };",
           "struct S { S a; };",
           "typedef A S; typedef S A; int unused;",
           "struct S { int a, ; ] = ; typedef ; using =",
           "struct S {",
           "struct S {};",
       }) {
    INFO(source);
    CHECK_FALSE(SourceTypes(source).layout_of("S"));
  }
}

}  // namespace warpsweep::test
