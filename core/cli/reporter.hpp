#pragma once

#include "run/loop.hpp"

namespace warpsweep {

// Tells the user how a run goes: trouble as it happens, the points done and the time left, and the winners.
class Reporter : public Observer {
 public:
  // `verb` begins the summary of a run that stores no rows, as in "checked 12 points".
  explicit Reporter(std::string verb = "") : verb_(std::move(verb)) {}

  void reused(const Row& row) override;
  void begin(const RunOptions& options, std::optional<std::size_t> points) override;
  void finished(const Job& job, const Row& row) override;
  void revised(const Row& before, const Row& after) override;
  void progress(double seconds_left, const Row* best_so_far) override;
  void end() override;
  void start_again() override { *this = Reporter(verb_); }

 private:
  void count(const Row& row);
  void forget(const Row& row);
  void print_winners_of_file() const;
  double seconds() const { return seconds_since(start_); }

  std::string verb_, device_;
  const RunOptions* options_ = nullptr;
  StatusCounts counts_;
  std::map<std::string, std::size_t> caveats_;  // The number of rows with each.
  std::map<std::string, std::size_t> repeats_;  // How often `check` has met each cause.
  std::set<std::string> warned_;
  Rows rows_;  // The first of them, for the closing table, which a long run goes without.
  std::optional<std::size_t> points_;
  std::size_t reused_ = 0, skips_ = 0;
  std::chrono::steady_clock::time_point start_;
  double shown_at_ = 0;
};

}  // namespace warpsweep
