// Lists the few valid combinations of a large space. It halves the range of one digit after another, and
// drops a half as soon as a rule cannot hold within the bounds that the columns then have.
#include "plan/space.hpp"

namespace warpsweep {

class Space::Survey {
 public:
  Survey(Space& space, std::uint64_t max_steps) : space_(&space), steps_left_(max_steps) {
    for (const ValueId id : space.point_) ranges_.emplace_back(id, id);
    for (const Digit& digit : space.digits_) narrow(digit, 0, digit.size);
  }

  std::optional<std::vector<std::uint64_t>> run() {
    visit(0, 0, 1, 0);
    return steps_left_ != 0 ? std::optional(std::move(found_)) : std::nullopt;
  }

 private:
  void narrow(const Digit& digit, std::uint64_t begin, std::uint64_t end) {
    const auto row = [&](std::uint64_t value) { return digit.rows.empty() ? value : digit.rows[value]; };
    for (const auto& [position, values] : digit.columns)
      ranges_[position] = values->extremes(row(begin), row(end - 1) + 1);
  }

  bool rules_may_hold(std::size_t depth) {
    return std::ranges::all_of(std::span(space_->digits_).subspan(depth), [this](const Digit& digit) {
      return std::ranges::all_of(digit.filters,
                                 [this](const Filter* filter) { return filter->may_pass(ranges_); });
    });
  }

  // Goes through these values of one digit. The digits before it are set, and make up `number`.
  // NOLINTNEXTLINE(misc-no-recursion): each level halves a space of at most 10^18, or goes to the next digit.
  void visit(std::size_t depth, std::uint64_t begin, std::uint64_t end, std::uint64_t number) {
    if (steps_left_ == 0) return;
    --steps_left_;
    const Digit& digit = space_->digits_[depth];
    narrow(digit, begin, end);
    if (end - begin > 1) {
      if (!rules_may_hold(depth)) return;
      visit(depth, begin, std::midpoint(begin, end), number);
      visit(depth, std::midpoint(begin, end), end, number);
    } else if (space_->set(digit, begin) != nullptr) {
      return;
    } else if (depth + 1 == space_->digits_.size()) {
      found_.push_back(number + begin * digit.weight);
    } else {
      const Digit& next = space_->digits_[depth + 1];
      visit(depth + 1, 0, next.size, number + begin * digit.weight);
      narrow(next, 0, next.size);
    }
  }

  Space* space_;
  std::uint64_t steps_left_;
  std::vector<std::pair<ValueId, ValueId>> ranges_;  // The least and the greatest id of each column.
  std::vector<std::uint64_t> found_;
};

std::optional<std::vector<std::uint64_t>> Space::list_valid(std::uint64_t max_steps) {
  return size_ == 0 ? std::vector<std::uint64_t>() : Survey(*this, max_steps).run();
}

}  // namespace warpsweep
