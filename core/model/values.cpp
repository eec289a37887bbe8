#include "model/values.hpp"

namespace warpsweep {

ValueId ValuePool::add(std::string_view text) {
  if (const auto found = ids_.find(text); found != ids_.end()) return found->second;
  texts_.emplace_back(text);
  return ids_[texts_.back()] = no_value + static_cast<ValueId>(texts_.size());
}

std::string ValuePool::spell(ValueId id) const {
  if (id == no_value) return "";
  return id >= min_integer ? std::to_string(id) : std::string(text(id));
}

ValueId ValuePool::encode(Kind kind, std::string_view spelt) {
  if (spelt.empty()) return no_value;
  const auto integer = kind == Kind::integer ? parse<ValueId>(spelt) : std::nullopt;
  return integer && *integer >= min_integer ? *integer : add(spelt);
}

void ValueList::add(ValueId first, std::int64_t step, std::uint64_t count) {
  runs_.push_back({size_, first, step, count});
  size_ += count;
}

ValueId ValueList::operator[](std::uint64_t index) const {
  const Run& run =
      runs_.size() == size_ ? runs_[index] : *(std::ranges::upper_bound(runs_, index, {}, &Run::start) - 1);
  return static_cast<ValueId>(run.first + __int128_t{run.step} * (index - run.start));
}

std::pair<ValueId, ValueId> ValueList::extremes(std::uint64_t begin, std::uint64_t end) const {
  std::pair found(std::numeric_limits<ValueId>::max(), no_value);
  for (auto run = std::ranges::upper_bound(runs_, begin, {}, &Run::start) - 1;
       run != runs_.end() && run->start < end; ++run) {
    if (run->count == 0) continue;
    for (const ValueId id :
         {(*this)[std::max(begin, run->start)], (*this)[std::min(end, run->start + run->count) - 1]})
      found = {std::min(found.first, id), std::max(found.second, id)};
  }
  return found;
}

std::optional<std::uint64_t> ValueList::find(ValueId id, std::uint64_t from) const {
  for (const Run& run : runs_) {
    if (id == run.first && run.start >= from) return run.start;
    if (run.step == 0) continue;
    const __int128_t distance = __int128_t{id} - run.first, steps = distance / run.step;
    if (steps * run.step == distance && steps >= 0 && steps < run.count && run.start + steps >= from)
      return run.start + static_cast<std::uint64_t>(steps);
  }
  return std::nullopt;
}

}  // namespace warpsweep
