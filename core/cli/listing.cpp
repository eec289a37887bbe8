#include "cli/listing.hpp"

#include "cli/answers.hpp"
#include "cli/console.hpp"

namespace warpsweep {

std::vector<Listed> list_top(const std::vector<Contest>& contests, std::size_t count) {
  std::vector<Listed> all;
  for (const Contest& contest : contests) {
    for (const std::size_t place : leading_places(contest, count))
      all.push_back({&contest, contest.ranks[place].row, contest.ranks[place].cost, place + 1});
  }
  return all;
}

std::vector<Listed> list_overall(const std::vector<Overall>& choices) {
  if (choices.empty())
    throw InputError("every configuration went wrong for some problem, so none serves all");
  std::vector<Listed> all;
  for (const Overall& choice : choices) {
    for (const auto& [contest, place] : choice.parts) {
      const Rank* own = place ? &contest->ranks[*place] : nullptr;
      all.push_back(own != nullptr ? Listed{contest, own->row, own->cost, *place + 1}
                                   : Listed{contest, choice.example});
    }
  }
  return all;
}

void print_listed(const std::vector<Listed>& all, const Axes& axes) {
  const bool one_device = std::ranges::all_of(
      all, [&](const Listed& each) { return (*each.row)["device"] == (*all[0].row)["device"]; });
  const bool by_energy =
      std::ranges::all_of(all, [](const Listed& each) { return each.contest->by == By::energy; });
  std::vector<Strings> lines{{"problem", "device", "place", "configuration", "by",
                              by_energy ? "energy" : "time", by_energy ? "more by" : "slower by", "samples",
                              "caveats"}};
  for (const Listed& each : all) {
    const std::optional<double> slowdown = each.slowdown();
    lines.push_back(
        {axes.problem(*each.contest->winner), printable(one_device ? "" : (*each.row)["device"]),
         each.cost ? std::to_string(each.place) : "",
         axes.configuration(*each.row) + (each.own("status") == "unchecked" ? " (unchecked)" : ""),
         name_of(each.contest->by), each.cost ? format_cost(each.contest->by, *each.cost) : "no time",
         slowdown ? decimal(100 * (*slowdown - 1), 1, "%") : "", each.own("samples"),
         printable(each.own("caveats"))});
  }
  print_table(lines);
}

void print_listed_csv(const std::vector<Listed>& all, const Axes& axes, const Strings& identity) {
  const Strings copied = split("status kernel_us total_us samples caveats point energy_mj");
  Strings cells = identity;
  add_missing(cells, split("device problem by place time_us slowdown"));
  add_missing(cells, copied);
  print_csv_line(cells);
  for (const Listed& each : all) {
    const Row& winner = *each.contest->winner;
    cells.clear();
    for (const std::string& column : identity)
      cells.emplace_back(axes.tunes(winner["plugin"], column) ? (*each.row)[column] : winner[column]);
    cells.insert(cells.end(),
                 {std::string(winner["device"]), std::string(winner["problem"]), name_of(each.contest->by),
                  each.cost ? std::to_string(each.place) : "",
                  each.contest->by == By::energy ? "" : decimal(each.cost, 3), decimal(each.slowdown(), 4)});
    for (const std::string& column : copied) cells.push_back(each.own(column));
    print_csv_line(cells);
  }
}

}  // namespace warpsweep
