// Reads the column `rules`, which plan/conditions.hpp describes.
#pragma once

#include "cover/cover.hpp"
#include "model/formula.hpp"

namespace warpsweep {

// Each operand is a column. Throws InputError.
Expression read_condition(std::string_view text);

bool reads_as_real(std::string_view condition, const std::string& column);

// Where a configuration is allowed: wherever the rules of one of its rows hold. A row has the rules of its
// own sweep file, and those of the other rows' files that its own point does not break.
class AllowedProblems {
 public:
  explicit AllowedProblems(std::span<const Row* const> rows);  // They outlast this.

  // The columns that are not `open` have their values in `problem`.
  Formula condition(const Row& problem, const Strings& open) const;

 private:
  std::set<std::vector<std::string_view>> alternatives_;  // All the rules of one must hold.
};

// The gaps that a run could fill, as far as the rows tell.
std::vector<Gap> allowed_gaps(const Workload& workload, std::vector<Gap> gaps);

}  // namespace warpsweep
