// The trial by which the default tolerance was chosen.
#include <numeric>

#include "support/sandbox.hpp"
#include "worker/gpu/elements.hpp"
#include "worker/problem/weak_check.hpp"

namespace warpsweep::test {
namespace {

// Dot products of values from -1 to 1, stored as T and summed as Sum. One order of summing is the reference.
// Another order must pass, and a sum that has lost its last term must not.
template <class T, class Sum>
void try_dot_products(Element element, std::size_t terms) {
  CAPTURE(terms);
  constexpr std::size_t outputs = 16, lanes = 32;
  std::mt19937 random(1);
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<T> in_order, in_lanes, lacking;
  double largest = 0;
  for (std::size_t output = 0; output < outputs; ++output) {
    Sum sum = 0, term = 0;
    std::array<Sum, lanes> parts{};
    for (std::size_t i = 0; i < terms; ++i) {
      term = static_cast<Sum>(uniform(random)) * uniform(random);
      sum += term;
      parts[i % lanes] += term;
    }
    in_order.push_back(T(sum));
    in_lanes.push_back(T(std::accumulate(parts.begin(), parts.end(), Sum{0})));
    lacking.push_back(T(sum - term));
    largest = std::max(largest, std::abs(widen(in_order.back())));
  }
  const auto wrong_in = [&](const std::vector<T>& actual) {
    Difference found;
    for (std::size_t i = 0; i < outputs; ++i)
      compare_element(actual[i], in_order[i], i, default_tolerance(element, largest), found);
    return found.count;
  };
  CHECK(wrong_in(in_lanes) == 0);
  CHECK(wrong_in(lacking) != 0);
}

}  // namespace

TEST_CASE(
    "tolerance: by default, a long dot product passes in another order, and fails without one of its terms") {
  for (const std::size_t terms : {64, 4096, 1 << 20}) try_dot_products<float, float>(Element::f32, terms);
  for (const std::size_t terms : {64, 1 << 18}) try_dot_products<double, double>(Element::f64, terms);
  for (const std::size_t terms : {64, 1 << 16}) try_dot_products<__half, float>(Element::f16, terms);
  for (const std::size_t terms : {64, 4096}) try_dot_products<__nv_bfloat16, float>(Element::bf16, terms);
  try_dot_products<__nv_fp8_e4m3, float>(Element::f8_e4m3, 64);
  CHECK(default_tolerance(Element::i32, 1e9) == Tolerance{});
}

TEST_CASE("tolerance: a sentinel does not set the default, and a result that is merely large does") {
  const auto largest_of = [](std::vector<float> values) {
    return largest_result(magnitudes_of(
        {reinterpret_cast<std::byte*>(values.data()), values.size() * sizeof(float)}, Element::f32));
  };
  CHECK(largest_of({FLT_MAX, 2, -FLT_MAX, -3, INFINITY}) == 3);
  CHECK(largest_of({0.5, -1e9}) == 0.5);
  CHECK(largest_of({0x1p40, 0x1p39, 1}) == 0x1p40);
  CHECK(largest_of({0, 0x1p40}) == 0x1p40);
}

}  // namespace warpsweep::test
