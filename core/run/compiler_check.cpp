#include "run/compiler_check.hpp"

namespace warpsweep {

CompilerCheck::CompilerCheck(const Plan& plan, Builds& builds, Notice notice)
    : plan_(&plan), builds_(&builds), comparison_(builds, std::move(notice)) {
  for (const Sweep& sweep : plan.sweeps) applies_ = comparison_.applies_to(sweep.source) || applies_;
}

void CompilerCheck::follow(JobSource& source, const Rows& stored) {
  std::set<std::string_view> seen;
  std::set<const PluginSource*> followed;
  for (const Row& row : stored) {
    if (!applies_ || !seen.insert(row["build"]).second) continue;
    const std::optional<Job> job = source.job_of(row);
    if (!job || !comparison_.applies_to(job->sweep->source) || followed.contains(&job->sweep->source))
      continue;
    Build build = build_of(*job);
    if (const std::string own = builds_->hash(build);
        own == row["build"] || code_part(own) != code_part(row["build"]))
      continue;
    const PluginSource forced = with_nvcc(*build.source);
    build.source = &forced;
    if (builds_->hash(build) == row["build"]) builds_->use_nvcc(**followed.insert(&job->sweep->source).first);
  }
}

void CompilerCheck::add_reused(JobSource& source, const Rows& stored,
                               const std::vector<std::size_t>& reused) {
  if (!applies_) return;
  for (const std::size_t i : reused) takes_the_lead(stored[i], &stored[i]);
  std::vector<Job> leading;
  for (auto& [contest, leader] : leaders_) {
    if (std::optional<Job> job = source.job_of(*std::exchange(leader.stored, nullptr)))
      leading.push_back(std::move(*job));
  }
  comparison_.start(builds_of(leading));
}

void CompilerCheck::add_upcoming(std::span<const Job> jobs) {
  constexpr std::size_t max_values = 4;  // Of one axis.
  std::vector<Build> builds;
  for (const Job& job : jobs) {
    const PluginSource& source = job.sweep->source;
    const DeclaredVariant* variant = applies_ && job.skip_reason.empty()
                                         ? find_named(source.declaration.variants, job.point["variant"])
                                         : nullptr;
    if (variant == nullptr || !comparison_.applies_to(source)) continue;
    bool is_new = false;
    for (const auto& [column, value] : job.point.cells) {
      NameSet& covered = values_[fmt::format("{} {} {}", job.point["plugin"], variant->name, column)];
      if (column == "variant" && covered.empty()) builds.push_back(default_build(source, *variant));
      is_new = (covered.size() < max_values && covered.insert(value).second) || is_new;
    }
    if (is_new) builds.push_back(build_of(job));
  }
  comparison_.start(builds);
}

// A point may also be wrong only because of its compiler.
void CompilerCheck::add_finished(const Job& job, const Row& row) {
  if (!applies_ || !comparison_.applies_to(job.sweep->source)) return;
  const bool is_first_fault =
      is_bad(row.status()) &&
      values_[fmt::format("{} {}", row["plugin"], row["variant"])].emplace(row["status"]).second;
  if (takes_the_lead(row, nullptr) || is_first_fault) comparison_.start({build_of(job)});
}

void CompilerCheck::add_winner(const Job& job) {
  if (applies_ && comparison_.applies_to(job.sweep->source)) comparison_.start({build_of(job)});
}

std::map<std::string, std::size_t> CompilerCheck::equal_builds() {
  std::map<std::string, std::size_t> counts;
  for (const Sweep& sweep : plan_->sweeps) {
    if (!sweep.source.declaration.variants.empty() &&
        builds_->compiler_name(sweep.source).starts_with("NVRTC"))
      counts[sweep.plugin.name] += comparison_.equal_builds(sweep.source);
  }
  return counts;
}

// Each variant and memory mode has contests of its own here, so that a winner by any grouping is among the
// leaders.
bool CompilerCheck::takes_the_lead(const Row& row, const Row* stored) {
  bool leads = false;
  for (const By by : {By::kernel, By::total, By::energy}) {
    const std::optional<double> cost = is_timed(row.status()) ? row.cost(by) : std::nullopt;
    if (!cost) continue;
    const std::string contest = fmt::format("{} {} {} {} {} {}", row["problem"], row["variant"],
                                            row["memory"], row["cache"], name_of(by), row["timing"]);
    const auto [leader, is_first] = leaders_.try_emplace(contest, *cost);
    if (!is_first && *cost >= leader->second.cost) continue;
    leader->second = {*cost, stored};
    leads = true;
  }
  return leads;
}

}  // namespace warpsweep
