#pragma once

#include "cli/progress.hpp"
#include "cli/tally.hpp"
#include "run/supervisor.hpp"

namespace warpsweep {

// Tells the user how a run goes.
class Reporter : public Observer {
 public:
  Reporter(const RunOptions& options, bool quiet) : options_(&options), quiet_(quiet) {}

  void notice(const std::string& text) override;
  void reused(const Row& row) override;
  void begin(std::size_t points) override;
  void relaunched(const Point& point, const Outcome& outcome) override;
  void measured(const Row& row, double share_done) override;
  ExitStatus finish() const;

 private:
  void keep(const Row& row);
  void print_closing_table() const;

  const RunOptions* options_;
  bool quiet_;
  Tally tally_, relaunches_;
  Rows rows_;  // For the closing table, which a long run goes without.
  Progress progress_;
  std::size_t reused_ = 0, reused_untimed_ = 0;
};

}  // namespace warpsweep
