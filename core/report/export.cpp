#include "report/export.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace warpsweep {
namespace {

using OrderedJson = nlohmann::ordered_json;
using FieldType = PluginWinners::Field::Type;

constexpr std::string_view json_mark = "{\n  \"warpsweep_winners\"";

// A value counts as a number only if it would be written back as it is, so that "007" stays text. All rows
// decide, so that a field keeps its type when another value wins.
FieldType field_type(const Rows& rows, std::string_view plugin, const std::string& column) {
  FieldType widest = FieldType::integer;
  for (const Row& row : rows) {
    const std::string text = row["plugin"] == plugin ? exported_value(row, column) : "";
    const auto integer = parse<std::int64_t>(text);
    const auto real = parse<double>(text);
    if (text.empty() || (integer && *integer != INT64_MIN && std::to_string(*integer) == text)) continue;
    widest =
        std::max(widest, real && std::isfinite(*real) && fmt::to_string(*real) == text ? FieldType::real
                                                                                       : FieldType::text);
  }
  return widest;
}

std::vector<const Row*> unsolved_of(const Rows& rows, std::string_view plugin) {
  const auto key_of = [](const Row& row) {
    return std::tuple(row["problem"], row["device"], row["cache"], memory_mode(row));
  };
  std::set<std::invoke_result_t<decltype(key_of), const Row&>> seen;
  for (const Row& row : rows) {
    if (row.competes()) seen.insert(key_of(row));
  }
  std::vector<const Row*> unsolved;
  for (const Row& row : rows) {
    if (row["plugin"] == plugin && is_bad(row.status()) && seen.insert(key_of(row)).second)
      unsolved.push_back(&row);
  }
  return unsolved;
}

void add_fields(PluginWinners& winners, const Rows& rows, const Axes& axes) {
  for (const std::string& column : identity_columns(winners.contests[0]->winner->header().names())) {
    const auto is_set = [&](const Contest* contest) { return !(*contest->winner)[column].empty(); };
    const bool tunes = axes.tunes(winners.plugin, column),
               states_problem = axes.states_problem(winners.plugin, column);
    if (column == "plugin" || (column == "seed" && !states_problem)) continue;
    if ((!tunes || memory_prefix.starts(column)) && std::ranges::none_of(winners.contests, is_set)) continue;
    const PluginWinners::Field field{
        column, column == "memory" ? FieldType::text : field_type(rows, winners.plugin, column)};
    // By kernel time or energy, each memory mode has a winner of its own.
    if (!tunes || column.starts_with("memory")) winners.problem.push_back(field);
    if (tunes || !contains(fixed_identity_columns, column)) winners.configuration.push_back(field);
  }
}

OrderedJson fields_as_json(const std::vector<PluginWinners::Field>& fields, const Row& row,
                           bool with_memory) {
  OrderedJson object = OrderedJson::object();
  for (const auto& [column, type] : fields) {
    const std::string text = exported_value(row, column);
    if (text.empty() || (column.starts_with("memory") && !with_memory)) continue;
    object[std::string(axis_name(column))] =
        type == FieldType::text ? OrderedJson(text) : OrderedJson::parse(text);
  }
  return object;
}

std::string as_json(const std::vector<PluginWinners>& plugins) {
  OrderedJson all{{"warpsweep_winners", 1}};
  for (const PluginWinners& winners : plugins) {
    for (const Contest* contest : winners.contests) {
      const Row& row = *contest->winner;
      all["winners"].push_back(
          {{"plugin", winners.plugin},
           {"device", row["device"]},
           {"problem", fields_as_json(winners.problem, row, contest->by != By::total)},
           {"configuration", fields_as_json(winners.configuration, row, true)},
           {"by", name_of(contest->by)},
           {"kernel_us", contest->kernel_us},
           {"timing", name_of(contest->footing.is_apart(row) ? TimeKind::single : contest->footing.kind())},
           {"total_us", contest->total_us ? OrderedJson(*contest->total_us) : OrderedJson()},
           {"energy_mj", row.number("energy_mj") ? OrderedJson(*row.number("energy_mj")) : OrderedJson()},
           {"status", row["status"]},
           {"audit", row["audit"]},
           {"search_stage", row["search_stage"]},
           {"caveats", contest->caveats},
           {"point", row["point"]}});
    }
  }
  all["unsolved"] = OrderedJson::array();
  for (const PluginWinners& winners : plugins) {
    for (const Row* row : winners.unsolved)
      all["unsolved"].push_back({{"plugin", winners.plugin},
                                 {"device", (*row)["device"]},
                                 {"problem", fields_as_json(winners.problem, *row, true)}});
  }
  return all.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

}  // namespace

std::string exported_value(const Row& row, const std::string& column) {
  if (row[column].empty() && column.starts_with("block.")) {
    const Strings launched = split(row["launch_block"]);
    if (launched.size() == 3) return launched.at(column.back() - 'x');
  }
  return std::string(row[column]);
}

std::vector<PluginWinners> winners_by_plugin(const Rows& rows, std::span<const Contest> contests,
                                             const Axes& axes) {
  std::vector<PluginWinners> all;
  for (const Contest& contest : contests) {
    const std::string_view plugin = (*contest.winner)["plugin"];
    const auto known = std::ranges::find(all, plugin, &PluginWinners::plugin);
    (known != all.end() ? *known : all.emplace_back(std::string(plugin))).contests.push_back(&contest);
  }
  for (PluginWinners& winners : all) {
    winners.unsolved = unsolved_of(rows, winners.plugin);
    add_fields(winners, rows, axes);
  }
  return all;
}

void export_winners(const fs::path& path, const Rows& rows, std::span<const Contest> contests,
                    const Axes& axes) {
  const std::string ending = lower(path.extension().string());
  const bool is_json = ending == ".json";
  if (!is_json && !contains({".hpp", ".h", ".cuh"}, ending))
    throw InputError("--export writes a .json or a .hpp file, not {}", quote(path.string()));
  const std::string_view mark = is_json ? json_mark : header_mark;
  if (fs::exists(path) &&
      (!fs::is_regular_file(path) || (!fs::is_empty(path) && read_file(path, mark.size()) != mark)))
    throw InputError(
        "{} is not a file that warpsweep has exported, and is left alone; choose another name, or remove it",
        path.string());
  make_folders(path.parent_path());
  const std::vector<PluginWinners> plugins = winners_by_plugin(rows, contests, axes);
  replace_file(path, is_json ? as_json(plugins) : as_header(plugins));
}

}  // namespace warpsweep
