#include "plan/planner.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "model/error.hpp"
#include "plan/admission.hpp"
#include "plan/awkward.hpp"
#include "plan/search_spaces.hpp"
#include "plan/shards.hpp"
#include "plan/shuffle.hpp"
#include "sweep/chunks_axis.hpp"

namespace warpsweep {
namespace {

constexpr std::uint64_t max_misses =
    10'000'000;  // A sample of a huge space gives up after so many misses in a row.

// Goes through one sweep's combinations, or a random sample of them, and counts what its rules remove.
class Expansion {
 public:
  Expansion(const SweepFile& file, std::uint32_t index, const PlanOptions& options, const Plan& plan,
            Plugins& plugins, Collector& collector)
      : sweep_(&file.sweeps[index]),
        index_(index),
        may_be_short_(options.cpu_only || !sweep_->is_strict),
        filters_(filters_before_resolving(sweep_->rules, plan)),
        admission_(*sweep_, plan, plugins, filters_, collector) {
    Held held(plan.columns.size());
    for (std::size_t i = 0; i < held.size(); ++i) {
      if (plan.columns[i] != "variant" && sweep_->sweep.searches(plan.columns[i])) held[i] = no_value;
    }
    spaces_ = spaces_of(*sweep_, options.cpu_only, plan, held, filters_);
    for (const Space& space : spaces_) size_ = std::min(size_ + space.size(), max_sampled_combinations + 1);
  }

  std::uint64_t size() const { return size_; }

  void run() {
    if (!sweep_->sample) {
      const Filter& block_fits = filters_[0];
      for (std::uint32_t space = 0; space < spaces_.size(); ++space) {
        const std::uint64_t before = block_fits.removed;
        spaces_[space].walk(candidate_of(space));
        if (block_fits.removed - before == spaces_[space].size())
          without_block_.push_back(spaces_[space].variant());
      }
      admission_.flush();
      tried_ = size_;
    } else {
      draw(*sweep_->sample);
    }
  }

  void report(Planned& planned) const {
    const std::string& plugin = sweep_->sweep.plugin.name;
    if (spaces_.empty())
      planned.warnings.push_back(fmt::format("plugin {} has no CPU variant, so it is left out", plugin));
    for (const ValueId variant : without_block_) {
      planned.warnings.push_back(fmt::format(
          "{} {} has no points: every block in the sweep has more dimensions than this variant supports",
          plugin, planned.plan.pool->text(variant)));
    }
    Strings causes;
    for (const Filter& filter : filters_) {
      if (filter.removed != 0)
        causes.push_back(fmt::format("{} removes {}", filter.rule->label, filter.removed));
    }
    if (admission_.kept() == 0 && !spaces_.empty())
      refuse(sweep_->where, "no point is left of {}: {}", counted(tried_, "combination"), join(causes, "; "));
    note_rules_on_blocks(planned);
    if (is_search()) return;

    planned.combinations += tried_;
    planned.untried += std::min(size_ - tried_, UINT64_MAX / 2 - planned.untried);
    if (tried_ != 0)
      planned.valid +=
          static_cast<double>(admission_.kept()) * static_cast<double>(size_) / static_cast<double>(tried_);
    for (const Filter& filter : filters_) {
      const Rule& rule = *filter.rule;
      if (filter.removed != 0 || rule.where) count_removal(planned, rule, filter.removed);
    }
    if (admission_.repeats() != 0)
      planned.removals.push_back({"equal to another point", admission_.repeats()});
  }

  bool is_search() const { return sweep_->sweep.search.has_value(); }
  const std::vector<Filter>& filters() const { return filters_; }

 private:
  static std::string name_of(const Rule& rule) {
    return rule.where ? fmt::format("{} (line {})", rule.label, rule.where->line) : rule.label;
  }

  void note_rules_on_blocks(Planned& planned) const {
    Strings variants;
    for (const Space& space : spaces_) {
      const Variant& variant = sweep_->sweep.plugin.variant(planned.plan.pool->text(space.variant()));
      if (variant.on_gpu && variant.block_dimensions == 0) add_missing(variants, {variant.name});
    }
    for (const Rule& rule : sweep_->rules) {
      if (variants.empty() || !rule.where || contains(rule.columns, "variant") ||
          std::ranges::find_first_of(rule.columns, block_columns) == rule.columns.end())
        continue;
      add_missing(planned.notes, {fmt::format("{} does not apply where the variant chooses its own block: {}",
                                              name_of(rule), join(variants))});
    }
  }

  static void count_removal(Planned& planned, const Rule& rule, std::uint64_t count) {
    const std::string reason = name_of(rule);
    const auto known = std::ranges::find(planned.removals, reason, &Planned::Removal::reason);
    (known != planned.removals.end() ? *known : planned.removals.emplace_back(reason, 0)).count += count;
  }

  Space::Visit candidate_of(std::uint32_t space) {
    return [this, space](std::span<const ValueId> point, std::uint64_t number) {
      admission_.add(point, spaces_[space].variant(),
                     {index_, space, number, spaces_[space].problem_order(number)});
    };
  }

