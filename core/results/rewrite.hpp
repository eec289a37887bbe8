#pragma once

#include "results/output.hpp"

namespace warpsweep {

// Replaces all rows of a results file in one step, as merging and submitting do.
class Rewrite : public LockedOutput {
 public:
  explicit Rewrite(const fs::path& output, std::chrono::seconds timeout = {});

  // Returns where the old file was kept, if one of its rows is not among the new ones.
  std::optional<fs::path> commit(const Strings& wanted_columns, const Rows& rows) const;

 private:
  std::vector<std::uint64_t> old_digests_;
};

}  // namespace warpsweep
