// What has changed from one results file to another.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/estimate.hpp"

namespace warpsweep {

struct Change {
  // The worst first.
  enum class Verdict : std::uint8_t { broken, slower, lost, unclear, faster, fixed, added, same };

  const Row* old_row = nullptr;  // One of the two may be missing.
  const Row* new_row = nullptr;
  Verdict verdict = Verdict::same;
  std::optional<Estimate> old_time, new_time;

  const Row& row() const { return new_row != nullptr ? *new_row : *old_row; }
  std::optional<double> ratio() const;  // New over old.
  // What else differs between the two rows, and could explain a change of time: "inputs", say.
  Strings differences() const;
};

inline const Strings verdict_names{"broken", "slower", "lost", "unclear", "faster", "fixed", "added", "same"};

inline const std::string& name_of(Change::Verdict verdict) {
  return verdict_names.at(static_cast<std::size_t>(verdict));
}

// One for each row of either, in the order of the old. `threshold` is a share of the old time.
std::vector<Change> find_changes(const Rows& old_rows, const Rows& new_rows, By by, double threshold);

}  // namespace warpsweep
