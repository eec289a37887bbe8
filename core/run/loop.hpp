// The one run loop. It takes jobs from a source, has each measured, stores its row, and tells the source and
// an observer. `run`, `run --profile`, `check`, `explain` and the tasks of a Slurm batch all go through it.
#pragma once

#include "results/metadata.hpp"
#include "run/resume.hpp"
#include "run/session.hpp"

namespace warpsweep {

struct RunOptions {
  fs::path output;                      // If this is empty, nothing is resumed and nothing is stored.
  std::optional<fs::path> merged_into;  // Where the rows end up, if `output` is only a part.
  std::optional<Target> target;
  ResumeOptions resume;
  bool fail_fast = false;
  bool quiet = false;        // For the observer.
  std::string save_buffers;  // A folder, or empty.
  RunRecord record;          // The caller gives the sweep and the command, and the loop fills in the rest.
};

// Hears how a run goes, in the order of these methods.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void reused(const Row& /*row*/) {}
  // The number of points is not known if a search ends by time.
  virtual void begin(const RunOptions& /*options*/, std::optional<std::size_t> /*points*/) {}
  virtual void finished(const Job& /*job*/, const Row& /*row*/) {}
  // An audit, or a doubt of the reference, has changed a row that was reused or finished.
  virtual void revised(const Row& /*before*/, const Row& /*after*/) {}
  virtual void progress(double /*seconds_left*/, const Row* /*best_so_far*/) {}
  virtual void end() {}
  virtual void start_again() {}  // At any time. All that it has heard so far is void.
};

void report_shortfalls(const std::vector<JobSource::Shortfall>& shortfalls, const Notice& notice);

// Makes a source that has given no job yet. It is called again if the run must start again with nvcc.
using NewSource = std::function<JobSource&()>;

// Whatever it throws, the rows that were finished are in the file.
ExitStatus run_jobs(const Plan& plan, const NewSource& new_source, RunOptions options, Session& session,
                    Observer& observer);

}  // namespace warpsweep
