#include "worker/problem/tolerance.hpp"

#include "model/data_types.hpp"

namespace warpsweep {

double largest_result(const Magnitudes& expected) {
  const bool is_sentinel =
      expected.largest >= 1e9 && expected.second > 0 && expected.second < 1e-6 * expected.largest;
  return is_sentinel ? expected.second : expected.largest;
}

Tolerance default_tolerance(Element element, double largest) {
  const Tolerance& shares = facts_of(element).tolerance;
  return {shares.absolute * largest, shares.relative};
}

}  // namespace warpsweep
