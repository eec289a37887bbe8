// Joins the results files of shards, or of a batch's tasks, into one.
#pragma once

#include "results/metadata.hpp"
#include "results/output.hpp"
#include "run/search_rows.hpp"
#include "run/session.hpp"

namespace warpsweep {

struct Part {
  fs::path path;
  std::vector<RunRecord> shards;
};

// The next three count what the parts lack, and tell the user of it.
//
// The points that have no row. Without the sweep, the metadata still tells which stretches of the plan the
// parts' runs have covered.
std::size_t count_missing(const std::vector<Part>& parts, const Rows& rows, const Notice& notice);
// The searches that were stopped. A search that ends by time shows that it has ended only by its confirmed
// rows.
std::size_t count_unconfirmed(const Rows& rows, const Notice& notice);
// The searches of a plan that have work left.
std::size_t count_unfinished(const std::vector<SearchRows>& searches, const Notice& notice);

// `plan` may be null. With it, the rows that still match the sweep are preferred, and missing points are
// named. Throws InputError if two rows of one point conflict. The status is bad_rows if a point is missing or
// bad.
ExitStatus merge_files(const Strings& files, const fs::path& output, const Plan* plan, Session& session);

// Moves the rows of parts that were written for the output into it, in the order of these point hashes.
void move_parts_into(Rewrite& output, std::span<const fs::path> parts, const Strings& order,
                     const Notice& notice);
// The output's rows together with those of such parts, as they are now.
Rows rows_so_far(const fs::path& output, std::span<const fs::path> parts);

}  // namespace warpsweep
