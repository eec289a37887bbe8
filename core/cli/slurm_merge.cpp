#include <algorithm>

#include "cli/console.hpp"
#include "cli/joined.hpp"
#include "cli/slurm.hpp"

namespace warpsweep {

Rows rows_so_far(const fs::path& output, const std::optional<Submission>& submission) {
  // A merge writes the output before it removes the parts, so no row slips between the two.
  Rows rows;
  for (const fs::path& part : submission ? submission->parts() : std::vector<fs::path>()) {
    try {
      std::ranges::move(read_table(part).rows, std::back_inserter(rows));
    } catch (const InputError&) {
      if (fs::exists(part)) throw;
    }
  }
  if (fs::exists(output)) std::ranges::move(read_table(output).rows, std::back_inserter(rows));
  return join_rows(std::move(rows)).rows;
}

void merge_parts(const Submission& submission) {
  Store store(submission.output, std::chrono::minutes(10));
  const std::vector<fs::path> parts = submission.parts();
  if (parts.empty()) return;
  Table measured = read_parts(parts);
  Rows rows = store.take_rows();
  std::ranges::move(measured.rows, std::back_inserter(rows));
  measured.rows = {};
  Joined joined = join_rows(std::move(rows));
  // Only a local run into the same output can have caused one.
  if (!joined.conflicts.empty())
    say(fmt::format("warning: {}; the later is kept", describe_conflict(joined.conflicts.front())));
  arrange(joined.rows, submission.assignment().points);

  Strings columns = store.columns();
  columns.insert(columns.end(), measured.header->names().begin(), measured.header->names().end());
  write_joined(store, columns, joined, parts);
  for (const fs::path& part : parts) fs::remove(part);
}

ExitStatus merge_job(const Strings& words) {
  if (words.size() != 2) throw InputError("this is for the jobs of warpsweep-slurm submit");
  const Submission submission{.output = words[0], .name = words[1]};
  merge_parts(submission);
  return conclude(submission);
}

}  // namespace warpsweep
