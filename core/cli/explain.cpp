#include "analysis/advice.hpp"
#include "analysis/bottleneck.hpp"
#include "analysis/causes.hpp"
#include "analysis/results_file.hpp"
#include "cli/answers.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/sweep_options.hpp"
#include "run/chosen_source.hpp"

namespace warpsweep {
namespace {

std::vector<Rivals> rivals_to_explain(const ResultsFile& file, const Strings& typed) {
  const std::vector<Contest> contests = find_best(file.rows);
  if (typed.empty()) {
    std::vector<Rivals> usual = usual_rivals(contests);
    if (usual.empty())
      throw InputError("{} has no timed row of a GPU variant, so there are no counters to read", file.name);
    return usual;
  }
  const Strings hashes = hashes_of(file.rows);
  Strings wanted;
  for (const std::string& each : typed) add_missing(wanted, {complete_hash(hashes, each, file.name)});
  Rivals chosen;
  for (const std::string& hash : wanted) {
    const Row& row = file.rows[index_of(hashes, hash)];
    if (!row.on_gpu()) throw InputError("point {} is of a CPU variant, which has no counters", hash);
    if (!estimate_of(row, By::kernel))
      throw InputError("point {} has no time to explain; it is {}: {}", hash, row["status"],
                       printable(row["message"]));
    chosen.push_back(&row);
  }
  return {chosen.size() == 1 ? rivals_of(*chosen[0], contests) : chosen};
}

// The letter that stands for a row, since a configuration is too long for a heading or a sentence.
std::string letter_of(std::size_t place) {
  return place < 26 ? std::string(1, static_cast<char>('A' + place)) : fmt::format("Row {}", place + 1);
}

void print_side_by_side(const Rivals& rivals) {
  Strings columns = split(
      "kernel_us timing single_us caveats gb_per_s ceiling_pct gflop_per_s compute_pct launch_grid "
      "launch_block registers shared_bytes local_bytes occupancy_pct waves");
  const Strings all = results_columns(rivals[0]->header().names());
  columns.insert(columns.end(), std::ranges::find(all, "power_w"), std::ranges::find(all, "search"));
  std::vector<Strings> lines{{""}};
  for (std::size_t i = 0; i < rivals.size(); ++i) lines[0].push_back(letter_of(i));
  for (const std::string& column : columns) {
    Strings line{column};
    for (const Row* row : rivals) line.emplace_back((*row)[column]);
    if (std::ranges::count(line, "") < std::ssize(rivals)) lines.push_back(line);
  }
  print_table(lines, "  ");
}

void print_judgement(const Row& row, const std::string& letter) {
  print("  {} {}\n", letter, describe_limit(row));
  if (!can_advise(row)) {
    print("    Advice needs more counters than this row has. Measure it again with `run --fresh`.\n\n");
    return;
  }
  const std::vector<Advice> all = advice_on(row);
  for (const Advice& each : all) print("    Advice: {}. {} {}\n", each.name, each.evidence, each.change);
  print(all.empty() ? "    Its counters suggest no change.\n\n" : "\n");
}

void print_explanation(Rivals rivals, const Axes& axes) {
  const auto differs = [&](const Row* row) { return row->time_kind() != rivals[0]->time_kind(); };
  Rows by_single_times;
  if (std::ranges::any_of(rivals, differs)) {
    say("these rows have times of different kinds, so they are set side by side by their single times");
    by_single_times = each_of(rivals, [](const Row* row) { return with_single_time(*row); });
    rivals = each_of(by_single_times, [](const Row& row) { return &row; });
  }
  std::ranges::stable_sort(rivals, {}, [](const Row* row) { return *row->cost(By::kernel); });
  const auto setting_of = [&](const Row& row) {
    return fmt::format("{} on {}", axes.problem(row), printable(row["device"]));
  };
  print(setting_of(*rivals[0]) + "\n");
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    const Row& row = *rivals[i];
    print("  {} is {}{}, point {}\n", letter_of(i), axes.configuration(row),
          setting_of(row) == setting_of(*rivals[0]) ? "" : " for " + setting_of(row),
          printable(row["point"]));
  }
  print("\n");
  print_side_by_side(rivals);
  print("\n");
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    if (has_counters(*rivals[i])) print_judgement(*rivals[i], letter_of(i));
  }
  for (std::size_t i = 1; i < rivals.size(); ++i) {
    for (const std::string& line : explain_difference(*rivals[i], letter_of(i), *rivals[0], letter_of(0)))
      print("  " + line + "\n");
  }
}

}  // namespace

ExitStatus explain_command(const Strings& words) {
  SweepOptions sweep;
  std::optional<std::string> output;
  Strings points;
  Options options("warpsweep explain SWEEP.yaml [-o OUT.csv] [--point HASH]... [OPTIONS]",
                  "Shows the counters of each problem's winner beside a rival's, and says what limits each, "
                  "what to change, and what differs. Rows that have no counters yet are measured again. The "
                  "results file is only read.");
  declare_output(options, output);
  options.repeated("point", "HASH", points,
                   "explain these points instead of the winners; a single point is compared with the winner "
                   "of its problem");
  declare_sweep_options(options, sweep);
  const Strings names = options.parse(words, 1, 1);

  if (lower(fs::path(names[0]).extension().string()) == ".csv")
    throw InputError("explain takes the sweep file, and the results file after -o");
  const RunRecord record = record_of(names[0], {}, {});
  const fs::path results = output_of(output, record);
  if (!fs::exists(results))
    throw InputError("there is no {}; run the sweep first, or name its results file with -o",
                     results.string());
  const std::vector<ResultsFile> files = read_results({results}, say);
  std::vector<Rivals> groups = rivals_to_explain(files[0], points);

  // Rows that are set side by side are all measured again if one is, so that they share their code and GPU.
  const auto lacks_counters = [](const Rivals& rivals) {
    return std::ranges::any_of(rivals, [](const Row* row) { return !has_counters(*row); });
  };
  Rows uncounted;
  for (const Rivals& rivals : groups) {
    for (std::size_t i = 0; lacks_counters(rivals) && i < rivals.size(); ++i) uncounted.push_back(*rivals[i]);
  }
  std::map<std::string, Row, std::less<>> counted_rows;
  if (!uncounted.empty()) {
    Session session(sweep, say, relay);
    Plan plan = session.plan(names[0], record.sweep_text).plan;
    say("reading the counters of {}", counted(uncounted.size(), "point"));
    counted_rows = measure_with_counters(std::move(plan), uncounted, session);
  }

  ExitStatus status = ExitStatus::fine;
  const Axes axes(files[0].rows);
  for (Rivals& rivals : groups) {
    if (lacks_counters(rivals)) {
      for (const Row*& row : rivals) row = &counted_rows.find((*row)["point"])->second;
    }
    std::erase_if(rivals, [&](const Row* row) {
      if (is_timed(row->status())) return false;
      say("{}: {}: {}", (*row)["status"], row->point().label(), printable((*row)["message"]));
      status = std::max(status, ExitStatus::bad_rows);
      return true;
    });
    if (lacks_counters(rivals)) status = ExitStatus::machine;
    if (&rivals != groups.data()) print("\n");
    if (!rivals.empty()) print_explanation(rivals, axes);
  }
  return status;
}

}  // namespace warpsweep
