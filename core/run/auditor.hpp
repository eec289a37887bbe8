// Audits the winner of each contest of a run, however `best` is asked to rank, and revises its stored row.
//
// The leaders of a problem are audited when the run leaves it, since the worker still has the problem then.
// Anything else is settled from the results file at the end: reused rows, the winners of searches, the rows
// behind a leader that has failed, the configurations of covers, and doubts of a reference.
// A shard audits its own winners, and the winner of the merged file is one of those.
#pragma once

#include "run/jobs.hpp"

namespace warpsweep {

class Auditor {
 public:
  // What it needs of the run.
  class Run {
   public:
    virtual ~Run() = default;

    // The job of a row that answers one of the run's points on this machine.
    virtual std::optional<Job> own_job(const Row& row) = 0;
    virtual Outcome audit(const Job& job) = 0;
    virtual void revise(const Row& before, const Row& after) = 0;
    virtual Rows stored_rows() = 0;
  };

  Auditor(Run& run, JobSource& source, Notice notice)
      : run_(&run), source_(&source), notice_(std::move(notice)) {}

  void note_older_rows() { must_review_file_ = true; }
  // Comes before each job.
  void enter(std::string_view problem);
  // Takes a row that has just been stored, and returns it as the source is to learn of it.
  Row add(const Job& job, const Row& row);
  // Returns false if a winner has failed, which may have given the source more to do.
  bool finish();

 private:
  struct Leader {
    Job job;
    Row row;
  };

  Row audited(const Job& job, const Row& row);
  bool finds_winner(Row& row);
  void audit_covers(Rows& rows);

  Run* run_;
  JobSource* source_;
  Notice notice_;
  std::string problem_;
  // Each contest of that problem, with its least cost. One row may lead several.
  std::map<std::string, std::pair<double, std::shared_ptr<Leader>>> leaders_;
  NameSet proven_variants_;                  // Those that have passed an audit in that problem's search.
  std::optional<std::string> first_winner_;  // The configuration that was audited first.
  bool must_review_file_ = false;
  bool has_lost_a_winner_ = false;
};

}  // namespace warpsweep
