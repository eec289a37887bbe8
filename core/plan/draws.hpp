// Finds the valid combinations of one Space in a random order.
//
// Mostly it just tries one combination after another. Where the rules keep very few, that would take too
// long, so after many misses in a row it tries to list the valid ones instead, with about as much effort as
// the misses have taken. The order stays the same either way.
#pragma once

#include "plan/shuffle.hpp"
#include "plan/space.hpp"

namespace warpsweep {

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
  std::optional<std::uint64_t>
      given_up_after_;  // The last find before that. No other cursor need look further.
};

}  // namespace warpsweep
