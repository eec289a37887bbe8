#include "cli/covers.hpp"

#include "cli/console.hpp"
#include "cover/conditions.hpp"
#include "cover/forecast.hpp"

namespace warpsweep {
namespace {

constexpr std::size_t max_named = 5;

std::string percent_slower(double slowdown) { return decimal(100 * (slowdown - 1), 1, "%"); }

std::string loss_text(const Slowdowns& slowdowns) {
  return fmt::format("{} in the geometric mean, and at most {}", percent_slower(slowdowns.geometric_mean()),
                     percent_slower(std::ranges::max(slowdowns.known)));
}

// The chosen configurations that may yet serve a problem for which none has a time.
std::vector<Gap> gaps_at_unserved(const Cover& cover) {
  std::vector<Gap> gaps;
  for (std::size_t problem = 0; const std::vector<Cover::Option>& options : cover.options()) {
    for (const Workload::Candidate* each : cover.chosen) {
      if (options.empty() && std::ranges::count(each->without_time, problem) == 0)
        gaps.push_back({each, problem});
    }
    ++problem;
  }
  return allowed_gaps(*cover.workload, gaps);
}

void name_gaps(const Cover& cover, std::size_t count, const Axes& axes) {
  const Workload& workload = *cover.workload;
  const std::vector<Gap> gaps = allowed_gaps(workload, gaps_of(cover, count));
  if (gaps.empty()) return;
  say("a better cover may be hidden, since the leading configurations lack {}. A sweep whose axes have these "
      "points measures them, and so does a search of them with `cover: {}`:",
      counted(gaps.size(), "row"), count);
  std::map<const Workload::Candidate*, Strings> problems;
  for (const auto& [candidate, problem] : gaps)
    problems[candidate].push_back(axes.problem(*workload.problems[problem]->winner));
  for (const auto& [candidate, labels] : problems | std::views::take(max_named))
    say("  {} on {}{}", axes.configuration(*candidate->example), labels[0],
        labels.size() > 1 ? " and " + counted(labels.size() - 1, "other problem") : "");
  if (problems.size() > max_named)
    say("  and {}", counted(problems.size() - max_named, "other configuration"));
}

}  // namespace

std::vector<Listed> list_covers(std::span<const Cover> covers) {
  std::vector<Listed> all;
  for (const Cover& cover : covers) {
    const std::vector<Gap> gaps = gaps_at_unserved(cover);
    for (std::size_t problem = 0; const std::vector<Cover::Option>& options : cover.options()) {
      Listed& listed = all.emplace_back(cover.workload->problems[problem]);
      if (!options.empty()) {
        const Rank& rank = listed.contest->ranks[options[0].time.place];
        listed = {listed.contest, rank.row, rank.cost, options[0].time.place + std::size_t{1}};
      } else if (const auto gap = std::ranges::lower_bound(gaps, problem, {}, &Gap::problem);
                 gap != gaps.end() && gap->problem == problem) {
        listed.row = gap->candidate->example;
      }
      ++problem;
    }
  }
  return all;
}

void summarise_cover(const Cover& cover, std::size_t count, const Rows& rows, const Axes& axes,
                     const Notice& line) {
  const Workload& workload = *cover.workload;
  const Slowdowns own = slowdowns_of(cover);
  if (own.known.empty()) return;
  const Row& first = *workload.problems[0]->winner;
  line("\nThe cover of {} on {}{}:", printable(first["plugin"]), printable(first["device"]),
       first["cache"].empty() || first["cache"] == "cold"
           ? ""
           : fmt::format(" with a {} cache", printable(first["cache"])));
  std::vector<std::size_t> served(cover.chosen.size());
  for (const std::vector<Cover::Option>& options : cover.options()) {
    if (!options.empty()) ++served[options[0].choice];
  }
  for (std::size_t i = 0; i < served.size(); ++i)
    line("  {} serves {}", axes.configuration(*cover.chosen[i]->example), counted(served[i], "problem"));
  line("On the tuned problems it loses {}.", loss_text(own));
  if (workload.has_weights)
    line("By the weights, it loses {} in all.", percent_slower(total_slowdown(cover)));

  const Slowdowns expected =
      forecast(workload, count, ExportedFields(rows, each_of(workload.problems, &Contest::winner), axes));
  if (!expected.known.empty())
    line("On a problem that was not tuned, expect it to lose {}.", loss_text(expected));
  if (expected.unknown != 0)
    line("In that forecast, {} of {} got no configuration, or one without a time for it.", expected.unknown,
         counted(expected.unknown + expected.known.size(), "problem"));
}

void warn_of_covers(std::span<const Cover> covers, std::size_t count, const Axes& axes) {
  std::size_t unaudited = 0, unserved = 0;
  for (const Cover& cover : covers) {
    unserved += slowdowns_of(cover).unknown;
    for (const std::vector<Cover::Option>& options : cover.options())
      unaudited += !options.empty() && cover.workload->row_of(options[0].time).lacks_audit() ? 1 : 0;
  }
  if (unaudited != 0)
    say("warning: the choice has not been audited for {}, where it is not the winner; `run --point` audits a "
        "point, and a search with `cover` audits all of them",
        counted(unaudited, "problem"));
  if (unserved != 0)
    say("warning: {} a time for every problem, which leaves {} unserved",
        count == 1 ? "no configuration has" : fmt::format("no {} configurations together have", count),
        counted(unserved, "problem"));
  for (const Cover& cover : covers) name_gaps(cover, count, axes);
}

void warn_of_export(std::span<const Cover> covers, const Axes& axes) {
  Strings suspects;
  for (const Cover& cover : covers) {
    for (const Workload::Candidate* each : cover.chosen) {
      if (each->is_suspect) add_missing(suspects, {axes.configuration(*each->example)});
    }
  }
  if (!suspects.empty())
    say("warning: {}{} went wrong for some problem, and the export gives such a configuration only for the "
        "problems that it serves; state its limit in `require`",
        suspects[0],
        suspects.size() > 1 ? " and " + counted(suspects.size() - 1, "other configuration") : "");
  const auto is_of_earlier_release = [](const Cover& cover) {
    return std::ranges::all_of(cover.workload->problems, [](const Contest* each) {
      return (*each->winner)["sweep"].empty() && (*each->winner)["rules"].empty();
    });
  };
  if (const Cover* old = find_where(covers, is_of_earlier_release))
    say("warning: the rows of {} are of an earlier release, and lack their sweep's rules; run the sweep "
        "again if it has any",
        printable((*old->workload->problems[0]->winner)["plugin"]));
}

}  // namespace warpsweep
