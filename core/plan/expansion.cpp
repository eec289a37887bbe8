#include "plan/expansion.hpp"

#include "plan/draws.hpp"

namespace warpsweep {
namespace {

std::vector<std::size_t> problem_parameters(const Descriptor& plugin) {
  return those_of(indices(0, plugin.parameters.size()), [&](std::size_t i) {
    const Parameter& each = plugin.parameters[i];
    return !each.tuning && (each.kind != Kind::define || each.sets_types);
  });
}

}  // namespace

Admission::Admission(const Sweep& sweep, const Plan& plan, Plugins& plugins, std::vector<Filter>& filters,
                     Collector& collector)
    : sweep_(&sweep),
      plan_(&plan),
      plugins_(&plugins),
      filters_(&filters),
      collector_(&collector),
      variant_position_(plan.position_of("variant")),
      parameters_(problem_parameters(sweep.plugin)),
      problems_(parameters_.size()),
      key_(parameters_.size()) {
  for (const std::size_t index : parameters_)
    positions_.push_back(plan.position_of(sweep.plugin.parameters[index].column()));
}

void Admission::add(std::span<const ValueId> combination, ValueId variant, const Collector::Origin& origin) {
  constexpr std::size_t batch_size = 4096;
  for (std::size_t i = 0; i < key_.size(); ++i) key_[i] = combination[positions_[i]];
  append(values_, combination);
  candidates_.push_back({origin, variant, problems_.add(key_).first});
  if (candidates_.size() == batch_size) flush();
}

void Admission::flush() {
  resolve_new_problems();
  const std::size_t width = plan_->columns.size();
  for (std::size_t i = 0; i < candidates_.size(); ++i)
    admit(candidates_[i], std::span(values_).subspan(i * width, width));
  candidates_.clear();
  values_.clear();

  // Rules may remove nearly all of a million problems, and remembering those would be of no use.
  constexpr std::size_t spare_problems = 16'384;
  if (problems_.size() > kept_ + spare_problems) {
    problems_.clear();
    resolutions_.clear();
  }
}

void Admission::resolve_new_problems() {
  std::vector<Values> questions;
  for (auto problem = static_cast<std::uint32_t>(resolutions_.size()); problem < problems_.size();
       ++problem) {
    Values& values = questions.emplace_back(sweep_->plugin.parameters.size());
    for (std::size_t i = 0; i < parameters_.size(); ++i)
      values[parameters_[i]] = plan_->pool->spell(problems_[problem][i]);
  }
  if (questions.empty()) return;
  append(resolutions_,
         ask(sweep_->axes.where, [&] { return plugins_->resolve(*sweep_, std::move(questions)); }));
}

void Admission::admit(const Candidate& candidate, std::span<ValueId> point) {
  const Descriptor& plugin = sweep_->plugin;
  const Resolution& resolution = resolutions_.at(candidate.problem);
  for (std::size_t i = 0; i < parameters_.size() && !resolution.derived.empty(); ++i) {
    const Parameter& parameter = plugin.parameters[parameters_[i]];
    if (parameter.derived)
      point[positions_[i]] = plan_->pool->encode(parameter.kind, resolution.derived[parameters_[i]]);
  }
  for (Filter& filter : *filters_) {
    if (filter.timing != Filter::Timing::at_once && !filter.passes(point)) {
      ++filter.removed;
      return;
    }
  }
  ProblemFacts facts = resolution.facts;
  if (!resolution.error.empty()) {
    if (sweep_->is_strict) refuse(sweep_->axes.where, "{}: {}", plugin.name, printable(resolution.error));
    facts.skip_reason = resolution.error;
  }
  point[variant_position_] = candidate.variant;
  const std::size_t before = collector_->size();
  kept_ += collector_->add(point, facts, candidate.origin) ? 1 : 0;
  repeats_ += collector_->size() == before ? 1 : 0;
}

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
  if (admission_.kept() < sample.count && !may_be_short_)
    refuse(sample.where,
           "a sample of {} is asked for, but {} valid points were found in {} of {} combinations; lower "
           "the count{}",
           sample.count, admission_.kept(), tried_, size_,
           tried_ < size_ ? ", or narrow the axes to where the rules hold" : "");
}

}  // namespace warpsweep
