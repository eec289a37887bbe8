#include "model/cost.hpp"

#include <algorithm>

namespace warpsweep {
namespace {

// Bytes and operations a second, of the order of a data-centre GPU and its host.
constexpr double device_rate = 2e12, link_rate = 4e10, host_rate = 5e10, setup_rate = 4e9;
constexpr double gpu_operation_rate = 2e13, cpu_operation_rate = 1e11;
constexpr double least_series_seconds = 0.006, usual_samples = 18, fewest_samples = 4;

double series_seconds(double launch_seconds, const Settings& settings) {
  if (settings.samples != 0)
    return 2e-4 + static_cast<double>(settings.samples + 1) * (launch_seconds + 2e-5);
  const double bounded = std::min(usual_samples * launch_seconds, settings.max_time);
  return least_series_seconds + std::max(bounded, fewest_samples * launch_seconds);
}

}  // namespace

Costs estimate_costs(const Plan& plan) {
  Costs costs;
  for (const ProblemFacts& problem : plan.problems) {
    costs.problems.push_back(problem.skip_reason.empty() ? problem.bytes / setup_rate : 0);
  }
  const std::size_t memory_column = plan.position_of("memory");
  const Code zero_copy = plan.pool->add("zero-copy");
  for (std::size_t i = 0; i < plan.size(); ++i) {
    const ProblemFacts& problem = plan.problem_of(i);
    const Code memory = plan.codes_of(i)[memory_column];
    const bool on_cpu = memory == no_value;
    const double gpu_rate = memory == zero_copy ? link_rate : device_rate;
    const double launch = std::max(problem.bytes / (on_cpu ? host_rate : gpu_rate),
                                   problem.operations / (on_cpu ? cpu_operation_rate : gpu_operation_rate));
    costs.points.push_back(
        series_seconds(problem.skip_reason.empty() ? launch : 0, plan.sweep_of(i).settings));
  }
  return costs;
}

}  // namespace warpsweep
