// Is there a subset of the values whose sum is the target? Subset i holds value j if bit j of i is set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <warpsweep/plugin.hpp>

namespace subset_sum {

// No subset's sum overflows this, nor an entry of a table: such values are refused.
using Sum = std::int64_t;
using Subset = std::uint64_t;
using Values = warpsweep::Span<const Sum>;

// With 64 values every 64-bit number is a subset, so `none` needs a word of its own.
struct Answer {
  std::uint64_t found;
  Subset subset;
};

struct Table {
  Values values;
  warpsweep::Span<std::int32_t> sums;
};

struct Search {
  Values values;
  const Sum* target;
  Answer* answer;
};

__host__ __device__ inline Sum sum_of(Values values, Subset subset) {
  Sum sum = 0;
  for (std::size_t j = 0; j < values.size(); ++j) sum += (subset >> j & 1) != 0 ? values[j] : 0;
  return sum;
}

// What the other values must add up to. It may wrap, and then equals no sum of theirs.
__host__ __device__ inline Sum missing(Sum target, Sum sum) {
  return static_cast<Sum>(static_cast<std::uint64_t>(target) - static_cast<std::uint64_t>(sum));
}

// ---- Keys and slices, which the tuned and the CPU search share ----
//
// A sum's key is its product with an odd multiplier, modulo 2^64. Different sums have different keys, and
// keys add up as their sums do, but they are spread evenly however the sums lie. If a low half's key lies in
// some slice of all keys, then the high half's key that completes it to the target's lies in a known slice
// too. So each slice is a small search of its own. A half is split again, into a few inner values and the
// outer rest, whose keys are kept in order. The half's keys in one slice are then one range of outer keys
// for each inner subset, and are never stored.

using Key = std::uint64_t;

// Any fixed multiplier crowds the sums of some values into one slice, so it is drawn from the values.
__host__ __device__ inline Key multiplier_for(Values values) {
  Key mixed = 0;
  for (const Sum value : values) mixed = warpsweep::random_bits(mixed, static_cast<std::uint64_t>(value));
  return mixed | 1;
}

__host__ __device__ inline Key key_of(Sum sum, Key multiplier) { return static_cast<Key>(sum) * multiplier; }

// ---- Variants ----

void table_reference(const warpsweep::Host& at, const Table& job);
void table_on_cpu(const warpsweep::Host& at, const Table& job);
void table_baseline(const warpsweep::Gpu& at, const Table& job);
warpsweep::Launch prepare_table_tuned(const warpsweep::Gpu& at, const Table& job);
std::optional<Subset> find_in_table(const warpsweep::Host& at, const Table& job, Sum target);

void search_reference(const Search& job);
void search_on_cpu(const warpsweep::Host& at, const Search& job);
warpsweep::Launch prepare_search_baseline(const warpsweep::Gpu& at, const Search& job);
warpsweep::Launch prepare_search_cub(const warpsweep::Gpu& at, const Search& job);
warpsweep::Launch prepare_search_tuned(const warpsweep::Gpu& at, const Search& job);
// Up to so many values, the tuned search is one block, since its usual launches would take longer than the
// work.
constexpr unsigned most_values_for_a_block = 26;
void search_by_one_block(const warpsweep::Gpu& at, const Search& job);

}  // namespace subset_sum
