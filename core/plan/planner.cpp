#include "plan/planner.hpp"

#include "plan/expansion.hpp"
#include "plan/search_spaces.hpp"
#include "plan/shards.hpp"
#include "sweep/reader.hpp"

namespace warpsweep {
namespace {

std::string name_of(const Rule& rule) {
  return rule.where ? fmt::format("{} (line {})", rule.label, rule.where->line) : rule.label;
}

void note_rules_on_blocks(const Expansion& expansion, Planned& planned) {
  const Sweep& sweep = expansion.sweep();
  Strings variants;
  for (const Space& space : expansion.spaces()) {
    const Variant& variant = sweep.plugin.variant(planned.plan.pool->text(space.variant()));
    if (variant.on_gpu && variant.block_dimensions == 0) add_missing(variants, {variant.name});
  }
  for (const Rule& rule : sweep.rules) {
    if (variants.empty() || !rule.where || contains(rule.columns, "variant") ||
        std::ranges::find_first_of(rule.columns, block_columns) == rule.columns.end())
      continue;
    add_missing(planned.notes, {fmt::format("{} does not apply where the variant chooses its own block: {}",
                                            name_of(rule), join(variants))});
  }
}

void count_removal(Planned& planned, const Rule& rule, std::uint64_t count) {
  const std::string reason = name_of(rule);
  const auto known = std::ranges::find(planned.removals, reason, &Planned::Removal::reason);
  (known != planned.removals.end() ? *known : planned.removals.emplace_back(reason, 0)).count += count;
}

// Adds what the rules have removed, and what the user may not have meant.
void report(const Expansion& expansion, Planned& planned) {
  const Sweep& sweep = expansion.sweep();
  const std::uint64_t tried = expansion.tried();
  const std::string& plugin = sweep.plugin.name;
  if (expansion.spaces().empty())
    planned.warnings.push_back(fmt::format("plugin {} has no CPU variant, so it is left out", plugin));
  for (const ValueId variant : expansion.without_block())
    planned.warnings.push_back(fmt::format(
        "{} {} has no points: every block in the sweep has more dimensions than this variant supports",
        plugin, planned.plan.pool->text(variant)));
  Strings causes;
  for (const Filter& filter : expansion.filters()) {
    if (filter.removed != 0)
      causes.push_back(fmt::format("{} removes {}", filter.rule->label, filter.removed));
  }
  if (expansion.admission().kept() == 0 && !expansion.spaces().empty())
    refuse(sweep.axes.where, "no point is left of {}: {}", counted(tried, "combination"), join(causes, "; "));
  note_rules_on_blocks(expansion, planned);
  if (sweep.search) return;

  planned.combinations += tried;
  planned.untried += std::min(expansion.size() - tried, UINT64_MAX / 2 - planned.untried);
  if (tried != 0)
    planned.valid += static_cast<double>(expansion.admission().kept()) *
                     static_cast<double>(expansion.size()) / static_cast<double>(tried);
  for (const Filter& filter : expansion.filters()) {
    const Rule& rule = *filter.rule;
    if (filter.removed != 0 || rule.where) count_removal(planned, rule, filter.removed);
  }
  if (expansion.admission().repeats() != 0)
    planned.removals.push_back({"equal to another point", expansion.admission().repeats()});
}

void check_size(const std::deque<Expansion>& expansions) {
  std::uint64_t walked = 0;
  for (const Expansion& expansion : expansions) {
    const Sweep& sweep = expansion.sweep();
    if (expansion.size() > max_sampled_combinations)
      refuse(sweep.axes.where, "more than 10^18 combinations; narrow an axis");
    walked += sweep.sample ? 0 : expansion.size();
    if (walked > max_combinations)
      refuse(sweep.axes.where,
             "{} combinations before rules, and the limit is 10^8; narrow an axis, or take a `sample`",
             walked);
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
      removed += expansion.sweep().search ? 1 : filter.removed;  // A search meets its points only later.
    }
  }
  for (const auto& [place, total] : totals) {
    if (total.second == 0)
      planned.warnings.push_back(
          fmt::format("{}: {} matches no point", total.first->where->text(), total.first->label));
  }
}

void warn_of_large_blocks(Planned& planned) {
  const Plan& plan = planned.plan;
  const std::size_t x = plan.position_of(block_columns[0]);
  std::vector<std::size_t> large;
  for (std::size_t i = 0; i < plan.size(); ++i) {
    const auto extents = plan.values_of(i).subspan(x, block_columns.size());
    if (extents[0] != no_value && !plan.sweep_of(i).search &&
        extents[0] * extents[1] * extents[2] > max_block_threads)
      large.push_back(i);
  }
  if (!large.empty())
    planned.warnings.push_back(fmt::format(
        "block {} has more than the {} threads that a GPU allows; {} with such a block will be skipped",
        to_string(plan.point(large[0]).block()), max_block_threads, counted(large.size(), "point")));
}

void adapt(Sweep& sweep, const PlanOptions& options, Planned& planned) {
  ValuePool& pool = *planned.plan.pool;
  const auto warn = [&](const std::string& text) {
    planned.warnings.push_back(sweep.axes.where.text() + ": " + text);
  };
  if (options.awkward) sweep = with_awkward_values(std::move(sweep), pool);
  if (!sweep.axes.tie_chunks_to_memory(pool) && !options.awkward)
    warn("chunks has no effect without `memory: pipelined`");
  if (sweep.plugin.divider() == nullptr && sweep.axes.asks_for_pipelining(pool))
    warn(sweep.plugin.name + " does not say how its buffers divide, so its pipelined points will be skipped");
}

void expand(const PlanOptions& options, Plugins& plugins, Planned& planned, Mistakes& mistakes) {
  Plan& plan = planned.plan;
  plan.columns = columns_of(plan.sweeps);
  Collector collector(plan);
  std::deque<Expansion> expansions;
  for (std::uint32_t i = 0; i < plan.sweeps.size(); ++i) expansions.emplace_back(plan, i, plugins, collector);
  check_size(expansions);
  for (Expansion& expansion : expansions) {
    mistakes.attempt([&] {
      expansion.run();
      report(expansion, planned);
    });
    if (collector.size() > max_points) break;
  }
  mistakes.throw_if_any();
  if (collector.size() == 0 && options.gpu_is_missing)
    throw MachineError("there is no GPU, and no plugin here has a CPU variant to run instead");
  if (collector.size() == 0)
    refuse(plan.sweeps[0].axes.where, "no plugin here has a CPU variant, so nothing can run without a GPU");
  if (!options.cpu_only && !options.awkward) warn_of_idle_excludes(expansions, planned);
  collector.finish();
  if (!options.awkward) warn_of_large_blocks(planned);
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
  Planned planned{{.file = file, .cpu_only = options.cpu_only}};
  Mistakes mistakes;
  mistakes.attempt([&] {
    auto [description, sweeps] = read_sweep_file(
        file, text, options.sets,
        {file.parent_path(), plugins, *planned.plan.pool, mistakes, planned.warnings, options.relocation});
    mistakes.throw_if_any();
    planned.plan.description = std::move(description);
    planned.plan.sweeps = std::move(sweeps);
    for (Sweep& sweep : planned.plan.sweeps) adapt(sweep, options, planned);
    expand(options, plugins, planned, mistakes);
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
