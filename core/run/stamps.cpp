#include "run/stamps.hpp"

#include "model/hash.hpp"
#include "system/host.hpp"

namespace warpsweep {

Stamps::Stamps(const Plan& plan, Builds& builds, std::optional<Target> target)
    : plan_(&plan), builds_(&builds), target_(std::move(target)), cpu_(cpu_model()) {}

Stamp Stamps::of(std::size_t index, const Point& point) {
  const Sweep& sweep = plan_->sweep_of(index);
  Stamp stamp{.point = point.hash(),
              .problem = problem_hash(index, point),
              .build = builds_->hash({&sweep.source, defines_of(point)}),
              .measure = sweep.settings.text(),
              .device = cpu_,
              .driver = ""};
  if (sweep.plugin.variant(point["variant"]).on_gpu) {
    stamp.device = target_ ? target_->gpu.name : "";
    stamp.driver = target_ ? target_->driver : "";
  }
  return stamp;
}

const std::string& Stamps::problem_hash(std::size_t index, const Point& point) {
  const std::uint32_t problem = plan_->entries[index].problem;
  if (latest_problem_ == problem) return latest_problem_hash_;

  const Descriptor& plugin = plan_->sweep_of(index).plugin;
  Hash hash;
  hash.add(plugin.name);
  for (const auto& [column, value] : point.cells) {
    if (!plugin.decides_answer(column)) continue;
    const Parameter* parameter = plugin.parameter_in(column);
    const bool is_file = parameter != nullptr && parameter->kind == Kind::file;
    if (is_file && !file_hashes_.contains(value)) file_hashes_[value] = hash_file(plan_->folder / value);
    hash.add(column).add(is_file ? file_hashes_[value] : value);
  }
  latest_problem_ = problem;
  return latest_problem_hash_ = hash.text('q');
}

}  // namespace warpsweep
