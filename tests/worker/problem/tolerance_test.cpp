// The automatic tolerance, on the host.
#include <cfloat>

#include "model/data_types.hpp"
#include "support/sandbox.hpp"
#include "worker/gpu/margins.hpp"
#include "worker/gpu/values.hpp"

namespace warpsweep::test {
namespace {

Rows sums(const std::string& axes, int status) {
  return Sandbox().measure(fmt::format("plugin: products\nmeasure: {{samples: 1}}\naxes: {{{}}}", axes),
                           status);
}

Region bytes_in(std::vector<float>& values) {
  return {reinterpret_cast<std::byte*>(values.data()), values.size() * sizeof(float)};
}

// How many of `actual` are refused if the expected values come from a file.
std::uint64_t refused_by_file(std::vector<float> actual, std::vector<float> expected) {
  const Rounding& rounding = facts_of(Element::f32).rounding;
  const Allocation margins(Place::pageable, expected.size() * sizeof(Margin));
  settle_margins(margins.region(), bytes_in(expected), Element::f32, 0, rounding.share);
  return compare(bytes_in(actual), bytes_in(expected), Element::f32, {rounding.least, margins.region()})
      .count;
}

}  // namespace

TEST_CASE("tolerance: a sum that cancels passes in another order at every seed") {
  check_all(
      sums("variant: [honest, in_double], data: signed, rows: 1, columns: 2^16, seed: {from: 1, to: 100}", 0),
      "ok");
  check_all(
      sums("variant: honest, data: [signed, random], rows: 4096, columns: 100, seed: {from: 1, to: 10}", 0),
      "ok");
}

TEST_CASE("tolerance: a sum fails without a few of its many terms") {
  check_all(sums("variant: loses_three, data: signed, rows: 1, columns: 2^16, seed: {from: 1, to: 10}", 1),
            "wrong");
  check_all(sums("variant: loses_three, data: random, rows: 1, columns: 2^14, seed: {from: 1, to: 10}", 1),
            "wrong");
  const Row row = only(sums("variant: loses_a_term, data: signed, rows: 16, columns: 2^18", 1));
  CHECK_CONTAINS(row["message"], "and the first may differ by 0.0");
}

TEST_CASE("tolerance: a reference that crashes on nudged inputs still judges its own") {
  const Rows rows = sums("variant: [honest, loses_a_term], data: symmetric, columns: 65, judge: crashes", 1);
  CHECK(column(rows, "status") == Strings{"ok", "wrong"});
}

TEST_CASE("tolerance: for values from a file, neither a mask nor a few large ones widen it") {
  std::mt19937 random(1);
  std::normal_distribution<float> normal(0, 0.125F);
  for (const float large : {-1e4F, 1e9F, FLT_MAX}) {
    for (const std::size_t visible_of_100 : {1, 50, 99}) {
      CAPTURE(large);
      CAPTURE(visible_of_100);
      std::vector<float> expected, rounded, scaled;
      std::uint64_t clearly_scaled = 0;
      for (std::size_t i = 0; i < 20'000; ++i) {
        const bool is_visible = i % 100 < visible_of_100;
        const float value = expected.emplace_back(is_visible ? normal(random) : large);
        rounded.push_back(is_visible ? value + 1e-6F : value);
        scaled.push_back(is_visible ? 1.01F * value : value);
        clearly_scaled += is_visible && std::abs(value) > 0.01F ? 1 : 0;
      }
      CHECK(refused_by_file(rounded, expected) == 0);
      CHECK(refused_by_file(scaled, expected) >= clearly_scaled);
    }
  }
}

TEST_CASE("tolerance: an index that is stored as a real does not move by rounding") {
  std::vector<float> expected{6766, 0.5}, nudged{12, 0.75};
  std::vector<Margin> moves(2);
  note_moves({reinterpret_cast<std::byte*>(moves.data()), 2 * sizeof(Margin)}, bytes_in(nudged),
             bytes_in(expected), Element::f32);
  CHECK(moves[0] == 0);
  CHECK(moves[1] != 0);
}

TEST_CASE("tolerance: nudged inputs stay within their own range, and within the step") {
  std::vector<float> values{1, 2, 4, INFINITY};
  values.resize(1000, 3);
  const Extent before = extent_of(bytes_in(values), Element::f32);
  CHECK(std::tuple(before.finite, before.not_finite, before.lowest, before.highest) ==
        std::tuple(999, 1, 1, 4));
  nudge(bytes_in(values), Element::f32, 0.125, before, 1);
  CHECK(values[0] >= 1);
  CHECK(values[2] <= 4);
  CHECK(values[3] == INFINITY);
  const auto [lowest, highest] = std::ranges::minmax(std::span(values).subspan(4));
  CHECK(lowest == doctest::Approx(2.625).epsilon(0.003));
  CHECK(highest == doctest::Approx(3.375).epsilon(0.003));
}

}  // namespace warpsweep::test
