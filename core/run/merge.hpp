// Joins the results files of shards, or of a batch's tasks, into one.
#pragma once

#include "results/output.hpp"
#include "run/session.hpp"

namespace warpsweep {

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
