#include "run/search_source.hpp"

#include "run/cover_needs.hpp"
#include "run/stamps.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t winners_passed_on = 4, most_earlier_leaders = 25;
constexpr std::uint64_t tries_for_an_estimate = 200'000;

bool has_work(const SearchRows& rows) { return rows.jobs_left(tries_for_an_estimate) != 0; }

}  // namespace

SearchSource::Running::Running(SearchRows& known)
    : rows(&known), search(known.space(), known.space().settings().seed), seconds_before(known.seconds()) {
  std::ranges::move(known.required(), std::back_inserter(required));
  most_points = std::max(known.space().budget(), known.all().size() + required.size());
}

double SearchSource::Running::share_done() const {
  const SearchSettings& budget = rows->space().settings();
  const auto most = static_cast<double>(std::min(budget.points, rows->space().combinations()));
  const double by_points = most != 0 ? static_cast<double>(rows->all().size() + 1) / most : 0;
  return std::min(std::max(by_points, budget.seconds != 0 ? seconds() / budget.seconds : 0), 0.999);
}

SearchSource::SearchSource(const Plan& plan, Builds& builds) : plan_(&plan), builds_(&builds), spaces_(plan) {
  searches_.reserve(spaces_.all().size());
  for (SearchSpace& space : spaces_.all()) searches_.emplace_back(space);
}

// ---- Resuming ----

Job SearchSource::job_for(const SearchRows& rows, const Configuration& configuration) const {
  SearchSpace& space = rows.space();
  const std::size_t entry = space.entries()[0];
  return {space.sweep_of(configuration), space.point_of(configuration), Purpose::time,
          plan_->problem_of(entry).skip_reason, entry};
}

std::optional<Job> SearchSource::job_of(const Row& row) {
  if (searches_.empty()) return std::nullopt;
  const auto found = spaces_.find(row.point());
  if (found.empty()) return std::nullopt;
  return job_for(searches_[found.begin()->first], found.begin()->second);
}

void SearchSource::reuse(const Row& row) {
  if (searches_.empty()) return;
  for (const auto& [place, configuration] : spaces_.find(row.point()))
    searches_[place].add(configuration, row);
}

void SearchSource::retry(const Point& point) {
  for (const auto& [place, configuration] : spaces_.find(point)) searches_[place].demand(configuration);
}

void SearchSource::recall(const EarlierTime& earlier) {
  for (const auto& [place, configuration] : spaces_.find({earlier.point}))
    searches_[place].earlier.add(earlier.device, configuration, earlier.time);
}

void SearchSource::end_resuming() {
  const auto has_cover = [](const SearchRows& rows) { return rows.space().settings().cover != 0; };
  if (std::ranges::any_of(searches_, has_cover) && std::ranges::none_of(searches_, has_work))
    demand_points_for_covers();
}

std::size_t SearchSource::demand_points_for_covers() {
  auto [missing, chosen] = cover_needs(searches_);
  chosen_ = std::move(chosen);
  std::size_t count = 0;
  for (const Point& point : missing) {
    for (const auto& [place, configuration] : spaces_.find(point))
      count += searches_[place].demand(configuration) ? 1 : 0;
  }
  return count;
}

std::size_t SearchSource::points_left() const {
  std::size_t sum = 0;
  for (const SearchRows& rows : searches_) sum += rows.jobs_left(tries_for_an_estimate);
  return sum;
}

bool SearchSource::ends_by_time() const {
  return std::ranges::any_of(searches_, [](const SearchRows& rows) {
    return rows.space().settings().seconds != 0 && has_work(rows);
  });
}

// ---- Choosing the next job ----

void SearchSource::start(SearchRows& rows) {
  Running& running = running_.emplace(rows);
  SearchSpace& space = rows.space();
  for (const auto& [configuration, result] : rows.all()) running.search.tell(configuration, result.time);
  for (const Configuration& each : running.required) running.search.suggest(each);
  for (const Configuration& each :
       rows.earlier.leaders(std::min(space.budget() * 3 / 4, most_earlier_leaders)))
    running.search.suggest(each);
  std::set<Configuration> winners;
  for (const SearchRows* earlier = &rows;
       earlier != searches_.data() && winners.size() < winners_passed_on;) {
    const auto* best = (--earlier)->best();
    if (best == nullptr || best->second.row["plugin"] != space.target()["plugin"]) continue;
    running.search.suggest(*winners.insert(space.configuration_of(best->second.row.point())).first);
  }
}

void SearchSource::finish(const SearchRows& rows, bool ran_dry) {
  if (auto shortfall = rows.shortfall(ran_dry)) shortfalls_.push_back(std::move(*shortfall));
  running_.reset();
}

