#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <random>
#include <ranges>
#include <utility>

namespace warpsweep {

// A seeded permutation of [0, size) that needs no memory: a Feistel network over the next even number of
// bits, applied again while its result is out of range. The same on every machine.
class Shuffle {
 public:
  Shuffle(std::uint64_t size, std::uint64_t seed)
      : size_(size), half_bits_(std::max(3, (static_cast<int>(std::bit_width(size)) + 1) / 2)) {
    std::mt19937_64 random(seed);
    for (std::uint64_t& key : keys_) key = random();
  }

  std::uint64_t operator[](std::uint64_t index) const {
    index = permute(index);
    while (index >= size_) index = permute(index);
    return index;
  }

  // The index at which it has this number.
  std::uint64_t index_of(std::uint64_t number) const {
    number = restore(number);
    while (number >= size_) number = restore(number);
    return number;
  }

 private:
  std::uint64_t scramble(std::uint64_t half, std::uint64_t key) const {
    const std::uint64_t mixed = (half + key) * 0x9E3779B97F4A7C15;
    return (mixed ^ (mixed >> 32)) * 0xBF58476D1CE4E5B9 >> (64 - half_bits_);
  }

  std::uint64_t permute(std::uint64_t value) const {
    std::uint64_t left = value >> half_bits_;
    std::uint64_t right = value - (left << half_bits_);
    for (const std::uint64_t key : keys_) left = std::exchange(right, left ^ scramble(right, key));
    return left << half_bits_ | right;
  }

  std::uint64_t restore(std::uint64_t value) const {
    std::uint64_t left = value >> half_bits_;
    std::uint64_t right = value - (left << half_bits_);
    for (const std::uint64_t key : std::views::reverse(keys_))
      right = std::exchange(left, right ^ scramble(left, key));
    return left << half_bits_ | right;
  }

  std::uint64_t size_;
  int half_bits_;
  std::array<std::uint64_t, 6> keys_{};
};

}  // namespace warpsweep
