#include "diff/pairing.hpp"

#include "analysis/best.hpp"
#include "run/plan_source.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t leaders_of_a_search = 3;
constexpr std::uint64_t samples_a_turn = 3;  // The turns themselves are the samples of a verdict.

std::vector<Job> listed_jobs(const Plan& plan) {
  const PlanSource source(plan, Purpose::duel, false);
  return each_of(source.pending(), [&](std::size_t index) { return source.job_at(index); });
}

std::vector<Job> leading_jobs(const Plan& plan, const Rows& rows, Builds& builds) {
  std::vector<Job> jobs;
  if (!plan.has_search()) return jobs;
  SweepSource source(plan, builds);
  std::set<std::string_view> seen;
  for (const Contest& contest : find_best(rows)) {
    for (const std::size_t place : leading_places(contest, leaders_of_a_search)) {
      const Row& row = *contest.ranks[place].row;
      std::optional<Job> job = source.listed.job_of(row) ? std::nullopt : source.searches.job_of(row);
      if (job && seen.insert(row["point"]).second) jobs.push_back(std::move(*job));
    }
  }
  if (jobs.empty())
    throw InputError("the results file has no timed row of this sweep's search; run the sweep first");
  return jobs;
}

// A point without its configuration.
std::string task_of(const Job& job) {
  std::string text;
  for (const auto& [column, value] : job.point.cells) {
    const bool is_configuration =
        job.sweep->plugin.tunes(column) && column != "variant" && !column.starts_with("memory");
    if (!is_configuration && column != "plugin") text += fmt::format("{}={}\n", column, value);
  }
  return text;
}

// The jobs that the other sweep lacks, by their tasks.
std::multimap<std::string, const Job*> unmatched(const std::vector<Job>& jobs,
                                                 const std::vector<Job>& others) {
  const Strings hashes = each_of(others, [](const Job& each) { return each.point.hash(); });
  const NameSet known(hashes.begin(), hashes.end());
  std::multimap<std::string, const Job*> found;
  for (const Job& job : jobs) {
    if (!known.contains(job.point.hash())) found.emplace(task_of(job), &job);
  }
  return found;
}

// A plugin takes its name from its file, so it may have been renamed.
const Sweep* sweep_with_variant(const Plan& plan, const Point& point) {
  const auto is_named = [&](const Sweep& sweep) { return sweep.plugin.name == point["plugin"]; };
  const bool has_one_plugin = std::ranges::all_of(
      plan.sweeps, [&](const Sweep& sweep) { return sweep.plugin.name == plan.sweeps[0].plugin.name; });
  return find_where(plan.sweeps, [&](const Sweep& sweep) {
    return (has_one_plugin || is_named(sweep)) &&
           find_named(sweep.plugin.variants, point["variant"]) != nullptr;
  });
}

}  // namespace

Pairing::Pairing(const Plan& old_plan, const Plan& new_plan, const Rows& searched, Builds& builds)
    : old_plan_(&old_plan), new_plan_(&new_plan) {
  const std::vector<Job> old_jobs = listed_jobs(old_plan), new_jobs = listed_jobs(new_plan);
  std::unordered_map<std::string, const Job*> old_of_point;
  for (const Job& job : old_jobs) old_of_point.emplace(job.point.hash(), &job);
  const auto gone = unmatched(old_jobs, new_jobs), come = unmatched(new_jobs, old_jobs);
  for (const Job& job : new_jobs) {
    const std::string task = task_of(job);
    if (const auto same = old_of_point.find(job.point.hash()); same != old_of_point.end()) {
      add(*same->second, job);
    } else {
      add(gone.count(task) == 1 && come.count(task) == 1 ? *gone.find(task)->second : on_old_code(job), job);
    }
  }
  for (const Job& job : leading_jobs(new_plan, searched, builds)) add(on_old_code(job), job);
  for (const Job& job : old_jobs) {
    if (sweep_with_variant(new_plan, job.point) == nullptr) add(job, std::nullopt);
  }
}

// What only the old code has gets its default, and what it lacks is left out.
std::optional<Job> Pairing::on_old_code(const Job& job) const {
  const Sweep* sweep = sweep_with_variant(*old_plan_, job.point);
  if (sweep == nullptr) return std::nullopt;
  const Descriptor& plugin = sweep->plugin;
  const Variant& variant = plugin.variant(job.point["variant"]);
  if (variant.on_gpu != job.sweep->plugin.variant(variant.name).on_gpu) return std::nullopt;
  Point point = job.point;
  point.cells["plugin"] = plugin.name;
  std::erase_if(point.cells, [&](const auto& each) {
    return parameter_prefix.starts(each.first) && plugin.parameter_in(each.first) == nullptr;
  });
  point.cells.insert(variant.tuning.begin(), variant.tuning.end());
  for (const Parameter& parameter : plugin.parameters) {
    if (!parameter.default_value.empty() && job.sweep->plugin.parameter_in(parameter.column()) == nullptr)
      point.cells.emplace(parameter.column(), parameter.default_value);
  }
  if (point["block.x"].empty() && variant.on_gpu && variant.block_dimensions != 0)
    point.set_block(variant.block);
  return Job{sweep, std::move(point)};
}

void Pairing::add(std::optional<Job> before, std::optional<Job> after) {
  const Settings& settings = (after ? after : before)->sweep->settings;
  if (before) before = for_a_duel(*before, settings, true);
  if (after) after = for_a_duel(*after, settings, false);
  pairs_.push_back({std::move(before), std::move(after)});
}

// A declared variant of a sweep without a reference is its own, so that its old outputs are what is expected.
Job Pairing::for_a_duel(Job job, const Settings& settings, bool needs_reference) {
  const Sweep& usual = *job.sweep;
  const bool is_own_reference = needs_reference && !usual.plugin.checks && usual.source.library() == nullptr;
  const std::string reference(is_own_reference ? job.point["variant"] : "");
  const auto [own, is_new] =
      sweeps_.try_emplace({&usual, &settings, reference}, Sweep{usual.source, usual.plugin, settings});
  Sweep& sweep = own->second;
  if (is_new && is_own_reference) {
    Declaration& declaration = sweep.source.declaration;
    declaration.reference = reference;
    declaration.hash = Hash().add(declaration.hash).add(reference).text('d');
  }
  sweep.settings.samples = samples_a_turn;
  sweep.settings.transfers = false;
  job.sweep = &sweep;
  return job;
}

}  // namespace warpsweep
