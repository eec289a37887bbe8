// The JSON file, and the Python module, whose tables are JSON too.
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "export/export.hpp"
#include "export/lookup_texts.hpp"

namespace warpsweep {
namespace {

using OrderedJson = nlohmann::ordered_json;

OrderedJson object_of(const std::vector<ExportedField>& fields, const auto& value_of) {
  OrderedJson object = OrderedJson::object();
  for (const ExportedField& field : fields) {
    const std::string text(value_of(field.column));
    if (!text.empty())
      object[std::string(axis_name(field.column))] =
          field.is_number() ? OrderedJson::parse(text) : OrderedJson(text);
  }
  return object;
}

OrderedJson problem_as_json(const PluginExport& plugin, const StatedProblem& problem) {
  return object_of(plugin.fields.problem, [&](const std::string& column) { return problem[column]; });
}

OrderedJson or_null(std::optional<double> number) { return number ? OrderedJson(*number) : OrderedJson(); }

OrderedJson winner_as_json(const PluginExport& plugin, const LookupTables::Winner& winner) {
  const Contest& contest = *winner.contest;
  const Row& row = *winner.rank().row;
  const bool has_won = winner.place == 0;
  return {
      {"plugin", plugin.plugin},
      {"device", row["device"]},
      {"problem", problem_as_json(plugin, winner.problem())},
      {"configuration", object_of(plugin.fields.configuration,
                                  [&](const std::string& column) { return exported_value(row, column); })},
      {"rules", winner.condition},
      {"by", name_of(contest.by)},
      {"kernel_us", winner.kernel_us()},
      {"timing", name_of(contest.footing.is_apart(row) ? TimeKind::single : contest.footing.kind())},
      {"total_us", or_null(has_won ? contest.total_us : row.cost(By::total))},
      {"energy_mj", or_null(row.number("energy_mj"))},
      {"status", row["status"]},
      {"audit", row["audit"]},
      {"search_stage", row["search_stage"]},
      {"caveats", has_won ? contest.caveats : row["caveats"]},
      {"point", row["point"]}};
}

// lookup.py reads this.
OrderedJson tables_as_json(const PluginExport& plugin) {
  const LookupTables& tables = plugin.tables;
  const auto names = [](const Strings& columns) {
    return each_of(columns, [](const std::string& each) { return axis_name(each); });
  };
  const Strings tuning = each_of(plugin.fields.tuning, &ExportedField::column);
  const auto choice_as_json = [&](const Strings& values) {
    return object_of(plugin.fields.tuning,
                     [&](const std::string& column) { return values[index_of(tuning, column)]; });
  };
  const auto is_real = [&](const std::string& column) {
    return std::ranges::any_of(plugin.fields.problem, [&](const ExportedField& each) {
      return each.column == column && each.type == ExportedField::Type::real;
    });
  };
  using Array = OrderedJson::array_t;
  const auto rows = [](const auto& table, auto... members) {
    return each_of(table, [&](const auto& each) { return Array{each.*members...}; });
  };
  using lookup::Axis, lookup::Entry, lookup::Group, lookup::Loss, lookup::Option, lookup::Step;
  return {{"text_names", names(tables.text_columns)},
          {"number_names", names(tables.number_columns)},
          {"real_names", names(those_of(tables.number_columns, is_real))},
          {"keyword_names",
           names(those_of(tuning, [](const std::string& each) { return parameter_prefix.starts(each); }))},
          {"choices", each_of(tables.choices, choice_as_json)},
          {"units", tables.units},
          {"groups", rows(tables.groups, &Group::first_entry, &Group::end_entry, &Group::first_option,
                          &Group::end_option, &Group::emphasis, &Group::slack, &Group::is_solved)},
          {"texts", tables.texts},
          {"axes", rows(tables.axes, &Axis::weight, &Axis::exponent)},
          {"entries", rows(tables.entries, &Entry::winner, &Entry::first_loss, &Entry::end_loss)},
          {"numbers", tables.numbers},
          {"coordinates", tables.coordinates},
          {"losses", rows(tables.losses, &Loss::option, &Loss::loss)},
          {"options", rows(tables.options, &Option::choice, &Option::first_step, &Option::end_step,
                           &Option::is_suspect)},
          {"steps", rows(tables.programs.steps, &Step::action, &Step::argument)},
          {"constants", each_of(tables.programs.constants, [](const auto& each) {
             return each.is_real ? OrderedJson(each.real) : OrderedJson(each.whole);
           })}};
}

}  // namespace

std::string as_json(const Exports& plugins) {
  OrderedJson all{
      {"warpsweep_winners", 1}, {"winners", OrderedJson::array()}, {"unsolved", OrderedJson::array()}};
  for (const PluginExport& plugin : plugins) {
    for (const LookupTables::Winner& winner : plugin.tables.winners)
      all["winners"].push_back(winner_as_json(plugin, winner));
    for (const StatedProblem& problem : plugin.tables.unsolved)
      all["unsolved"].push_back({{"plugin", plugin.plugin},
                                 {"device", problem["device"]},
                                 {"problem", problem_as_json(plugin, problem)}});
  }
  return all.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

// The JSON is ASCII on one line, so only an apostrophe could end its raw string.
std::string as_python(const Exports& plugins) {
  std::string text = fmt::format("{}\n{}", python_mark, python_lookup);
  for (const PluginExport& plugin : plugins) {
    const std::string tables =
        tables_as_json(plugin).dump(-1, ' ', true, OrderedJson::error_handler_t::replace);
    text += fmt::format("\n\ntuned_{} = Tuned(r'{}')\n", identifier_of(plugin.plugin),
                        boost::replace_all_copy(tables, "'", "\\u0027"));
  }
  return text;
}

}  // namespace warpsweep