  // The first valid points of a random order of all combinations are a uniform sample of the valid ones.
  void draw(const Sample& sample) {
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

  const SweepDefinition* sweep_;
  std::uint32_t index_;
  bool may_be_short_;  // The count of a sample was chosen for other axes, as when the CPU stands in for the
                       // GPU.
  std::vector<Filter> filters_;
  Admission admission_;
  std::vector<Space> spaces_;
  std::vector<ValueId> without_block_;  // The variants that take none of the sweep's blocks.
  std::uint64_t size_ = 0, tried_ = 0;
};

void check_size(const SweepFile& file, const std::deque<Expansion>& expansions) {
  std::uint64_t walked = 0;
  for (std::size_t i = 0; i < expansions.size(); ++i) {
    const SweepDefinition& sweep = file.sweeps[i];
    if (expansions[i].size() > max_sampled_combinations)
      refuse(sweep.where, "more than 10^18 combinations; narrow an axis");
    walked += sweep.sample ? 0 : expansions[i].size();
    if (walked > max_combinations) {
      refuse(sweep.where,
             "{} combinations before rules, and the limit is 10^8; narrow an axis, or take a `sample`",
             walked);
    }
  }
}

// An entry that several sweeps take as their default need only match in one.
void warn_of_idle_excludes(const std::deque<Expansion>& expansions, Planned& planned) {
  std::map<std::pair<int, int>, std::pair<const Rule*, std::uint64_t>> totals;
  for (const Expansion& expansion : expansions) {
    for (const Filter& filter : expansion.filters()) {
      if (!std::holds_alternative<Rule::Exclusion>(filter.rule->test)) continue;
      auto& [rule, removed] = totals[{filter.rule->where->line, filter.rule->where->column}];
      rule = filter.rule;
      removed += expansion.is_search() ? 1 : filter.removed;  // A search meets its points only later.
    }
  }
  for (const auto& [place, total] : totals) {
    if (total.second == 0)
      planned.warnings.push_back(
          fmt::format("{}: {} matches no point", total.first->where->text(), total.first->label));
  }
}

void expand(const SweepFile& file, const PlanOptions& options, Plugins& plugins, Planned& planned,
            Mistakes& mistakes) {
  Plan& plan = planned.plan;
  plan.description = file.description;
  plan.columns = columns_of(file.sweeps);
  for (const SweepDefinition& sweep : file.sweeps) plan.sweeps.push_back(sweep.sweep);

  Collector collector(file, plan);
  std::deque<Expansion> expansions;
  for (std::uint32_t i = 0; i < file.sweeps.size(); ++i)
    expansions.emplace_back(file, i, options, plan, plugins, collector);
  check_size(file, expansions);
  for (Expansion& expansion : expansions) {
    mistakes.attempt([&] {
      expansion.run();
      expansion.report(planned);
    });
    if (collector.size() > max_points) break;
  }
  mistakes.throw_if_any();
  if (collector.size() == 0 && options.gpu_is_missing)
    throw MachineError("there is no GPU, and no plugin here has a CPU variant to run instead");
  if (collector.size() == 0)
    refuse(file.sweeps[0].where, "no plugin here has a CPU variant, so nothing can run without a GPU");
  if (!options.cpu_only && !options.awkward) warn_of_idle_excludes(expansions, planned);
  collector.finish();
}

// For a merge, a shard is recorded as a stretch of the points that the plan will have in the end.
Shard in_points(const Shard& shard, const Plan& plan) {
  std::vector<std::size_t> points;
  for (std::size_t i = 0; i < plan.size(); ++i) points.push_back(plan.sweep_of(i).search ? 0 : 1);
  for (SearchSpaces spaces(plan); SearchSpace & space : spaces.all())
    points[space.entries()[0]] = space.quota();
  const auto sum = [&](std::size_t first, std::size_t count) {
    const std::span part = std::span(points).subspan(first, count);
    return std::accumulate(part.begin(), part.end(), std::size_t{0});
  };
  return {shard.index, shard.count, sum(0, shard.first), sum(shard.first, shard.points), sum(0, plan.size())};
}

}  // namespace

Planned plan_sweep(const std::filesystem::path& file, std::string_view text, const PlanOptions& options,
                   Plugins& plugins) {
  Planned planned;
  Documents documents;
  Mistakes mistakes;
  mistakes.attempt([&] {
    planned.plan.text = {file, std::string(text), options.sets, options.cpu_only};
    SweepFile sweeps =
        read_sweep_file(planned.plan.text, documents,
                        {file.parent_path(), {}, &plugins, *planned.plan.pool, mistakes, planned.warnings});
    mistakes.throw_if_any();
    for (SweepDefinition& sweep : sweeps.sweeps) {
      if (options.awkward) sweep = with_awkward_values(std::move(sweep), *planned.plan.pool);
      if (!tie_chunks_to_memory(sweep, *planned.plan.pool) && !options.awkward)
        planned.warnings.push_back(
            fmt::format("{}: chunks has no effect without `memory: pipelined`", sweep.where.text()));
      if (sweep.sweep.plugin.divider() == nullptr && asks_for_pipelining(sweep, *planned.plan.pool))
        planned.warnings.push_back(
            fmt::format("{}: {} does not say how its buffers divide, so its pipelined points will be skipped",
                        sweep.where.text(), sweep.sweep.plugin.name));
    }
    expand(sweeps, options, plugins, planned, mistakes);
    if (planned.plan.has_search()) SearchSpaces(planned.plan).require_searchable();
  });
  mistakes.throw_if_any();
  if (const std::size_t dropped = options.awkward ? drop_large_problems(planned.plan) : 0) {
    if (planned.plan.size() == 0)
      throw InputError("each problem is over 256 MiB; give smaller values with --set");
    planned.warnings.push_back(
        fmt::format("leaving out {} of over 256 MiB; `run` checks any size", counted(dropped, "point")));
  }
  if (options.shard) {
    const Shard shard = Shards(planned.plan, options.shard->count)[options.shard->index];
    planned.shard = planned.plan.has_search() ? in_points(shard, planned.plan) : shard;
    planned.plan = shard_of(planned.plan, shard);
  }
  return planned;
}

}  // namespace warpsweep
