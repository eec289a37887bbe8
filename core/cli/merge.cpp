#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/joined.hpp"
#include "cli/session.hpp"
#include "cli/tally.hpp"
#include "results/metadata.hpp"
#include "results/reconcile.hpp"
#include "results/store.hpp"

namespace warpsweep {
namespace {

struct Part {
  fs::path path;
  std::optional<Shard> shard;
};

// In the order of their shards, since a shell's glob puts 10 before 2.
std::vector<Part> parts_named(const Names& files) {
  std::vector<Part> parts;
  for (const std::string& file : files) parts.push_back({file, recorded_shard(file)});
  std::ranges::stable_sort(parts, {}, [](const Part& part) { return part.shard ? part.shard->first : 0; });
  return parts;
}

void refuse_conflicts(const Joined& joined, bool has_sweep) {
  if (joined.conflicts.empty()) return;
  throw InputError(
      "{}, and so for {} in all. Nothing is written; leave out the outdated part{}",
      describe_conflict(joined.conflicts.front()), counted(joined.conflicts.size(), "row"),
      has_sweep ? ""
                : ", or give --sweep, which keeps the rows that match the sweep and plugin as they are now");
}

// Without the sweep, the shards' metadata still tells how many points there are.
std::size_t count_missing(const std::vector<Part>& parts, const Rows& rows) {
  std::size_t planned = 0;
  for (const Part& part : parts) planned = std::max(planned, part.shard ? part.shard->plan_points : 0);
  std::vector<std::string_view> points;
  for (const Row& row : rows) points.push_back(row["point"]);
  std::ranges::sort(points);
  const std::size_t present = points.size() - std::ranges::unique(points).size();
  if (present >= planned) return 0;
  say(fmt::format("{} of {} have no row; --sweep names them", planned - present, counted(planned, "point")));
  return planned - present;
}

void name_missing(const Plan& plan, const std::vector<std::size_t>& missing) {
  constexpr std::size_t most_named = 1000;
  for (const std::size_t index : std::span(missing).first(std::min(missing.size(), most_named)))
    say("missing: " + plan.point(index).label());
  if (missing.empty()) return;
  say(fmt::format("{} of {} have no row{}", missing.size(), counted(plan.size(), "point"),
                  missing.size() > most_named ? fmt::format("; the first {} are named", most_named) : ""));
}

// Returns the rows in the plan's order, and sets how many points have none.
Joined join_by_plan(Rows rows, const Plan& plan, Builds& builds, std::size_t& missing_count) {
  Stamps stamps(plan, builds);
  Names hashes;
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
  if (!found.outside.empty())
    say(fmt::format("keeping {} of other points", counted(found.outside.size(), "row")));
  name_missing(plan, missing);
  missing_count = missing.size();
  return joined;
}

}  // namespace

ExitStatus merge_command(const Names& words) {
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

  std::size_t missing = 0;
  Joined joined;
  if (plan) {
    joined = join_by_plan(std::move(all.rows), *plan, session.builds(), missing);
  } else {
    joined = join_rows(std::move(all.rows));
    refuse_conflicts(joined, false);
    missing = count_missing(parts, joined.rows);
  }
  write_joined(store, all.header->names(), joined, paths);
  Tally tally;
  for (const Row& row : joined.rows) tally.add(row.status());
  say(fmt::format("{}: {}", output, tally.text()));
  return missing != 0 ? ExitStatus::bad_rows : tally.exit_status();
}

}  // namespace warpsweep
