// Gives the jobs of a plan's searches, one search after another. Each measures its variants, then the leaders
// among its earlier times, then the winners of earlier problems, then what core/search proposes, and last its
// leading points again. If a cover needs further points after that, the searches are gone through again.
//
// The loop gets one job at a time, so that each has the latest cutoff. Proposals wait here while they are
// compiled, and whichever is built first goes first. More are asked for only when the GPU would otherwise be
// idle, since a later proposal has more times to learn from.
#pragma once

#include "compile/builds.hpp"
#include "run/search_rows.hpp"
#include "search/search.hpp"

namespace warpsweep {

class SearchSource final : public JobSource {
 public:
  SearchSource(const Plan& plan, Builds& builds);

  std::optional<Job> job_of(const Row& row) override;
  void reuse(const Row& row) override;  // It passes over a row that is of no search.
  void retry(const Point& point) override;
  void recall(const EarlierTime& earlier) override;
  void end_resuming() override;
  std::size_t points_left() const override;
  bool ends_by_time() const override;
  std::vector<Job> next_batch() override;
  Cells cells_for(const Job& job) override;
  void record(const Job& job, const Row& row) override;
  void revise(const Row& row) override;
  const Row* best_so_far() const override;
  bool has_chosen(const Row& row) const override { return chosen_.contains(row["point"]); }
  std::vector<Shortfall> shortfalls() const override { return shortfalls_; }

  const std::vector<SearchRows>& all() const { return searches_; }

 private:
  struct Running {
    SearchRows* rows;
    Search search;
    std::list<Configuration> required;  // No budget stops these.
    std::size_t most_points = 0;        // The budget, and room for those.
    std::list<Configuration> proposed;
    bool has_proposed_all = false;
    double seconds_before;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

    explicit Running(SearchRows& known);
    double seconds() const { return seconds_before + seconds_since(start); }
    double share_done() const;
  };

  Job job_for(const SearchRows& rows, const Configuration& configuration) const;
  void start(SearchRows& rows);
  void finish(const SearchRows& rows, bool ran_dry);
  std::optional<Job> next_job();
  std::size_t demand_points_for_covers();  // Returns how many are new.
  void start_another_pass();
  bool propose();
  std::optional<Configuration> take_first_built();

  const Plan* plan_;
  Builds* builds_;
  SearchSpaces spaces_;
  std::vector<SearchRows> searches_;
  std::vector<Shortfall> shortfalls_;
  NameSet chosen_;  // The points of its covers.
  std::size_t next_ = 0;
  std::optional<Running> running_;
  std::size_t started_ = 0, unfinished_ = 0;  // They count the searches that had work to do in this run.
};

}  // namespace warpsweep
