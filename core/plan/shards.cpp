#include "plan/shards.hpp"

#include <cmath>

namespace warpsweep {
namespace {

using namespace std::chrono_literals;
using Time = std::chrono::microseconds;

// Bytes and operations a microsecond, of the order of a data-centre GPU and its host.
constexpr double device_rate = 2e6, link_rate = 4e4, pageable_rate = 8e3, host_rate = 5e4, set_up_rate = 4e3;
constexpr double gpu_operation_rate = 2e7, cpu_operation_rate = 1e5;
constexpr int usual_samples = 18, min_samples = 4, counter_passes = 12;
constexpr Time min_series_time = 6ms, sample_overhead = 20us, point_overhead = 200us;
constexpr Time pass_overhead = 30ms, energy_window = 550ms;

// Bounded, so that a million of them add up without overflow.
Time time_of(double microseconds) { return Time(static_cast<Time::rep>(std::min(microseconds, 1e11))); }

Time series(Time sample, const Settings& settings) {
  if (settings.samples != 0) {
    const auto each = static_cast<double>((sample + sample_overhead).count());
    return point_overhead + time_of(static_cast<double>(settings.samples + 1) * each);
  }
  const Time bounded = std::min(usual_samples * sample, time_of(settings.max_time * 1e6));
  return min_series_time + std::max(bounded, min_samples * sample);
}

// `memory` is empty for a CPU variant.
Time launches(const ProblemFacts& problem, std::string_view memory, const Settings& settings) {
  const double byte_rate = memory.empty() ? host_rate : memory == "zero-copy" ? link_rate : device_rate;
  const double operation_rate = memory.empty() ? cpu_operation_rate : gpu_operation_rate;
  const Time launch = time_of(std::max(problem.bytes / byte_rate, problem.operations / operation_rate));
  Time time = series(launch, settings);
  if (settings.counters && !memory.empty()) time += counter_passes * (pass_overhead + launch);
  if (settings.energy && !memory.empty()) time += energy_window + launch;
  return time;
}

Time transfers(const ProblemFacts& problem, std::string_view memory, const Settings& settings) {
  if (!settings.transfers || memory.empty() || memory == "zero-copy") return {};
  return 2 * series(time_of(problem.bytes / 2 / (memory == "global" ? pageable_rate : link_rate)), settings);
}

Time compiling(const Sweep& sweep) {
  const Code* code = sweep.source.defined_code();
  return code != nullptr ? code->compile_time.value_or(0ms) : 0ms;
}

Time searching(const Sweep& sweep, Time each_point) {
  each_point += compiling(sweep);
  const Time by_points =
                 time_of(static_cast<double>(sweep.search->points) * static_cast<double>(each_point.count())),
             by_time = time_of(sweep.search->seconds * 1e6);
  return by_points == Time() || by_time == Time() ? by_points + by_time : std::min(by_points, by_time);
}

std::vector<ValueId> defines_in(const Plan& plan, std::size_t index) {
  std::vector<ValueId> defines;  // Their columns come last.
  for (std::size_t i = plan.columns.size() - 1; is_build_column(plan.columns[i]); --i)
    defines.push_back(plan.values_of(index)[i]);
  return defines;
}

// The entries before which the plan may be cut, and its end.
std::vector<std::size_t> piece_starts(const Plan& plan) {
  std::vector<bool> is_searched(plan.problems.size());
  for (const Plan::Entry& entry : plan.entries) {
    if (plan.sweeps[entry.sweep].search) is_searched[entry.problem] = true;
  }
  std::vector<std::size_t> starts = indices(0, plan.size() + 1);
  std::erase_if(starts, [&](std::size_t at) {
    if (at == 0 || at == plan.size()) return false;
    return is_searched[plan.entries[at].problem] && plan.entries[at].problem == plan.entries[at - 1].problem;
  });
  return starts;
}

}  // namespace

std::vector<Cost> estimate_costs(const Plan& plan, std::span<const std::size_t> points) {
  const std::size_t memory_column = plan.position_of("memory");
  std::vector<Cost> costs;
  costs.reserve(points.size());
  const ProblemFacts* latest_problem = nullptr;
  ValueId latest_mode = no_value;
  std::set<std::vector<ValueId>> builds;  // Counted per problem, since each may fall to another shard.
  for (const std::size_t index : points) {
    const ProblemFacts& problem = plan.problem_of(index);
    if (!problem.skip_reason.empty()) {
      costs.push_back({point_overhead});
      continue;
    }
    const ValueId mode = plan.values_of(index)[memory_column];
    const bool new_problem = std::exchange(latest_problem, &problem) != &problem;
    const bool new_mode = std::exchange(latest_mode, mode) != mode || new_problem;
    if (new_problem) builds.clear();
    const std::vector<ValueId> defines = defines_in(plan, index);
    const bool compiled = std::ranges::any_of(defines, [](ValueId id) { return id != no_value; });

    const std::string_view memory = mode == no_value ? "" : plan.pool->text(mode);
    const Settings& settings = plan.sweep_of(index).settings;
    Cost& cost = costs.emplace_back(launches(problem, memory, settings));
    if (plan.sweep_of(index).search) cost.time = searching(plan.sweep_of(index), cost.time);
    if (new_problem) cost.time += time_of(problem.bytes / set_up_rate);
    if (new_mode) cost.time += transfers(problem, memory, settings);
    if (compiled && builds.insert(defines).second)
      cost.time += cost.compiling = compiling(plan.sweep_of(index));
  }
  return costs;
}

Shard parse_shard(std::string_view typed) {
  const std::size_t slash = std::min(typed.find('/'), typed.size());
  const auto index = parse<std::size_t>(trim(typed.substr(0, slash)));
  const auto count = parse<std::size_t>(trim(typed.substr(std::min(slash + 1, typed.size()))));
  if (!index || !count || *count == 0)
    throw InputError("--shard takes I/N, as in 0/8 for the first of eight; not {}", quote(typed));
  if (*index >= *count)
    throw InputError("there is no shard {0}/{1}: they count from 0, so the last is {2}/{1}", *index, *count,
                     *count - 1);
  return {.index = *index, .count = *count};
}

// The costs are only rough, so each cut simply aims at an even split of what is left.
Shards::Shards(const Plan& plan, std::size_t count) : count_(count), starts_{0} {
  constexpr double slack = 0.04;  // How far a shard may miss its share, so that problems stay whole.
  std::vector<double> before{0};
  for (const Cost& cost : estimate_costs(plan, indices(0, plan.size())))
    before.push_back(before.back() + static_cast<double>(cost.time.count()));
  const std::vector<std::size_t> places = piece_starts(plan);
  auto cut = places.begin();
  for (auto left =
           std::min(static_cast<std::ptrdiff_t>(std::min(count, plan.size())), std::ssize(places) - 1);
       left > 1; --left) {
    const double share = (before.back() - before[*cut]) / static_cast<double>(left),
                 aim = before[*cut] + share;
    // Each later shard keeps a piece.
    const auto first = cut + 1, last = places.end() - left;
    const auto beyond =
        std::partition_point(first, last, [&](std::size_t at) { return before[at] <= aim + slack * share; });
    cut = std::ranges::min_element(first, beyond + 1, {}, [&](std::size_t at) {
      const double miss = std::abs(before[at] - aim);
      return std::pair(miss > slack * share || plan.entries[at].problem == plan.entries[at - 1].problem,
                       miss);
    });
    starts_.push_back(*cut);
  }
  starts_.push_back(plan.size());
}

std::size_t Shards::most(const Plan& plan) { return piece_starts(plan).size() - 1; }

Shard Shards::operator[](std::size_t index) const {
  const auto start = [&](std::size_t shard) { return starts_[std::min(shard, starts_.size() - 1)]; };
  return {index, count_, start(index), start(index + 1) - start(index), starts_.back()};
}

}  // namespace warpsweep
