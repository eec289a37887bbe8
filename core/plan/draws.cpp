#include "plan/draws.hpp"

namespace warpsweep {

bool Draws::gives_up(const Cursor& cursor) const {
  constexpr std::uint64_t max_misses = 20'000'000;
  return !valid_ && space_.size() > max_combinations &&
         (cursor.last_find == given_up_after_ || cursor.next - cursor.last_find > max_misses);
}

void Draws::survey() {
  constexpr std::uint64_t max_steps = 1 << 22;
  const std::uint64_t steps = survey_after_;
  survey_after_ = steps < max_steps ? 4 * steps : UINT64_MAX;
  valid_ = space_.list_valid(steps);
  if (!valid_) return;
  for (std::uint64_t& number : *valid_) number = order_.index_of(number);
  std::ranges::sort(*valid_);
}

void Draws::advance(Cursor& cursor, std::uint64_t& tries_left, const Space::Visit& visit) {
  bool is_found = false;
  const Space::Visit find = [&](std::span<const ValueId> point, std::uint64_t number) {
    is_found = true;
    cursor.last_find = cursor.next;
    visit(point, number);
  };
  for (; !is_found && tries_left != 0 && !is_through(cursor); --tries_left) {
    if (!valid_ && cursor.next - cursor.last_find >= survey_after_) survey();
    if (valid_) {
      const auto place = std::ranges::lower_bound(*valid_, cursor.next);
      cursor.next = place == valid_->end() ? space_.size() : *place;
    }
    if (cursor.next != space_.size()) space_.try_one(order_[cursor.next++], find);
  }
  if (gives_up(cursor)) given_up_after_ = cursor.last_find;
}

}  // namespace warpsweep
