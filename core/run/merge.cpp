#include "run/merge.hpp"

#include "analysis/doubts.hpp"
#include "results/join.hpp"
#include "run/missing.hpp"
#include "run/plan_source.hpp"
#include "run/resume.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

// The parts in the order of their shards, since a shell's glob puts 10 before 2.
std::vector<Part> parts_named(const Strings& files) {
  std::vector<Part> parts =
      each_of(files, [](const std::string& file) { return Part{file, recorded_shards(file)}; });
  std::ranges::stable_sort(
      parts, {}, [](const Part& part) { return part.shards.empty() ? 0 : part.shards[0].shard->first; });
  return parts;
}

// The column `sweep` has paths from the folder of its own file.
void move_sweep_paths(Table& part, const fs::path& from, const fs::path& to) {
  std::string old_path, new_path;
  for (Row& row : part.rows) {
    if (row["sweep"] != old_path) {
      old_path = row["sweep"];
      const fs::path file = from.parent_path() / old_path;
      new_path = is_file(file) ? path_from(to, file) : old_path;
    }
    if (new_path != old_path) row = row.with(part.header, {{"sweep", new_path}});
  }
}

// Appends the rows of all the files to `rows`, and their columns to `columns`. `moved_to` is the file that
// they go into, unless they were written for it.
void read_parts(std::span<const fs::path> parts, const std::optional<fs::path>& moved_to, Rows& rows,
                Strings& columns, const Notice& notice) {
  for (const fs::path& path : parts) {
    Table part = read_table(path);
    if (moved_to) move_sweep_paths(part, path, *moved_to);
    if (part.torn) notice("the last line of {} was cut short, and is left out", path.string());
    if (part.header) add_missing(columns, part.header->names());
    append(rows, std::move(part.rows));
  }
}

void refuse_conflicts(const Joined& joined, bool has_sweep) {
  if (joined.conflicts.empty()) return;
  throw InputError(
      "{}. There are such conflicts in {}. Nothing is written; leave out the outdated part{}",
      joined.conflicts.front().text(), counted(joined.conflicts.size(), "row"),
      has_sweep ? ""
                : ", or give --sweep, which keeps the rows that match the sweep and plugin as they are now");
}

struct Merged {
  Joined joined;
  std::size_t missing = 0;
  std::size_t outside = 0;  // The number of rows, at the end, that are of no point of the plan.
};

Merged join_without_plan(Rows rows, const std::vector<Part>& parts, const Notice& notice) {
  const std::size_t missing = count_missing(parts, rows, notice) + count_unconfirmed(rows, notice);
  Joined joined = join_rows(std::move(rows));
  refuse_conflicts(joined, false);
  return {std::move(joined), missing};
}

Merged join_by_plan(Rows rows, const Plan& plan, const fs::path& output, Builds& builds,
                    const Notice& notice) {
  constexpr std::size_t max_named = 1000;
  SweepSource source(plan, builds);
  Stamps stamps(builds);
  Standings standings(plan, output, stamps, true);
  std::vector<bool> current(rows.size());
  for (const std::size_t row :
       resume(source, rows, standings, {.any_machine = true, .marks_stale = true}).reused)
    current[row] = true;
  Joined joined = join_rows(std::move(rows), current);
  refuse_conflicts(joined, true);

  auto [missing, outside] = arrange(joined.rows, source.point_hashes());
  std::erase_if(missing,
                [&](std::size_t index) { return index >= plan.size() || plan.sweep_of(index).search; });
  if (const std::size_t stale = source.listed.pending().size() - missing.size())
    notice("warning: for {}, the settings have changed since the row was measured", counted(stale, "point"));
  if (outside != 0) notice("keeping {} from other sweeps", counted(outside, "row"));
  for (const std::size_t index : missing | std::views::take(max_named))
    notice("missing: " + plan.point(index).label());
  if (!missing.empty()) {
    notice("{} of {} have no row{}", missing.size(), counted(plan.size(), "point"),
           missing.size() > max_named ? fmt::format("; the first {} are named", max_named) : "");
    if (outside != 0) notice("give merge the --set and --device that the shards ran with");
  }
  return {std::move(joined), missing.size() + count_unfinished(source.searches.all(), notice), outside};
}

