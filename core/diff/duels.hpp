// Measures each pair of jobs in turns, until its verdict is clear.
//
// A round takes a new worker process through all undecided pairs, each in the order old, new, new, old, or
// the other way round. Both versions run in the buffers of the old problem, and are checked against its
// reference. So they see the same addresses and the same data, and what is left between them is the code.
#pragma once

#include "analysis/changes.hpp"
#include "diff/pairing.hpp"
#include "run/executor.hpp"

namespace warpsweep {

class Duels : Immovable {
 public:
  Duels(const Pairing& pairing, Session& session, const CompareOptions& rule);

  // Builds all of the code, and takes turns for so many seconds. After that, only a pair that has had no
  // round, or that seems to have changed, gets another.
  void fight(double seconds);
  // It points into this. Throws InputError if nothing could be compared.
  Comparison comparison(const std::string& old_name);
  Strings columns() const;  // The identity columns of the points.

 private:
  struct Side {
    std::optional<Job> job;
    std::optional<Outcome> outcome;  // The latest, unless an earlier one has gone wrong.
    std::optional<Row> row;

    bool is_timed() const { return outcome && warpsweep::is_timed(outcome->status); }
  };
  struct Duel {
    Side before, after;
    PairedTimes turns;
    std::string changed_answer;
    int rounds = 0;
  };

  void build();
  Outcome execute(Job job, Purpose purpose);
  void measure(Side& side);
  void open(Duel& duel);
  void take_turns(Duel& duel);
  bool is_decided(const Duel& duel) const;
  bool is_owed_a_round(const Duel& duel) const;
  void audit(Duel& duel);
  void try_own_reference(Duel& duel);
  Row row_of(const Side& side);

  const Pairing* pairing_;
  Session* session_;
  CompareOptions rule_;
  std::optional<Target> target_;
  Stamps stamps_;
  Executor executor_;
  std::deque<Duel> duels_;
  NameSet problems_tried_;  // With their new references.
};

}  // namespace warpsweep
