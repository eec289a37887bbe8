#include "cli/answers.hpp"

#include "analysis/limits.hpp"
#include "cli/console.hpp"

namespace warpsweep {
namespace {

std::string memory_in(const Strings& words) {
  std::string memory;
  for (const std::string& word : words) memory += word.starts_with("memory") ? word : "";
  return memory;
}

// Describes a tied configuration by the settings in which it differs from the winner. If that leaves nothing,
// returns its whole label.
std::string difference(const std::string& tie, const std::string& winner) {
  Strings words = split(tie);
  const Strings known = split(winner);
  const bool same_variant = words[0] == known[0];
  const bool same_memory = memory_in(words) == memory_in(known);
  std::erase_if(words, [&](const std::string& word) {
    return word.starts_with("memory") ? same_memory : same_variant && contains(known, word);
  });
  return words.empty() ? tie : join(words, " ");
}

std::string ties_of(const Contest& contest, const Axes& axes, const std::string& winner) {
  constexpr std::size_t max_named = 2;
  Strings named;
  for (const Row* tie : contest.ties | std::views::take(max_named))
    named.push_back(difference(axes.configuration(*tie), winner) +
                    ((*tie)["caveats"].empty() ? "" : fmt::format(" ({})", (*tie)["caveats"])));
  if (contest.ties.size() > max_named)
    named.push_back(fmt::format("{} more", contest.ties.size() - max_named));
  return join(named, "; ");
}

std::string format_flops(const Row& row) {
  const std::optional<double> giga = row.number("gflop_per_s");
  if (!giga) return "";
  return *giga < 1e3 ? fmt::format("{:.4g} GFLOP/s", *giga) : fmt::format("{:.4g} TFLOP/s", *giga / 1e3);
}

// Outside a graph, such a launch is bound by its host. A plain launch of a kernel takes a few microseconds.
std::string notable_host_time(const Row& row, double kernel_us) {
  const double host_us = row.number("host_us").value_or(0);
  return host_us > std::max(kernel_us, 10.0) ? format_microseconds(host_us) : "";
}

}  // namespace

std::optional<By> parse_by(const std::optional<std::string>& typed) {
  if (!typed) return std::nullopt;
  const auto index = find_name(by_names, *typed);
  if (!index) throw InputError("--by takes total, kernel or energy, not {}", quote(*typed));
  return static_cast<By>(*index);
}

std::string decimal(std::optional<double> number, int places, std::string_view unit) {
  return number ? fmt::format("{:.{}f}{}", *number, places, unit) : "";
}

std::string format_cost(By by, double cost) {
  if (by != By::energy) return format_microseconds(cost);
  return cost < 1e6 ? fmt::format("{:.4g} mJ", cost / 1e3) : fmt::format("{:.4g} J", cost / 1e6);
}

std::string cost_cell(By by, std::optional<double> cost) {
  return cost && by == By::energy ? fmt::format("{:.6g}", *cost / 1e3) : decimal(cost, 3);
}

void warn_of_unaudited(std::span<const Contest> contests) {
  if (const auto count =
          std::ranges::count_if(contests, [](const Contest& each) { return each.winner->lacks_audit(); }))
    say("warning: {} had no audit, and may be wrong; run the whole sweep again to finish it",
        counted(count, "winner"));
}

void print_winners(std::span<const Contest> contests, const Axes& axes) {
  const bool one_device = std::ranges::all_of(contests, [&](const Contest& each) {
    return (*each.winner)["device"] == (*contests[0].winner)["device"];
  });
  std::vector<Strings> lines{{"problem", "device", "winner", "by", "kernel", "host", "total", "energy",
                              "over baseline", "over cpu", "rate", "of ceiling", "ceiling", "caveats",
                              "answer", "ties"}};
  for (const Contest& contest : contests) {
    const Row row = winner_as_ranked(contest);
    const std::string winner = axes.configuration(row);
    const std::optional<double> energy = row.cost(By::energy);
    const std::optional<BindingCeiling> ceiling = binding_ceiling(row);
    lines.push_back({axes.problem(row), std::string(one_device ? "" : row["device"]),
                     winner + (row.status() == Status::unchecked ? " (unchecked)" : "") +
                         (row.is_unconfirmed() ? " (unconfirmed)" : ""),
                     name_of(contest.by), format_microseconds(contest.kernel_us),
                     notable_host_time(row, contest.kernel_us),
                     contest.total_us ? format_microseconds(*contest.total_us) : "",
                     energy ? format_cost(By::energy, *energy) : "", decimal(contest.over_baseline, 2, "x"),
                     decimal(contest.over_cpu, 2, "x"), format_flops(row),
                     ceiling ? decimal(ceiling->pct, 1, "%") : "", ceiling ? ceiling->name : "",
                     contest.caveats, printable(row["answer"], 32), ties_of(contest, axes, winner)});
  }
  print_list(lines, {"problem", "winner"});
}

std::vector<Listed> list_top(const std::vector<Contest>& contests, std::size_t count) {
  std::vector<Listed> all;
  for (const Contest& contest : contests) {
    for (const std::size_t place : leading_places(contest, count))
      all.push_back({&contest, contest.ranks[place].row, contest.ranks[place].cost, place + 1});
  }
  return all;
}

void print_listed(const std::vector<Listed>& all, const Axes& axes) {
  const auto device_of = [](const Listed& each) { return (*each.contest->winner)["device"]; };
  const bool one_device =
      std::ranges::all_of(all, [&](const Listed& each) { return device_of(each) == device_of(all[0]); });
  const bool by_energy =
      std::ranges::all_of(all, [](const Listed& each) { return each.contest->by == By::energy; });
  std::vector<Strings> lines{{"problem", "device", "place", "configuration", "by",
                              by_energy ? "energy" : "time", by_energy ? "more by" : "slower by", "samples",
                              "caveats"}};
  for (const Listed& each : all) {
    const std::optional<double> slowdown = each.slowdown();
    lines.push_back(
        {axes.problem(*each.contest->winner), printable(one_device ? "" : device_of(each)),
         each.cost ? std::to_string(each.place) : "",
         (each.row != nullptr ? axes.configuration(*each.row) : "none") +
             (each.own("status") == "unchecked" ? " (unchecked)" : ""),
         name_of(each.contest->by),
         each.cost ? format_cost(each.contest->by, *each.measured()) + (each.is_apart() ? " (single)" : "")
                   : "no time",
         slowdown ? decimal(100 * (*slowdown - 1), 1, "%") : "", each.own("samples"),
         printable(each.own("caveats"))});
  }
  print_list(lines, {"problem", "configuration"});
}

void print_listed_csv(const std::vector<Listed>& all, const Axes& axes, const Strings& identity) {
  const Strings copied = split("status kernel_us total_us samples caveats point energy_mj timing single_us");
  Strings cells = identity;
  add_missing(cells, split("device problem by place time_us slowdown"));
  add_missing(cells, copied);
  print_csv_line(cells);
  for (const Listed& each : all) {
    const Row& winner = *each.contest->winner;
    cells.clear();
    for (const std::string& column : identity) {
      const Row* source = axes.tunes(winner["plugin"], column) ? each.row : &winner;
      cells.emplace_back(source != nullptr ? (*source)[column] : "");
    }
    append(cells,
           {std::string(winner["device"]), std::string(winner["problem"]), name_of(each.contest->by),
            each.cost ? std::to_string(each.place) : "",
            each.contest->by == By::energy ? "" : decimal(each.measured(), 3), decimal(each.slowdown(), 4)});
    for (const std::string& column : copied) cells.push_back(each.own(column));
    print_csv_line(cells);
  }
}

}  // namespace warpsweep
