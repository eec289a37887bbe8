// Where the run loop gets its work. A plan's points are one source of jobs. Its searches are another, which
// chooses each batch from the rows that it has been told so far.
#pragma once

#include "model/messages.hpp"
#include "model/row.hpp"
#include "plan/plan.hpp"

namespace warpsweep {

// One point, with all that is needed to compile, stamp and measure it.
struct Job {
  const Sweep* sweep = nullptr;  // The source keeps it alive.
  Point point;
  Purpose purpose = Purpose::time;  // Only a job that is timed has its row stored.
  std::string skip_reason;          // Set if the plugin has declined the problem already.
  std::size_t rank = 0;             // A finished results file has its rows in this order.
  double bytes = 0;                 // Of its buffers, if the source knows.
  double share_done = 0;            // The share of the source's measuring that is done when this job is.
  std::optional<double> cutoff_us;  // A launch that is slower than this needs only a few samples.
  std::optional<Row> replaces;      // The point's earlier row, if this job measures it a second time.
  const Job* problem_of = nullptr;  // If set, that job's code makes the inputs and the expected outputs.
};

// A time that no longer competes, or is of another GPU, but from which a search can learn.
struct EarlierTime {
  Cells point;
  std::string device;
  double time;  // In the unit of Row::cost().
};

class JobSource {
 public:
  virtual ~JobSource() = default;

  // Resuming comes first. The loop asks for the job that a stored row would answer, if its point is one of
  // this source's. It then passes the rows that still hold to reuse(), in the order of the file.
  virtual std::optional<Job> job_of(const Row& row) = 0;
  virtual void reuse(const Row& row) = 0;
  // The user wants this point measured again. A source that chooses its points must not pass it over.
  virtual void retry(const Point& /*point*/) {}
  virtual void recall(const EarlierTime& /*earlier*/) {}
  virtual void end_resuming() {}

  // The number of points that the run will measure, as far as the source can tell before it starts.
  virtual std::size_t points_left() const = 0;
  virtual bool ends_by_time() const { return false; }  // If so, that number is only the least.
  // The jobs of a batch run in order, while the later ones are compiled. An empty batch ends the run.
  virtual std::vector<Job> next_batch() = 0;
  // What the source adds to the row of a job that has just run. The worker's own cells come first.
  virtual Cells cells_for(const Job& /*job*/) { return {}; }
  virtual void record(const Job& /*job*/, const Row& /*row*/) {}
  // An audit has found one of its recorded or reused rows wrong, which may give the source more to do.
  virtual void revise(const Row& /*row*/) {}
  virtual const Row* best_so_far() const { return nullptr; }
  // Once it has given its last job, whether it wants this row audited even if that wins no contest.
  virtual bool has_chosen(const Row& /*row*/) const { return false; }

  // What the source could not give a job for, once it has given its last.
  struct Shortfall {
    std::string message;
    bool leaves_work;  // The results are not complete.
  };
  virtual std::vector<Shortfall> shortfalls() const { return {}; }
  bool leaves_work() const { return std::ranges::any_of(shortfalls(), &Shortfall::leaves_work); }
};

}  // namespace warpsweep
