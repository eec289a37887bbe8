#include "run/stamps.hpp"

#include "model/hash.hpp"
#include "system/host.hpp"

namespace warpsweep {

Stamps::Stamps(const Plan& plan, Builds& builds, std::optional<Target> target)
    : plan_(&plan), builds_(&builds), target_(std::move(target)), cpu_(cpu_model()) {}

Stamp Stamps::of(std::size_t index, const Point& point) {
  Stamp stamp = anywhere(index, point);
  const bool on_gpu = plan_->sweep_of(index).plugin.variant(point["variant"]).on_gpu;
  stamp.device = on_gpu ? target_->gpu.name : cpu_;
  if (on_gpu) stamp.driver = target_->driver;
  return stamp;
}

Stamp Stamps::anywhere(std::size_t index, const Point& point) {
  const Sweep& sweep = plan_->sweep_of(index);
  return {.point = point.hash(),
          .problem = problem_hash(index, point),
          .build = builds_->hash({&sweep.source, defines_of(point)}),
          .measure = sweep.settings.text()};
}

std::string Stamps::fingerprint(std::size_t first, std::size_t count) {
  Hash hash;
  for (std::size_t index = first; index < first + count; ++index) {
    const Stamp stamp = anywhere(index, plan_->point(index));
    hash.add(stamp.problem).add(code_part(stamp.build));
  }
  return hash.text('f');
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
