#include "run/auditor.hpp"

#include "analysis/doubts.hpp"
#include "analysis/footing.hpp"
#include "cover/workload.hpp"
#include "run/audit.hpp"
#include "run/cover_audits.hpp"

namespace warpsweep {
namespace {

// Starts the names of the contests by single times, which count only where a problem has times of two kinds.
constexpr std::string_view of_mixed_kinds = "mixed";

// By total time, a memory mode competes with its fastest kernel, unless the total is measured in one span.
// So the winners of any ranking are among those of each mode by these costs.
void for_each_contest(const Row& row, const std::function<void(std::string, double)>& visit) {
  if (!is_timed(row.status()) || row.is_outdated()) return;
  const auto enter = [&](std::string_view by, std::optional<double> cost) {
    if (cost)
      visit(fmt::format("{} {} {} {} {}", by, row["problem"], row["cache"], memory_mode(row), row["device"]),
            *cost);
  };
  enter(name_of(row.time_kind()), row.cost(By::kernel));
  if (row.has_measured_total()) enter(name_of(By::total), row.cost(By::total));
  enter(name_of(By::energy), row.cost(By::energy));
  if (row.on_gpu())
    enter(of_mixed_kinds, row.number(row["single_us"].empty() ? ColumnName("kernel_us") : "single_us"));
}

// The rows of each contest, as positions, from the fastest on. A problem's contests follow each other. CPU
// rows compete only where there is no GPU row. A row that the source has chosen is a contest of its own.
std::vector<std::vector<std::size_t>> rankings_of(const Rows& rows, const JobSource& source) {
  const auto gpu_times = gpu_time_kinds(rows);
  std::map<std::pair<std::string_view, std::string>, std::vector<std::pair<double, std::size_t>>> contests;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string_view problem = rows[i]["problem"];
    if (!rows[i].on_gpu() && gpu_times.contains(problem)) continue;
    if (source.has_chosen(rows[i])) contests[{problem, std::to_string(i)}].emplace_back(0, i);
    for_each_contest(rows[i], [&](std::string contest, double cost) {
      if (!contest.starts_with(of_mixed_kinds) || gpu_times.at(problem).size() > 1)
        contests[{problem, std::move(contest)}].emplace_back(cost, i);
    });
  }
  return each_of(contests | std::views::values, [](auto& ranked) {
    std::ranges::sort(ranked);
    return each_of(ranked, [](const auto& each) { return each.second; });
  });
}

bool takes_the_lead(const Row& row, const Row* best_so_far) {
  const By by = row.ranked_by(row.searched_by());
  if (!is_timed(row.status()) || best_so_far == nullptr) return is_timed(row.status());
  if (row.time_kind() == best_so_far->time_kind()) return row.cost(by) < best_so_far->cost(by);
  return with_single_time(row).cost(by) < with_single_time(*best_so_far).cost(by);
}

}  // namespace

void Auditor::enter(std::string_view problem) {
  if (problem == problem_) return;
  problem_ = problem;
  proven_variants_.clear();
  const auto contests = std::exchange(leaders_, {});
  std::set<TimeKind> gpu_times;
  for (const auto& [cost, leader] : contests | std::views::values) {
    if (leader->row.on_gpu()) gpu_times.insert(leader->row.time_kind());
  }
  for (const auto& [contest, lead] : contests) {
    const std::shared_ptr<Leader>& leader = lead.second;
    if (!leader->row["audit"].empty() || (!gpu_times.empty() && !leader->row.on_gpu()) ||
        !is_timed(leader->row.status()) || (contest.starts_with(of_mixed_kinds) && gpu_times.size() == 1))
      continue;
    leader->row = audited(leader->job, leader->row);
    if (!is_timed(leader->row.status())) source_->revise(leader->row);
  }
}

Row Auditor::add(const Job& job, const Row& row) {
  must_review_file_ = must_review_file_ || job.sweep->search || !row["actual"].empty();
  if (!job.sweep->settings.audit) return row;
  if (job.sweep->search) {
    // It would spend its budget round a wrong leader, so a variant must prove itself when it takes the lead.
    if (proven_variants_.contains(row["variant"]) || !takes_the_lead(row, source_->best_so_far())) return row;
    Row after = audited(job, row);
    if (is_timed(after.status())) proven_variants_.emplace(row["variant"]);
    return after;
  }
  std::shared_ptr<Leader> own;
  for_each_contest(row, [&](std::string contest, double cost) {
    auto& [least, leader] = leaders_[std::move(contest)];
    if (leader && least <= cost) return;
    if (!own) own = std::make_shared<Leader>(job, row);
    least = cost;
    leader = own;
  });
  return row;
}

Row Auditor::audited(const Job& job, const Row& row) {
  Row after = with_audit(row, run_->audit(job));
  // A reused row may be of a run without audits, whose settings would have it measured again.
  if (!is_timed(after.status())) after = after.with({{"measure", job.sweep->settings.text()}});
  run_->revise(row, after);
  // If the problems have different winners, a cover may take a configuration that wins none of them.
  const std::string winner = configuration_key(row, split(row["tunes"]));
  if (!first_winner_) first_winner_ = winner;
  must_review_file_ = must_review_file_ || !is_timed(after.status()) || winner != first_winner_;
  return after;
}

// Whether a contest ends with this row, since it has been audited or need not be. The run cannot audit a row
// of another sweep or machine, and goes on to its own best.
bool Auditor::finds_winner(Row& row) {
  if (!is_timed(row.status())) return false;
  if (!row["audit"].empty()) return true;
  const std::optional<Job> job = run_->own_job(row);
  if (!job || !job->sweep->settings.audit) return job.has_value();
  row = audited(*job, row);
  if (is_timed(row.status())) return true;
  source_->revise(row);
  has_lost_a_winner_ = true;
  return false;
}

void Auditor::audit_covers(Rows& rows) {
  const auto can_audit = [this](const Row& row) {
    const std::optional<Job> job = run_->own_job(row);
    return job && job->sweep->settings.audit;
  };
  for (const std::size_t place : unproven_in_covers(rows, can_audit)) finds_winner(rows[place]);
}

bool Auditor::finish() {
  enter("");
  if (!must_review_file_) return true;
  Rows rows = run_->stored_rows();
  for (const std::vector<std::size_t>& ranking : rankings_of(rows, *source_)) {
    for (const std::size_t place : ranking) {
      if (finds_winner(rows[place])) break;
    }
  }
  if (!has_lost_a_winner_) audit_covers(rows);
  if (std::exchange(has_lost_a_winner_, false)) return false;
  for (const auto& [place, after] : revise_doubts(rows))
    run_->revise(std::exchange(rows[place], after), after);
  if (const auto doubt = doubt_warning(rows)) notice_("warning: " + *doubt);
  return true;
}

}  // namespace warpsweep
