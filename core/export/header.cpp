// Writes the tables as C++17.
#include "export/export.hpp"
#include "export/lookup_texts.hpp"

namespace warpsweep {
namespace {

constexpr const char* plugin_template = R"(
// What to look for. A field that is left out matches any value.
struct Problem {{
  std::optional<std::string_view> device{{}};  // As cudaDeviceProp::name has it.
{problem_fields}}};

// A field that does not apply to the variant is zero or empty.
struct Choice {{
{choice_fields}}};

inline constexpr Choice choices[] = {{
{choices}}};

// The index in `choices` of the configuration that should be fastest for this problem, among those that the
// sweep's rules allow for it. It is -1 if there is none.
constexpr int choice_index(const Problem& wanted);

// That configuration, or null.
constexpr const Choice* choose(const Problem& wanted);

// Calls launch(chosen), in which `chosen.value` is that configuration as a constant expression. Returns false
// if there is none.
template <class Launch>
bool dispatch(const Problem& wanted, Launch&& launch);

// A choice, with the parameters of the problem that it was tuned for.
struct Configuration {{
{configuration_fields}}};

struct Winner {{
  Problem problem;
  Configuration configuration;
  double kernel_us;
}};

// Each tuned problem, with the configuration that serves it.
inline constexpr Winner winners[] = {{
{winners}}};

// The tuned problems on which all that was tried of these configurations went wrong, or could not run.
inline constexpr std::array<Problem, {unsolved_count}> unsolved{{{{
{unsolved}}}}};

// The index in `winners` of the nearest problem whose configuration the rules allow for this one, or -1.
constexpr int nearest_index(const Problem& wanted);

// That winner, or null.
constexpr const Winner* nearest(const Problem& wanted);

namespace detail {{
{lookup}
{tables}
inline constexpr Tables tables{{units,       groups, texts,   axes,  entries,  numbers,
                               coordinates, losses, options, steps, constants}};

struct Sizes {{
  static constexpr int group_count = {group_count}, text_count = {text_count}, number_count = {number_count};
}};

constexpr int look_up(const Problem& wanted, bool wants_winner) {{
  const std::optional<std::string_view> wanted_texts[] = {{{wanted_texts}}};
  const Field wanted_numbers[] = {{{wanted_numbers}}};
  Number stack[{stack_size}]{{}};
  Tally tallies[{most_options}]{{}};
  Coordinate place[Sizes::number_count + 1]{{}};
  const Query query{{wanted_texts, wanted_numbers, place, stack, tallies}};
  Search search(Sizes(), tables, query);
  return wants_winner ? search.nearest() : search.choose();
}}

template <std::size_t index>
struct Chosen {{
  static constexpr Choice value = choices[index];
}};

template <class Launch, std::size_t index>
void call(Launch& launch) {{
  launch(Chosen<index>());
}}

template <class Launch, std::size_t... indices>
void call_one(int index, Launch& launch, std::index_sequence<indices...>) {{
  static constexpr void (*calls[])(Launch&) = {{call<Launch, indices>...}};
  calls[index](launch);
}}

}}  // namespace detail

constexpr int choice_index(const Problem& wanted) {{ return detail::look_up(wanted, false); }}

constexpr const Choice* choose(const Problem& wanted) {{
  const int index = choice_index(wanted);
  return index < 0 ? nullptr : &choices[index];
}}

template <class Launch>
bool dispatch(const Problem& wanted, Launch&& launch) {{
  const int index = choice_index(wanted);
  if (index >= 0) detail::call_one(index, launch, std::make_index_sequence<{choice_count}>());
  return index >= 0;
}}

constexpr int nearest_index(const Problem& wanted) {{ return detail::look_up(wanted, true); }}

constexpr const Winner* nearest(const Problem& wanted) {{
  const int index = nearest_index(wanted);
  return index < 0 ? nullptr : &winners[index];
}}
)";

std::string string_literal(std::string_view text) {
  std::string literal;
  for (const unsigned char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return text.find('\0') == std::string_view::npos
             ? '"' + literal + '"'
             : fmt::format("std::string_view(\"{}\", {})", literal, text.size());
}

std::string declarations_of(const std::vector<ExportedField>& fields, bool are_optional) {
  constexpr std::array types{"long long", "double", "std::string_view"};
  std::string lines;
  for (const auto& [column, type] : fields) {
    const char* name = types.at(static_cast<std::size_t>(type));
    lines += are_optional ? fmt::format("  std::optional<{}> {}{{}};\n", name, identifier_of(column))
                          : fmt::format("  {} {};\n", name, identifier_of(column));
  }
  return lines;
}

std::string cpp_value(const ExportedField& field, std::string_view text) {
  if (text.empty()) return "{}";
  if (!field.is_number()) return string_literal(text);
  return field.type == ExportedField::Type::real ? fmt::format("{:#}", *parse<double>(text))
                                                 : std::string(text);
}

std::string problem_values(const ExportedFields& fields, const StatedProblem& problem) {
  Strings values{string_literal(problem["device"])};
  for (const ExportedField& field : fields.problem) values.push_back(cpp_value(field, problem[field.column]));
  return join(values);
}

std::string winner_values(const ExportedFields& fields, const LookupTables::Winner& winner) {
  const Strings configuration = each_of(fields.configuration, [&](const ExportedField& field) {
    return cpp_value(field, exported_value(*winner.rank().row, field.column));
  });
  return fmt::format("{{{}}},\n     {{{}}},\n     {:.3f}", problem_values(fields, winner.problem()),
                     join(configuration), winner.kernel_us());
}

std::string initialisers(const auto& things, const auto& values_of) {
  std::string lines;
  for (const auto& thing : things) lines += fmt::format("    {{{}}},\n", values_of(thing));
  return lines;
}

std::string literal_of(int number) { return std::to_string(number); }
std::string literal_of(bool truth) { return fmt::to_string(truth); }
std::string literal_of(double number) { return fmt::format("{:#}", number); }
std::string literal_of(float number) { return fmt::format("{:.3f}F", number); }
std::string literal_of(std::string_view text) { return string_literal(text); }
std::string literal_of(lookup::Action action) { return fmt::format("Action({})", static_cast<int>(action)); }

std::string literal_of(const lookup::Number& number) {
  return fmt::format("number({})",
                     number.is_real ? literal_of(number.real) : fmt::format("{}LL", number.whole));
}

// The things are structs if their `members` are given.
std::string cpp_array(std::string_view type, std::string_view name, const auto& things, auto... members) {
  constexpr std::size_t width = 110;
  std::string text = fmt::format("inline constexpr {} {}[] = {{", type, name);
  for (std::size_t line = 0; const auto& thing : things) {
    std::string literal;
    if constexpr (sizeof...(members) == 0) {
      literal = literal_of(thing);
    } else {
      literal = "{" + join({literal_of(thing.*members)...}) + "}";
    }
    if (text.size() - line + literal.size() > width) line = text.append("\n    ").size() - 4;
    text += literal + ",";
  }
  return text + (things.empty() ? "{}" : "") + "};\n";  // C++ has no empty arrays.
}

std::string cpp_tables(const LookupTables& tables) {
  using lookup::Axis, lookup::Entry, lookup::Group, lookup::Loss, lookup::Option, lookup::Step;
  const Strings arrays{
      cpp_array("double", "units", tables.units),
      cpp_array("Group", "groups", tables.groups, &Group::first_entry, &Group::end_entry,
                &Group::first_option, &Group::end_option, &Group::emphasis, &Group::slack, &Group::is_solved),
      cpp_array("std::string_view", "texts", tables.texts),
      cpp_array("Axis", "axes", tables.axes, &Axis::weight, &Axis::exponent),
      cpp_array("Entry", "entries", tables.entries, &Entry::winner, &Entry::split, &Entry::first_loss,
                &Entry::end_loss),
      cpp_array("double", "numbers", tables.numbers),
      cpp_array("double", "coordinates", tables.coordinates),
      cpp_array("Loss", "losses", tables.losses, &Loss::option, &Loss::loss),
      cpp_array("Option", "options", tables.options, &Option::choice, &Option::first_step, &Option::end_step,
                &Option::is_suspect),
      cpp_array("Step", "steps", tables.programs.steps, &Step::action, &Step::argument),
      cpp_array("Number", "constants", tables.programs.constants)};
  return join(arrays, "");
}

std::string plugin_part(const PluginExport& plugin) {
  const ExportedFields& fields = plugin.fields;
  const LookupTables& tables = plugin.tables;
  const auto choice_values = [&](const Strings& values) {
    return join(each_of(indices(0, values.size()),
                        [&](std::size_t i) { return cpp_value(fields.tuning[i], values[i]); }));
  };
  const auto wanted_text = [](const std::string& column) { return "wanted." + identifier_of(column); };
  const auto wanted_number = [&](const std::string& column) {
    return column.empty() ? "Field()" : "field(" + wanted_text(column) + ")";
  };
  using fmt::arg;
  return fmt::format(
      plugin_template, arg("problem_fields", declarations_of(fields.problem, true)),
      arg("choice_fields", declarations_of(fields.tuning, false)),
      arg("configuration_fields", declarations_of(fields.configuration, false)),
      arg("choices", initialisers(tables.choices, choice_values)), arg("choice_count", tables.choices.size()),
      arg("winners",
          initialisers(tables.winners, [&](const auto& each) { return winner_values(fields, each); })),
      arg("unsolved",
          initialisers(tables.unsolved, [&](const auto& each) { return problem_values(fields, each); })),
      arg("unsolved_count", tables.unsolved.size()), arg("lookup", cpp_lookup),
      arg("tables", cpp_tables(tables)), arg("wanted_texts", join(each_of(tables.text_columns, wanted_text))),
      arg("wanted_numbers", join(each_of(tables.number_columns, wanted_number))),
      arg("stack_size", tables.programs.stack_size), arg("group_count", tables.groups.size()),
      arg("text_count", tables.text_columns.size()), arg("number_count", tables.number_columns.size()),
      arg("most_options", tables.most_options));
}

}  // namespace

std::string as_header(const Exports& plugins) {
  std::string text = fmt::format("{}\n#pragma once\n\n", header_mark);
  for (const char* name : {"array", "climits", "cmath", "optional", "string_view", "utility"})
    text += fmt::format("#include <{}>\n", name);
  // Without the inner namespace, the linker would merge two exports of one plugin in one program.
  for (const PluginExport& plugin : plugins) {
    const std::string part = plugin_part(plugin);
    text += fmt::format(
        "\nnamespace tuned_{0} {{\ninline namespace {1} {{\n{2}\n}}  // namespace {1}\n}}  // namespace "
        "tuned_{0}\n",
        identifier_of(plugin.plugin), Hash().add(part).text('v'), part);
  }
  return text;
}

}  // namespace warpsweep