// Replaces the output's rows, and adds the runs of the parts to its metadata.
void write_joined(const Rewrite& output, const Strings& columns, Joined& joined,
                  std::span<const fs::path> parts, const Notice& notice) {
  if (joined.repeats != 0)
    notice("leaving out {}, because there is a newer row for the same point", counted(joined.repeats, "row"));
  for (const std::string& mixture : mixed_builds(joined.rows)) notice("warning: " + mixture);
  // The variants that agree against a reference may have been in different shards.
  for (auto& [place, row] : revise_doubts(joined.rows)) joined.rows[place] = std::move(row);
  if (const auto doubt = doubt_warning(joined.rows)) notice("warning: " + *doubt);
  OutdatedCounts outdated;
  for (const Row& row : joined.rows) outdated.add(row);
  outdated.say_they_are_kept(notice);
  if (const auto mixture = mixed_gpus(joined.rows)) notice("warning: " + *mixture);

  const DeferStop until_both_files_are_written;
  for (const fs::path& part : join_metadata(output.path, parts))
    notice("warning: the metadata of {} cannot be read, and is left out", part.string());
  if (const auto history = output.commit(columns, joined.rows))
    notice("rows of {} are dropped or replaced; the old file is {}", output.path.string(), history->string());
}

}  // namespace

ExitStatus merge_files(const Strings& files, const fs::path& output, const Plan* plan, Session& session) {
  const Notice& notice = session.notice;
  const std::vector<Part> parts = parts_named(files);
  const std::vector<fs::path> paths = each_of(parts, &Part::path);
  Rewrite rewrite(output);
  rewrite.table.rows = {};
  Rows rows;
  Strings columns;
  read_parts(paths, output, rows, columns, notice);

  auto [joined, missing, outside] = plan != nullptr
                                        ? join_by_plan(std::move(rows), *plan, output, session.builds, notice)
                                        : join_without_plan(std::move(rows), parts, notice);
  write_joined(rewrite, columns, joined, paths, notice);
  StatusCounts counts;
  for (const Row& row : std::span(joined.rows).first(joined.rows.size() - outside)) {
    if (!row.is_outdated()) counts.add(row.status());
  }
  notice("{}: {}", output.string(), counts.text());
  return missing != 0 ? ExitStatus::bad_rows : counts.exit_status();
}

void move_parts_into(Rewrite& output, std::span<const fs::path> parts, const Strings& order,
                     const Notice& notice) {
  Strings columns = output.columns();
  read_parts(parts, std::nullopt, output.table.rows, columns, notice);
  // A task may start with copies of rows, which are no repeats.
  std::set<std::array<std::string_view, 3>> measurements;
  for (const Row& row : output.table.rows) measurements.insert({row["point"], row["device"], row["run"]});
  const std::size_t copies = output.table.rows.size() - measurements.size();
  Joined joined = join_rows(std::move(output.table.rows));
  joined.repeats -= std::min(copies, joined.repeats);
  // Only a local run into the same output can have caused a conflict.
  if (!joined.conflicts.empty()) notice("warning: {}; the later is kept", joined.conflicts.front().text());
  // A task that goes on with a search replaces the rows that it confirms.
  if (std::ranges::any_of(joined.rows, &Row::is_searched)) joined.repeats = 0;
  arrange(joined.rows, order);
  write_joined(output, columns, joined, parts, notice);
  for (const fs::path& part : parts) fs::remove(part);
}

Rows rows_so_far(const fs::path& output, std::span<const fs::path> parts) {
  // A merge writes the output before it removes the parts, so no row slips between the two.
  Rows rows;
  for (const fs::path& part : parts) {
    try {
      append(rows, read_table(part).rows);
    } catch (const InputError&) {
      if (fs::exists(part)) throw;
    }
  }
  if (fs::exists(output)) append(rows, read_table(output).rows);
  return join_rows(std::move(rows)).rows;
}

}  // namespace warpsweep
