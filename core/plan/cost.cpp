#include "plan/cost.hpp"

#include <algorithm>
#include <set>
#include <utility>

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
  for (std::size_t i = plan.columns.size() - 1; define_prefix.starts(plan.columns[i]); --i)
    defines.push_back(plan.values_of(index)[i]);
  return defines;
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
      costs.push_back({point_overhead, point_overhead});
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
    const Time own = plan.sweep_of(index).search
                         ? searching(plan.sweep_of(index), launches(problem, memory, settings))
                         : launches(problem, memory, settings);
    Cost& cost = costs.emplace_back(own, own);
    const auto add = [&](Time shared, bool is_new) {
      cost.first += shared;
      if (is_new) cost.next += shared;
    };
    add(time_of(problem.bytes / set_up_rate), new_problem);
    add(transfers(problem, memory, settings), new_mode);
    if (!compiled) continue;
    const bool is_new = builds.insert(defines).second;
    const Time build = compiling(plan.sweep_of(index));
    add(build, is_new);
    if (is_new) cost.compiling = build;
  }
  return costs;
}

}  // namespace warpsweep
