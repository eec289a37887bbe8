#include "worker/problem/tolerance.hpp"

namespace warpsweep {

double largest_result(const Magnitudes& expected) {
  const bool is_sentinel =
      expected.largest >= 1e9 && expected.second > 0 && expected.second < 1e-6 * expected.largest;
  return is_sentinel ? expected.second : expected.largest;
}

// The rounding error of a sum follows the size of its terms, and not that of a result in which they have
// cancelled. So the absolute part is a share of the largest output. For a dot product of up to 2^20 terms in
// float, that share lies between the error of another order of summing and the size of one term. The narrow
// types are mostly summed in float and rounded once, which their relative part allows for.
Tolerance default_tolerance(Element element, double largest) {
  switch (element) {
    case Element::f64: return {1e-12 * largest, 1e-12};
    case Element::f32: return {1e-4 * largest, 1e-6};
    case Element::f16: return {0x1p-10 * largest, 0x1p-9};
    case Element::bf16: return {0x1p-8 * largest, 0x1p-7};
    case Element::f8_e4m3: return {0x1p-7 * largest, 0x1p-3};
    case Element::f8_e5m2: return {0x1p-7 * largest, 0x1p-2};
    default: return {};
  }
}

}  // namespace warpsweep
