// What an application needs to find a configuration for any problem of one plugin. Each form of export
// writes these tables, and lookup.hpp reads them.
#pragma once

#include "cover/cover.hpp"
#include "cover/fields.hpp"
#include "cover/lookup.hpp"
#include "cover/programs.hpp"

namespace warpsweep {

// A problem as an application states it.
struct StatedProblem {
  const Row* row;
  bool has_memory;  // By total time, the memory mode is a part of the answer instead.

  static StatedProblem of(const Contest& contest) { return {contest.winner, contest.by != By::total}; }
  std::string_view operator[](std::string_view column) const {
    return column.starts_with("memory") && !has_memory ? "" : (*row)[column];
  }
};

struct LookupTables {
  struct Winner {
    const Contest* contest;
    std::size_t place;      // Of the configuration that serves it, among the contest's ranks.
    std::string condition;  // Under which another problem may have that configuration.

    StatedProblem problem() const { return StatedProblem::of(*contest); }
    const Rank& rank() const { return contest->ranks[place]; }
    double kernel_us() const { return place == 0 ? contest->kernel_us : rank().kernel_us; }
  };

  // `failures` are rows of the problems that have no time at all. The tables leave out those `held_out`.
  LookupTables(std::span<const Cover> covers, const ExportedFields& fields,
               std::span<const Row* const> failures, std::span<const std::size_t> held_out = {});

  // The index in `choices` of what an application would get for this problem.
  std::optional<std::size_t> choose(const StatedProblem& problem) const;

  Strings text_columns{"device"}, number_columns;
  std::vector<Winner> winners;          // In the order of their contests.
  std::vector<StatedProblem> unsolved;  // The chosen configurations that were tried there have no time.
  std::vector<Strings> choices;         // The values of the fields that tune.
  std::vector<const Workload::Candidate*> candidates;  // One for each choice.

  std::vector<double> units;
  std::vector<lookup::Group> groups;
  std::vector<std::string_view> texts;
  std::vector<lookup::Axis> axes;
  std::vector<lookup::Entry> entries;
  std::vector<double> numbers, coordinates;
  std::vector<lookup::Loss> losses;
  std::vector<lookup::Option> options;
  Programs programs;
  std::size_t most_options = 1;  // Of one group.
};

}  // namespace warpsweep