// Returns false if the budget or the space has nothing more.
bool SearchSource::propose() {
  Running& running = *running_;
  const std::size_t taken = running.rows->all().size() + running.proposed.size();
  const std::size_t budget = std::max(running.most_points, taken);
  if (running.has_proposed_all || taken == budget) return false;
  const std::vector<Configuration> batch =
      running.search.propose(std::min(Search::batch_size, budget - taken));
  builds_->start(builds_of(each_of(batch, [&](const Configuration& each) {
    return job_for(*running.rows, running.proposed.emplace_back(each));
  })));
  running.has_proposed_all = batch.empty();
  return !batch.empty();
}

std::optional<Configuration> SearchSource::take_first_built() {
  Running& running = *running_;
  // Each proposal that waits is one whose time the next batch cannot learn from.
  const std::size_t most_waiting = std::min<std::size_t>(std::max<std::size_t>(usable_cores(), 4) - 4,
                                                         running.rows->space().budget() / 10);
  // That matters little where every point will be measured, so there all cores are kept compiling.
  const SearchSpace& space = running.rows->space();
  const bool takes_all = space.settings().seconds == 0 && space.budget() >= space.combinations();
  while (takes_all && running.proposed.size() < 4 * std::size_t{usable_cores()} && propose())
    throw_if_stopped();
  for (;; throw_if_stopped()) {
    if (running.rows->is_out_of_time()) {
      if (running.required.empty()) return std::nullopt;
      running.proposed.remove_if(
          [&](const Configuration& each) { return std::ranges::count(running.required, each) == 0; });
    }
    const auto built = std::ranges::find_if(running.proposed, [&](const Configuration& each) {
      return builds_->is_ready(build_of(job_for(*running.rows, each)));
    });
    if (built != running.proposed.end()) {
      Configuration taken = std::move(*built);
      running.proposed.erase(built);
      running.required.remove(taken);
      return taken;
    }
    const bool has_room = running.proposed.size() <= (running.rows->is_out_of_time() ? 0 : most_waiting);
    if (has_room && propose()) continue;
    if (running.proposed.empty()) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

std::optional<Job> SearchSource::next_job() {
  const SearchRows& rows = *running_->rows;
  if (const std::optional<Configuration> configuration = take_first_built()) {
    Job job = job_for(rows, *configuration);
    job.cutoff_us = rows.cutoff_us(job.point);
    return job;
  }
  const auto* leader = rows.unconfirmed_leader();
  if (leader == nullptr) return std::nullopt;
  Job job = job_for(rows, leader->first);
  job.replaces = leader->second.row;
  return job;
}

void SearchSource::start_another_pass() {
  next_ = 0;
  shortfalls_.clear();
  unfinished_ = started_ + static_cast<std::size_t>(std::ranges::count_if(searches_, has_work));
}

std::vector<Job> SearchSource::next_batch() {
  if (next_ == 0) start_another_pass();
  for (;;) {
    if (std::optional<Job> job = running_ ? next_job() : std::nullopt) {
      job->share_done =
          (static_cast<double>(started_ - 1) + running_->share_done()) / static_cast<double>(unfinished_);
      return {std::move(*job)};
    }
    if (running_) finish(*running_->rows, running_->has_proposed_all);
    if (next_ == searches_.size()) {
      if (demand_points_for_covers() == 0) return {};
      start_another_pass();
    }
    if (SearchRows& rows = searches_[next_++]; has_work(rows)) {
      start(rows);
      ++started_;
    } else {
      finish(rows, false);
    }
  }
}

// ---- Its row ----

Cells SearchSource::cells_for(const Job& job) {
  if (!job.sweep->search) return {};
  const SearchRows& rows = *running_->rows;
  return {{"search", rows.space().settings().text()},
          {"search_by", name_of(rows.space().settings().by)},
          {"search_step",
           job.replaces ? std::string((*job.replaces)["search_step"]) : std::to_string(rows.next_step())},
          {"search_s", fmt::format("{:.3f}", running_->seconds())},
          {"search_stage", std::string(job.replaces ? stage_confirmed : stage_measured)}};
}

void SearchSource::record(const Job& job, const Row& row) {
  if (job.purpose != Purpose::time) return;
  reuse(row);
  if (!job.sweep->search || job.replaces) return;
  const Configuration configuration = running_->rows->space().configuration_of(job.point);
  running_->search.tell(configuration, running_->rows->all().at(configuration).time);
}

// Other points lead now, so searches that have ended are gone through again to confirm those.
void SearchSource::revise(const Row& row) {
  reuse(row);
  if (!running_ && next_ == searches_.size()) next_ = 0;
}

const Row* SearchSource::best_so_far() const {
  const auto* best = running_ ? running_->rows->best() : nullptr;
  return best != nullptr ? &best->second.row : nullptr;
}

}  // namespace warpsweep
