#pragma once

#include <bit>
#include <random>

#include "plan/space.hpp"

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

// Finds the valid combinations of one Space in a random order.
//
// Mostly it just tries one combination after another. Where the rules keep very few, that would take too
// long, so after many misses in a row it tries to list the valid ones instead, with about as much effort as
// the misses have taken. The order stays the same either way.
class Draws {
 public:
  // A place in the order. Several may go through it independently.
  struct Cursor {
    std::uint64_t next = 0, last_find = 0;
  };

  Draws(Space space, std::uint64_t seed) : space_(std::move(space)), order_(space_.size(), seed) {}

  Space& space() { return space_; }
  const Space& space() const { return space_; }

  // Visits the next valid combination, if there is one within `tries_left`. Throws a Mistake.
  void advance(Cursor& cursor, std::uint64_t& tries_left, const Space::Visit& visit);
  bool is_through(const Cursor& cursor) const { return cursor.next == space_.size() || gives_up(cursor); }
  // Whether a cursor has stopped short of the end, in a space that is too large to go through.
  bool has_given_up() const { return given_up_after_.has_value(); }

 private:
  bool gives_up(const Cursor& cursor) const;
  void survey();

  Space space_;
  Shuffle order_;
  std::optional<std::vector<std::uint64_t>> valid_;  // Their places in the order, if they are all known.
  std::uint64_t survey_after_ = 1024;                // In misses.
  // The last find before a cursor gave up. No other need look further.
  std::optional<std::uint64_t> given_up_after_;
};

}  // namespace warpsweep
