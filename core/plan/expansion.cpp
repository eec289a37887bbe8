#include "plan/expansion.hpp"

#include "plan/shuffle.hpp"

namespace warpsweep {

Expansion::Expansion(const Plan& plan, std::uint32_t index, Plugins& plugins, Collector& collector)
    : sweep_(&plan.sweeps[index]),
      index_(index),
      may_be_short_(plan.cpu_only || !sweep_->is_strict),
      filters_(filters_before_resolving(sweep_->rules, plan)),
      admission_(*sweep_, plan, plugins, filters_, collector) {
  Held held(plan.columns.size());
  for (std::size_t i = 0; i < held.size(); ++i) {
    if (plan.columns[i] != "variant" && sweep_->searches(plan.columns[i])) held[i] = no_value;
  }
  spaces_ = spaces_of(*sweep_, plan.cpu_only, plan, held, filters_);
  for (const Space& space : spaces_) size_ = std::min(size_ + space.size(), max_sampled_combinations + 1);
}

void Expansion::run() {
  if (sweep_->sample) return draw(*sweep_->sample);
  const Filter& block_fits = filters_[0];
  for (std::uint32_t space = 0; space < spaces_.size(); ++space) {
    const std::uint64_t before = block_fits.removed;
    spaces_[space].walk(candidate_of(space));
    if (block_fits.removed - before == spaces_[space].size())
      without_block_.push_back(spaces_[space].variant());
  }
  admission_.flush();
  tried_ = size_;
}

Space::Visit Expansion::candidate_of(std::uint32_t space) {
  return [this, space](std::span<const ValueId> point, std::uint64_t number) {
    admission_.add(point, spaces_[space].variant(),
                   {index_, space, number, spaces_[space].problem_order(number)});
  };
}

// The first valid points of a random order of all combinations are a uniform sample of the valid ones.
void Expansion::draw(const Sample& sample) {
  constexpr std::uint64_t max_misses = 10'000'000;  // In a row. A sample of a huge space then gives up.
  const Shuffle order(size_, sample.seed);
  std::vector<Space::Visit> visits;
  for (std::uint32_t space = 0; space < spaces_.size(); ++space) visits.push_back(candidate_of(space));
  for (std::uint64_t last_find = 0; admission_.kept() < sample.count && tried_ < size_; ++tried_) {
    if (size_ > max_combinations && tried_ - last_find > max_misses) break;
    std::uint64_t number = order[tried_];
    std::size_t space = 0;
    for (; number >= spaces_[space].size(); ++space) number -= spaces_[space].size();
    const std::uint64_t before = admission_.kept();
    spaces_[space].try_one(number, visits[space]);
    if (admission_.kept() + admission_.waiting() == sample.count || tried_ % max_misses == max_misses / 2)
      admission_.flush();
    if (admission_.kept() != before) last_find = tried_;
  }
  admission_.flush();
  if (admission_.kept() < sample.count && !may_be_short_) {
    refuse(sample.where,
           "a sample of {} is asked for, but {} valid points were found in {} of {} combinations; lower "
           "the count{}",
           sample.count, admission_.kept(), tried_, size_,
           tried_ < size_ ? ", or narrow the axes to where the rules hold" : "");
  }
}

}  // namespace warpsweep
