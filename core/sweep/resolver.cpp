#include "sweep/resolver.hpp"

#include <algorithm>
#include <iterator>

namespace warpsweep {
namespace {

std::vector<std::size_t> problem_parameters(const Descriptor& plugin) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < plugin.parameters.size(); ++i) {
    if (!plugin.parameters[i].tuning && plugin.parameters[i].kind != Kind::define) indices.push_back(i);
  }
  return indices;
}

}  // namespace

Resolver::Resolver(const Sweep& sweep, const Plan& plan, Plugins& plugins)
    : sweep_(&sweep),
      plan_(&plan),
      plugins_(&plugins),
      parameters_(problem_parameters(sweep.plugin)),
      problems_(parameters_.size()),
      key_(parameters_.size()) {
  for (const std::size_t index : parameters_)
    positions_.push_back(plan.position_of(sweep.plugin.parameters[index].column()));
}

std::uint32_t Resolver::note(std::span<const ValueId> point) {
  for (std::size_t i = 0; i < key_.size(); ++i) key_[i] = point[positions_[i]];
  return problems_.add(key_).first;
}

void Resolver::ask() {
  std::vector<Values> questions;
  for (auto problem = static_cast<std::uint32_t>(resolutions_.size()); problem < problems_.size();
       ++problem) {
    Values& values = questions.emplace_back(sweep_->plugin.parameters.size());
    for (std::size_t i = 0; i < parameters_.size(); ++i)
      values[parameters_[i]] = plan_->pool->spell(problems_[problem][i]);
  }
  if (questions.empty()) return;
  std::vector<Resolution> answers = plugins_->resolve(sweep_->source, plan_->folder, std::move(questions));
  std::ranges::move(answers, std::back_inserter(resolutions_));
}

const Resolution& Resolver::apply(std::uint32_t problem, std::span<ValueId> point) const {
  const Resolution& resolution = resolutions_.at(problem);
  for (std::size_t i = 0; i < parameters_.size() && !resolution.derived.empty(); ++i) {
    const Parameter& parameter = sweep_->plugin.parameters[parameters_[i]];
    if (parameter.derived)
      point[positions_[i]] = plan_->pool->encode(parameter.kind, resolution.derived[parameters_[i]]);
  }
  return resolution;
}

}  // namespace warpsweep
