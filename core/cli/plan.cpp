#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/sweep_options.hpp"
#include "plan/search_spaces.hpp"

namespace warpsweep {
namespace {

Strings cells_of(const Plan& plan, std::size_t index) {
  return each_of(plan.values_of(index), [&](ValueId id) { return plan.pool->spell(id); });
}

void print_csv(const Plan& plan) {
  const auto print_line = [](Strings cells, std::string last) {
    cells.push_back(std::move(last));
    print_csv_line(cells);
  };
  print_line(plan.columns, "point");
  for (std::size_t i = 0; i < plan.size(); ++i)
    print_line(cells_of(plan, i), plan.sweep_of(i).search ? "" : plan.point(i).hash());
}

constexpr std::size_t max_lines_shown = 200;

void print_first(const std::vector<Strings>& lines, std::size_t count) {
  print_list(lines, {"search", "variant"});
  if (count > max_lines_shown) print("... and {} more; --csv prints all\n", count - max_lines_shown);
}

void print_searches(const Plan& plan) {
  SearchSpaces spaces(plan);
  std::vector<Strings> lines{{"search", "budget", "variants", "combinations", "valid"}};
  std::uint64_t tries_left = 200'000;  // Counting must not hold up the answer.
  for (SearchSpace& space : spaces.all() | std::views::take(max_lines_shown)) {
    const std::uint64_t combinations = space.combinations();
    const bool is_counted = combinations <= tries_left;
    if (is_counted) tries_left -= combinations;
    lines.push_back({space.target().label(), space.settings().text(), std::to_string(space.variants()),
                     std::to_string(combinations),
                     is_counted ? std::to_string(space.count_valid(combinations)) : ""});
  }
  print_first(lines, spaces.all().size());
}

std::vector<std::size_t> listed_points(const Plan& plan) {
  return those_of(indices(0, plan.size()), [&](std::size_t index) { return !plan.sweep_of(index).search; });
}

std::size_t count_points(const Plan& plan) {
  std::size_t count = listed_points(plan).size();
  for (SearchSpaces spaces(plan); SearchSpace & space : spaces.all()) count += space.quota();
  return count;
}

void print_summary(const Planned& planned) {
  const Plan& plan = planned.plan;
  const std::vector<std::size_t> listed = listed_points(plan);
  if (plan.has_search()) {
    print_searches(plan);
    if (listed.empty()) return;
    print("\n");
  }
  std::vector<Strings> lines{plan.columns};
  for (const std::size_t index : listed | std::views::take(max_lines_shown)) {
    lines.push_back(cells_of(plan, index));
    for (std::string& cell : lines.back()) cell = printable(cell, 32);
  }
  print_first(lines, listed.size());

  if (planned.shard)
    print("\n{} in shard {}/{}", counted(planned.shard->points, "point"), planned.shard->index,
          planned.shard->count);
  const std::string points = counted(planned.shard ? planned.shard->plan_points : listed.size(), "point");
  print("\n{} from {}\n", points, counted(planned.combinations + planned.untried, "combination"));
  if (planned.untried != 0)
    print("about {:.0f} of those are valid, estimated from the {} that the sample has tried\n",
          *parse<double>(fmt::format("{:.2g}", planned.valid)), planned.combinations);
  for (const auto& [reason, count] : planned.removals) print("{:>10} removed: {}\n", count, reason);
}

}  // namespace

ExitStatus plan_command(const Strings& words) {
  SweepOptions sweep;
  bool count = false, csv = false;
  Options options("warpsweep plan SWEEP.yaml [--count | --csv] [OPTIONS]",
                  "Validates a sweep file without a GPU. Shows its points, and how many each rule removed.\n"
                  "For a search it shows the size of the space, since the points are chosen as it runs.");
  options.flag("count", count, "print only the number of points");
  options.flag("csv", csv, "print the identity columns and `point` of every point");
  declare_sweep_options(options, sweep);
  declare_shard(options, sweep);
  const Strings files = options.parse(words, 1, 1);
  if (count && csv) throw InputError("give --count or --csv, not both");

  const Planned planned = Session(sweep, say, relay).plan(files[0], read_sweep_text(files[0]));
  if (count) {
    print("{}\n", count_points(planned.plan));
  } else if (csv) {
    print_csv(planned.plan);
  } else {
    print_summary(planned);
    for (const std::string& note : planned.notes) print(note + "\n");
  }
  return ExitStatus::fine;
}

}  // namespace warpsweep
