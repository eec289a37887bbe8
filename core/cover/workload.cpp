#include "cover/workload.hpp"

namespace warpsweep {
namespace {

void set_shares(Workload& workload) {
  const auto weights =
      each_of(workload.problems, [](const Contest* each) { return each->winner->number("weight"); });
  workload.has_weights = std::ranges::any_of(weights, [](auto weight) { return weight > 0; });
  const bool has_any_that_counts =
      std::ranges::any_of(weights, [](auto weight) { return weight.value_or(1) > 0; });
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const double weight = has_any_that_counts ? std::max(weights[i].value_or(1), 0.0) : 1;
    workload.shares.push_back(
        workload.has_weights ? weight * std::max(workload.problems[i]->ranks[0].cost, 1e-3) : weight);
  }
}

class CandidateFinder {
 public:
  CandidateFinder(Workload& workload, const Axes& axes)
      : workload_(&workload), first_(workload.problems[0]->winner) {
    for (const std::string& column : identity_columns(first_->header().names())) {
      if (axes.tunes((*first_)["plugin"], column)) {
        tuning_.push_back(column);
      } else if (column != "seed" && column != "cache") {
        stating_.push_back(column);
      }
    }
    for (std::uint32_t i = 0; i < workload.problems.size(); ++i) {
      problem_of_hash_.emplace((*workload.problems[i]->winner)["problem"], i);
      problems_of_shape_.emplace(configuration_key(*workload.problems[i]->winner, stating_), i);
      add_times(i);
    }
  }

  // `has_solved_rival` says that some configuration has a time for the row's problem, device and cache.
  void add_row_without_time(const Row& row, bool has_solved_rival) {
    if (row["plugin"] != (*first_)["plugin"]) return;
    const auto found = places_.find(configuration_key(row, tuning_));
    if (found == places_.end()) return;
    Workload::Candidate& candidate = workload_->candidates[found->second];
    const bool is_wrong = row.status() == Status::wrong, is_of_device = row["device"] == (*first_)["device"];
    candidate.has_gone_wrong = candidate.has_gone_wrong || is_bad(row.status());

    candidate.is_suspect =
        candidate.is_suspect || (has_solved_rival && (is_wrong || (is_of_device && is_bad(row.status()))));

    const auto problem = problem_of_hash_.find(row["problem"]);
    if (problem != problem_of_hash_.end() && is_of_device && row["cache"] == (*first_)["cache"])
      candidate.without_time.push_back(problem->second);
    for (auto [each, end] = problems_of_shape_.equal_range(configuration_key(row, stating_));
         is_wrong && each != end; ++each) {
      candidate.is_suspect = true;
      candidate.without_time.push_back(each->second);
      const auto time = std::ranges::lower_bound(candidate.times, each->second, {}, &Workload::Time::problem);
      if (time != candidate.times.end() && time->problem == each->second) candidate.times.erase(time);
    }
  }

 private:
  void add_times(std::uint32_t problem) {
    const std::vector<Rank>& ranks = workload_->problems[problem]->ranks;
    for (std::uint32_t place = 0; place < ranks.size(); ++place) {
      const Row* row = ranks[place].row;
      const auto [known, is_new] =
          places_.try_emplace(configuration_key(*row, tuning_), workload_->candidates.size());
      auto& times =
          (is_new ? workload_->candidates.emplace_back(row) : workload_->candidates[known->second]).times;
      // Two input files with equal contents give two rows, and then the faster counts.
      if (times.empty() || times.back().problem != problem)
        times.push_back({problem, place, std::max(ranks[place].cost, 1e-3) / std::max(ranks[0].cost, 1e-3)});
    }
  }

  Workload* workload_;
  const Row* first_;
  Strings tuning_, stating_;
  std::unordered_map<std::string, std::size_t> places_;  // Of the candidates.
  std::unordered_map<std::string_view, std::uint32_t> problem_of_hash_;
  std::multimap<std::string, std::uint32_t> problems_of_shape_;  // An application cannot tell those apart.
};

}  // namespace

std::string configuration_key(const Row& row, const Strings& tuning_columns) {
  std::string key;
  for (const std::string& column : tuning_columns) {
    const std::string_view cell = row[column];
    key.append(memory_prefix.starts(column) && cell == row["memory"] ? "" : cell).push_back('\0');
  }
  return key;
}

std::vector<Workload> workloads_of(const Rows& rows, std::span<const Contest> contests, const Axes& axes) {
  std::map<std::tuple<std::string_view, std::string_view, std::string_view, std::string>, Workload>
      by_subject;
  for (const Contest& contest : contests) {
    const Row& row = *contest.winner;
    by_subject[{row["plugin"], row["device"], row["cache"],
                contest.by == By::total ? "" : name_of(contest.by) + memory_mode(row)}]
        .problems.push_back(&contest);
  }
  std::vector<const Row*> untimed;
  for (const Row& row : rows) {
    if (!row.competes()) untimed.push_back(&row);
  }
  const auto place_of = [](const Row& row) {
    return std::tuple(row["problem"], row["device"], row["cache"]);
  };
  std::set<std::tuple<std::string_view, std::string_view, std::string_view>> solved;
  for (const Contest& contest : contests) solved.insert(place_of(*contest.winner));
  std::vector<Workload> all;
  for (Workload& workload : by_subject | std::views::values) {
    set_shares(workload);
    CandidateFinder finder(workload, axes);
    for (const Row* row : untimed) finder.add_row_without_time(*row, solved.contains(place_of(*row)));
    all.push_back(std::move(workload));
  }
  return all;
}

}  // namespace warpsweep
