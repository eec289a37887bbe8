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

// ---- Slicing, which the tuned and the CPU search share ----
//
// If a low half's sum and a high half's make the target, then their remainders by any modulus make the
// target's. So each remainder is a small search of its own. A half is split again, into a few inner values
// and the outer rest, whose sums are kept in buckets by remainder. The half's sums with one remainder are
// then one bucket for each inner subset, and are never stored.

__host__ __device__ inline unsigned remainder_of(Sum sum, unsigned modulus) {
  const Sum remainder = sum % modulus;
  return static_cast<unsigned>(remainder < 0 ? remainder + modulus : remainder);
}

// A prime, so that values with a common factor still spread over the remainders.
inline unsigned prime_from(unsigned least) {
  unsigned candidate = least < 2 ? 2 : least;
  for (unsigned divisor = 2; divisor * divisor <= candidate;) {
    if (candidate % divisor == 0) {
      ++candidate;
      divisor = 2;
    } else {
      ++divisor;
    }
  }
  return candidate;
}

// Its high bits depend on all of the sum's.
__host__ __device__ inline std::uint64_t scramble(Sum sum) {
  const std::uint64_t once = static_cast<std::uint64_t>(sum) * 0x9E3779B97F4A7C15;
  return (once ^ once >> 32) * 0xBF58476D1CE4E5B9;
}

// ---- Variants ----

void table_reference(const warpsweep::Host& at, const Table& job);
void table_on_cpu(const warpsweep::Host& at, const Table& job);
void table_baseline(const warpsweep::Gpu& at, const Table& job);
void table_tuned(const warpsweep::Gpu& at, const Table& job);
std::optional<Subset> find_in_table(const warpsweep::Host& at, const Table& job, Sum target);

void search_reference(const Search& job);
void search_on_cpu(const warpsweep::Host& at, const Search& job);
warpsweep::Launch prepare_search_baseline(const warpsweep::Gpu& at, const Search& job);
warpsweep::Launch prepare_search_cub(const warpsweep::Gpu& at, const Search& job);
warpsweep::Launch prepare_search_tuned(const warpsweep::Gpu& at, const Search& job);

}  // namespace subset_sum
