#include <algorithm>
#include <unordered_set>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/joined.hpp"
#include "cli/session.hpp"
#include "cli/tally.hpp"
#include "results/metadata.hpp"
#include "results/reconcile.hpp"
#include "results/store.hpp"
#include "sweep/reader.hpp"

namespace warpsweep {
namespace {

struct Part {
  fs::path path;
  std::vector<RunRecord> shards;
};

// In the order of their shards, since a shell's glob puts 10 before 2.
std::vector<Part> parts_named(const Strings& files) {
  std::vector<Part> parts;
  for (const std::string& file : files) parts.push_back({file, recorded_shards(file)});
  std::ranges::stable_sort(
      parts, {}, [](const Part& part) { return part.shards.empty() ? 0 : part.shards[0].shard->first; });
  return parts;
}

struct Merged {
  Joined joined;
  std::size_t missing = 0;
  std::size_t outside = 0;  // The last rows, which are of no point of the plan.
};

void refuse_conflicts(const Joined& joined, bool has_sweep) {
  if (joined.conflicts.empty()) return;
  throw InputError(
      "{}, and so for {} in all. Nothing is written; leave out the outdated part{}",
      describe_conflict(joined.conflicts.front()), counted(joined.conflicts.size(), "row"),
      has_sweep ? ""
                : ", or give --sweep, which keeps the rows that match the sweep and plugin as they are now");
}

// Without the sweep, the metadata still tells which stretches of the plan the parts' runs have covered.
std::size_t count_missing(const std::vector<Part>& parts, const Rows& rows) {
  std::map<std::string_view, std::size_t> rows_of_run;
  std::unordered_set<std::string_view> points(rows.size());
  for (const Row& row : rows) {
    ++rows_of_run[row["run"]];
    points.insert(row["point"]);
  }
  std::vector<bool> covered;
  for (const Part& part : parts) {
    for (const RunRecord& run : part.shards) {
      const Shard& shard = *run.shard;
      covered.resize(std::max(covered.size(), std::min<std::size_t>(shard.plan_points, max_points)));
      const std::size_t end = shard.first + std::min(shard.points, run.reused + rows_of_run[run.id]);
      for (std::size_t point = shard.first; point < std::min(end, covered.size()); ++point)
        covered[point] = true;
    }
  }
  // A part without metadata may hold any point.
  const bool all_known = std::ranges::none_of(parts, [](const Part& part) { return part.shards.empty(); });
  const auto marked = static_cast<std::size_t>(std::ranges::count(covered, true));
  const std::size_t missing = covered.size() - std::min(points.size(), all_known ? marked : covered.size());
  if (missing != 0)
    say(fmt::format("{} of {} have no row; --sweep names them", missing, counted(covered.size(), "point")));
  return missing;
}

Merged join_alone(Rows rows, const std::vector<Part>& parts) {
  const std::size_t missing = count_missing(parts, rows);
  Joined joined = join_rows(std::move(rows));
  refuse_conflicts(joined, false);
  return {std::move(joined), missing};
}

void name_missing(const Plan& plan, const std::vector<std::size_t>& missing) {
  constexpr std::size_t max_named = 1000;
  for (const std::size_t index : std::span(missing).first(std::min(missing.size(), max_named)))
    say("missing: " + plan.point(index).label());
  if (missing.empty()) return;
  say(fmt::format("{} of {} have no row{}", missing.size(), counted(plan.size(), "point"),
                  missing.size() > max_named ? fmt::format("; the first {} are named", max_named) : ""));
}

Merged join_by_plan(Rows rows, const Plan& plan, Builds& builds) {
  Stamps stamps(plan, builds);
  Strings hashes;
  const auto stamp_of = [&](std::size_t index) {
    Stamp stamp = stamps.anywhere(index, plan.point(index));
    hashes.push_back(stamp.point);
    return stamp;
  };
  const Reconciled found = reconcile(rows, plan.size(), stamp_of, [](const Row&) { return true; });
  while (hashes.size() < plan.size()) stamp_of(hashes.size());
  std::vector<bool> current(rows.size(), true);
  for (const auto* others : {&found.stale, &found.outside}) {
    for (const std::size_t row : *others) current[row] = false;
  }
  Joined joined = join_rows(std::move(rows), current);
  refuse_conflicts(joined, true);

  const std::vector<std::size_t> missing = arrange(joined.rows, hashes);
  const auto outdated =
      static_cast<std::size_t>(std::ranges::count(found.row_of_point, std::optional<std::size_t>())) -
      missing.size();
  if (outdated != 0) {
    say(fmt::format("warning: for {}, the code, inputs or settings have changed since the row was measured",
                    counted(outdated, "point")));
  }
  const std::unordered_set<std::string_view> planned(hashes.begin(), hashes.end());
  const auto outside = static_cast<std::size_t>(
      std::ranges::count_if(joined.rows, [&](const Row& row) { return !planned.contains(row["point"]); }));
  if (outside != 0) say(fmt::format("keeping {} of other points", counted(outside, "row")));
  name_missing(plan, missing);
  if (outside != 0 && !missing.empty()) say("give merge the --set and --device that the shards ran with");
  return {std::move(joined), missing.size(), outside};
}

}  // namespace

ExitStatus merge_command(const Strings& words) {
  SweepOptions sweep;
  std::string output;
  std::string sweep_file;
  Options options("warpsweep merge PART.csv... -o OUT.csv [--sweep SWEEP.yaml [OPTIONS]]",
                  "Joins shards into one file, in plan order, with one row for each point and device model.");
  options.value("output,o", "OUT.csv", output, "the joined file");
  options.value("sweep", "SWEEP.yaml", sweep_file,
                "name the missing points; give it the options that the shards ran with");
  sweep.declare(options);
  const auto files = options.parse(words, 1, SIZE_MAX);
  if (!files) return ExitStatus::fine;
  if (output.empty()) throw InputError("name the joined file with -o OUT.csv");
  if (sweep_file.empty() && (!sweep.sets.empty() || !sweep.device.empty() || !sweep.plugin_paths.empty()))
    throw InputError("--set, --device and --plugin-path go with --sweep");

  Session session(sweep);
  const std::optional<Plan> plan =
      sweep_file.empty() ? std::nullopt
                         : std::optional(session.plan(sweep_file, read_sweep_text(sweep_file)).plan);
  const std::vector<Part> parts = parts_named(*files);
  std::vector<fs::path> paths;
  for (const Part& part : parts) paths.push_back(part.path);
  Store store(output);
  store.take_rows();
  Table all = read_parts(paths);

  const auto [joined, missing, outside] = plan ? join_by_plan(std::move(all.rows), *plan, session.builds())
                                               : join_alone(std::move(all.rows), parts);
  write_joined(store, all.header->names(), joined, paths);
  Tally tally;
  for (const Row& row : std::span(joined.rows).first(joined.rows.size() - outside)) tally.add(row.status());
  say(fmt::format("{}: {}", output, tally.text()));
  return missing != 0 ? ExitStatus::bad_rows : tally.exit_status();
}

}  // namespace warpsweep
